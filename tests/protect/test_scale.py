"""What lets a large corpus be audited and protected: workers, a sample of the authors, and a forecast."""

import gc
import os
import random
import sys
from collections import Counter
from dataclasses import replace

import pytest

import das
from das import AuditOptions, ProtectOptions, forecasts, machine, processes
from das._protect import sampling
from das._protect.corpus import prepare
from das.errors import InvalidInput, SetupError
from das_linking.sparse import SparseRows
from tests.support import writers

ROWS = writers.rows(authors=120, texts=3, sentences=3, habit=1)
CORPUS = writers.dataset(ROWS)


def prepared(dataset, public=None):
    return prepare(dataset, public, (), allow=(), name_model=None, seed=0)


@pytest.fixture
def small_samples(monkeypatch):
    monkeypatch.setattr(sampling, "_FEWEST_AUTHORS", 20)
    monkeypatch.setattr("das._protect.evidence.LONGEST", 3)
    monkeypatch.setattr("das._protect.settings.check_range", lambda *_: None)


@pytest.mark.slow
def test_workers_prepare_a_corpus_as_one_process_does(monkeypatch):
    rows = [row | {"text": f"{row['text']} Ask Odile at {row['id']}@example.org!!"} for row in ROWS]
    rows[5]["text"] = "Das ist nicht sehr gut, und wir wollen mehr davon wissen."
    alone = prepared(writers.dataset(rows))
    monkeypatch.setattr(processes, "BATCH_TEXTS", 50)
    monkeypatch.setattr(processes, "THREADS", 2)
    assert os.getpid() not in processes.map_in_processes(lambda _: os.getpid(), range(5))
    spread = prepared(writers.dataset(rows))
    assert spread.identifiers == alone.identifiers
    assert spread.identifiers["email"] == len(rows) - 1
    assert [(row.id, row.draft.first) for row in spread.rows] == [
        (row.id, row.draft.first) for row in alone.rows
    ]


@pytest.mark.parametrize("seed", range(5))
def test_a_sample_has_the_most_prolific_author_and_its_share_of_every_other_kind(seed):
    chance = random.Random(seed)
    works = {author: int(chance.paretovariate(1.5)) for author in range(20_000)}
    chosen = sampling.evenly(works, sum(works.values()) // 10)
    assert max(works, key=works.get) in chosen
    assert len(chosen) == 2000
    for texts in (1, 2, 3):
        everyone = list(works.values()).count(texts)
        assert sum(works[one] == texts for one in chosen) == pytest.approx(everyone / 10, abs=1)


def test_an_author_of_half_the_corpus_does_not_crowd_the_others_out_of_a_sample(small_samples):
    rows = [row | {"author": "most"} if place >= 180 else row for place, row in enumerate(ROWS)]
    texts = Counter(
        row.authors for row in sampling.draw(prepared(writers.dataset(rows)), 120).corpus.rows
    )
    assert 0.4 < max(texts.values()) / texts.total() < 0.55


def test_a_sample_keeps_its_authors_whole_and_misses_nothing_that_a_mean_would_hide(small_samples):
    rows = [dict(row) for row in ROWS]
    rows[50]["text"] *= 3
    public = [row | {"id": "public", "text": "I said so before."} for row in rows[200:201]]
    corpus = prepared(writers.dataset(rows), writers.dataset(public))
    measured = sampling.draw(corpus, 90)
    ids = {row.id for row in measured.corpus.rows}
    assert set(Counter(row["author"] for row in rows if row["id"] in ids).values()) == {3}
    assert {rows[50]["id"], rows[200]["id"]} <= ids
    assert len(measured.corpus.public) == 1
    assert ids == {corpus.rows[position].id for position in measured.positions}
    assert 90 <= measured.sample.texts == len(ids) < 110
    assert sampling.draw(corpus, 300).sample is None


@pytest.mark.slow
def test_a_sample_decides_how_much_goes_and_every_row_is_scrubbed_and_scored(small_samples):
    rows = writers.rows(authors=90, texts=4, sentences=4, habit=1)
    rows = [row | {"text": f"{row['id']}@example.org: {row['text']}"} for row in rows]
    options = ProtectOptions(passages=True, passage_words=15, max_named=0.05, sample=220)
    protected = das.protect(writers.dataset(rows), options)
    found = protected.summary
    assert found.met
    assert (found.sample.of_authors, found.documents) == (90, 360)
    assert found.after.authors["named"] <= found.sample.authors < 62
    assert len(set(protected.key.values())) > 340
    assert not any("@" in one.text for one in protected.documents)
    assert sum("We ask for" in one.text for one in protected.documents) < 360 / 3
    assert "sample" in das.render_protection(found, das.make_record(found, [], None))


@pytest.mark.slow
def test_a_sample_can_refuse_whole_texts_and_never_releases_them(small_samples):
    options = ProtectOptions(max_change=0, max_withheld=0, sample=150)
    refused = das.protect(CORPUS, options)
    assert "outside" in refused.summary.unmet
    assert refused.summary.sample
    assert not refused.rows
    accepted = das.protect(CORPUS, replace(options, accept=["outside", "within"]))
    assert accepted.summary.sample is None
    assert len(accepted.rows) == len(ROWS)


@pytest.mark.parametrize(
    ("run", "way_out"), [(das.audit, "--authors"), (das.protect, "--passages")]
)
def test_a_run_that_the_memory_cannot_hold_is_refused_before_any_work(monkeypatch, run, way_out):
    monkeypatch.setattr(forecasts, "_LONG_CHARACTERS", 1000)
    monkeypatch.setenv("DAS_MEMORY_GB", "0.2")
    stages = []
    with pytest.raises(SetupError, match=f"there is 0.2 GB.*{way_out}"):
        run(CORPUS, on_progress=stages.append)
    assert not stages
    monkeypatch.setenv("DAS_MEMORY_GB", "lots")
    with pytest.raises(InvalidInput, match="DAS_MEMORY_GB"):
        run(CORPUS)


def test_the_way_out_of_a_large_audit_lowers_its_forecast(monkeypatch):
    class Told(Exception):
        pass

    def stop(forecast):
        raise Told(forecast)

    def forecast(**options):
        with pytest.raises(Told) as told:
            das.audit(CORPUS, AuditOptions(**options), on_forecast=stop)
        return told.value.args[0]

    monkeypatch.setattr(forecasts, "_LONG_CHARACTERS", 1000)
    monkeypatch.setattr(machine, "slowness", lambda: 1)
    few, usual, defended = forecast(authors=10), forecast(), forecast(defence="normalise")
    assert few.seconds < usual.seconds < defended.seconds
    assert few.gigabytes < usual.gigabytes < defended.gigabytes


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has control groups.")
@pytest.mark.parametrize(
    ("line", "file"),
    [("0::/pod/job", "pod/memory.max"), ("4:memory:/pod/job", "memory/memory.limit_in_bytes")],
)
def test_a_containers_limit_counts_as_the_machines_memory(tmp_path, monkeypatch, line, file):
    monkeypatch.delenv("DAS_MEMORY_GB", raising=False)
    monkeypatch.setattr(machine, "_GROUPS", tmp_path)
    monkeypatch.setattr(machine, "_OWN_GROUPS", tmp_path / "own")
    (tmp_path / "own").write_text(f"{line}\n")
    for name, text in ((file, "1000000\n"), ("pod/job/memory.max", "max\n")):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert machine.memory_bytes() == 1_000_000


@pytest.mark.slow
@pytest.mark.parametrize(
    ("run", "options"),
    [
        (das.audit, AuditOptions(defence="normalise")),
        (das.protect, ProtectOptions()),
        (das.protect, ProtectOptions(passages=True, max_change=0.1)),
    ],
)
def test_no_vectors_wait_for_a_garbage_collection(run, options):
    """The command collects seldom, and each round of masks makes an index."""

    def vectors():
        return sum(type(one) is SparseRows for one in gc.get_objects())

    gc.collect()
    before = vectors()
    gc.disable()
    try:
        run(writers.dataset(writers.rows(authors=30, texts=4)), options)
        assert vectors() == before
    finally:
        gc.enable()
