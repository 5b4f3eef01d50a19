from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy

import das
import das_local
from das.errors import InvalidInput, SetupError
from tests.support import speeches

# Odd passages to fit on, and even ones, by the same presidents, to test on.
ROWS = [row for row in speeches.all_rows() if row["year"] > "1950"]
FITTING, TESTING = speeches.dataset(ROWS[1::2]), speeches.dataset(ROWS[::2])


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return das_local.fit(FITTING, tmp_path_factory.mktemp("model")).path


@pytest.mark.slow
def test_a_model_links_more_of_the_texts_that_it_never_saw_and_warns_of_those_it_did(
    model, client, tmp_path
):
    with das_local.start(tmp_path, style_model=model.parent, judge="none") as fitted:
        unseen, seen = (
            das.audit(fitted, TESTING),
            das.audit(fitted, FITTING, das.AuditOptions(queries=5)),
        )
    assert unseen.retrieval.precision_at[10] > das.audit(client, TESTING).retrieval.precision_at[10]
    in_process = das.InProcess(style_model=das.load_style_model(model.parent))
    here = das.audit(in_process, TESTING)
    # Qdrant adds float32 terms in another order, which can swap two all but equal candidates.
    assert here.retrieval.rank_at == pytest.approx(unseen.retrieval.rank_at, abs=0.03)
    assert here.retrieval.precision_at == pytest.approx(unseen.retrieval.precision_at, abs=0.01)
    assert not here.warnings
    assert f"fitted on {len(FITTING)} of these texts" in seen.warnings[0]


@pytest.mark.slow
def test_a_corpus_keeps_its_model_until_it_is_replaced(model, tmp_path):
    documents = TESTING.documents[:30]
    with das_local.start(tmp_path, style_model=model.parent, judge="none") as client:
        client.index("whole", documents)
        client.index("grown", documents[:10])
    with das_local.start(tmp_path, judge="none") as client:
        assert client.index("grown", documents[10:]).corpus.contents.style_model
        whole, grown = (client.search(name, documents[0].id).matches for name in ("whole", "grown"))
        assert [match.id for match in whole] == [match.id for match in grown]
        assert not client.index("grown", documents, replace=True).corpus.contents.style_model


@pytest.mark.slow
def test_the_file_holds_numbers_alone_and_a_wrong_one_is_explained(model, tmp_path):
    arrays = safetensors.numpy.load_file(model)
    assert b"Reagan" not in model.read_bytes()
    for content, words in [
        (b"\x80\x04pickle", "is no style model"),
        (safetensors.numpy.save(arrays | {"offset": arrays["offset"][1:]}), "is damaged"),
        (safetensors.numpy.save(arrays | {"versions": np.array([1, 99])}), "run `das fit` again"),
    ]:
        (tmp_path / model.name).write_bytes(content)
        with (
            pytest.raises(SetupError, match=words),
            das_local.start(tmp_path, style_model=tmp_path),
        ):
            pass


def test_too_few_authors_are_refused(tmp_path):
    with pytest.raises(InvalidInput, match="needs 5 authors"):
        das_local.fit(
            replace(FITTING, documents=FITTING.documents[:: len(FITTING) // 3][:4]), tmp_path
        )
