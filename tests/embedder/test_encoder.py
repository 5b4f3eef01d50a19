import numpy as np
import pytest

import das
import das_local
from das import Retrieval, SearchOptions, Target
from das.errors import SetupError
from tests.support import speeches

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
DOCUMENTS = speeches.documents()[::5]


@pytest.fixture(scope="module")
def encoder():
    from das_embedder.encoder import Encoder

    return Encoder(MODEL)


@pytest.mark.slow
def test_the_end_of_a_long_text_counts(encoder):
    opening, recipe = DOCUMENTS[0].text * 2, "Whisk the eggs, and fold in the flour. " * 60
    plain, extended, cooking = encoder.encode([opening, opening + recipe, recipe])
    assert np.linalg.norm(extended) == pytest.approx(1)
    assert extended @ cooking > plain @ cooking + 0.3


@pytest.mark.slow
def test_dense_retrieval_is_cosine_and_the_corpus_remembers_its_encoder(encoder, tmp_path):
    with das_local.start(tmp_path, encoder=MODEL, judge="none") as client:
        client.index("dense", DOCUMENTS[1:-2])
    with das_local.start(tmp_path, judge="none") as client:
        client.index("dense", DOCUMENTS[-2:])
        found = {
            kind: client.search(
                "dense", Target(text=DOCUMENTS[0].text), SearchOptions(retrieval=kind)
            )
            for kind in (Retrieval.DENSE, Retrieval.STYLE, None)
        }
    target, *vectors = encoder.encode([document.text for document in DOCUMENTS])
    cosines = {d.id: vector @ target for d, vector in zip(DOCUMENTS[1:], vectors, strict=True)}
    assert {m.id: m.score for m in found[Retrieval.DENSE].matches} == pytest.approx(
        cosines, abs=1e-3
    )
    assert speeches.ranking(found[None]) != speeches.ranking(found[Retrieval.STYLE])
    with (
        das_local.start(tmp_path, encoder="another", judge="none") as client,
        pytest.raises(SetupError, match=f"indexed with the encoder {MODEL}"),
    ):
        client.index("dense", DOCUMENTS[:1])


@pytest.mark.slow
def test_an_audit_with_an_encoder_is_the_same_without_services(encoder, tmp_path):
    data = speeches.dataset(speeches.rows()[::4])
    options = das.AuditOptions(compare=["dense", "style"])
    with das_local.start(tmp_path, encoder=MODEL, judge="none") as client:
        served = das.audit(client, data, options, models=das.InProcess(encoder=encoder))
    assert das.audit(das.InProcess(encoder=encoder), data, options) == served
    assert served.variants["dense"].stage != served.retrieval


@pytest.mark.slow
def test_a_one_to_many_test_uses_an_encoder_that_only_the_server_has(encoder, tmp_path):
    data = speeches.dataset(speeches.rows()[::4])
    options = das.AuditOptions(compare=["dense"], one_to_many=[3], adversaries=["text"])
    with das_local.start(tmp_path, encoder=MODEL, judge="none") as client:
        client.embedded = False
        served = das.audit(client, data, options).variants["dense"].stage
    assert (
        das.audit(das.InProcess(encoder=encoder), data, options).variants["dense"].stage == served
    )
