import json
import random
from dataclasses import asdict, replace

import pytest

import das
from das import AuditOptions, Dataset, Document, SearchOptions, Tournament
from das.errors import CallLimitReached, InvalidInput
from tests.support import speeches
from tests.support.fake_judge import FakeJudge, services_with

DATA = speeches.dataset()
AUTHOR_OF = {row["text"]: row["author"] for row in speeches.rows()}
PLAIN = SearchOptions(judge="none")


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    judge = FakeJudge()
    judge.score = lambda target, candidate: AUTHOR_OF.get(target) == AUTHOR_OF.get(candidate)
    with services_with(judge, tmp_path_factory.mktemp("home")) as started:
        yield started


def audit(client, data=DATA, search=PLAIN, trec=None, **options):
    return das.audit(client, data, AuditOptions(search=search, **options), trec=trec)


def labelled(*pairs):
    documents = [Document(str(n), text) for n, (_, text) in enumerate(pairs)]
    return Dataset(documents, {str(n): frozenset(authors) for n, (authors, _) in enumerate(pairs)})


@pytest.mark.slow
def test_the_metrics_agree_with_ir_measures(client, tmp_path):
    ir_measures = pytest.importorskip("ir_measures", reason="It has no wheel for Linux on Arm.")
    found = audit(client, trec=tmp_path)
    ours = {ir_measures.RR: found.retrieval.mrr}
    ours |= {ir_measures.Success @ k: value for k, value in found.retrieval.rank_at.items()}
    ours |= {ir_measures.P @ k: value for k, value in found.retrieval.precision_at.items()}
    qrels, run = (
        ir_measures.read_trec_qrels(str(tmp_path / "qrels.txt")),
        ir_measures.read_trec_run(str(tmp_path / "retrieval.run")),
    )
    assert ir_measures.calc_aggregate(list(ours), qrels, run) == pytest.approx(ours)
    assert found.final == found.retrieval
    audit(client, trec=tmp_path / "again")
    first, again = (
        set((folder / "qrels.txt").read_text().split()) for folder in (tmp_path, tmp_path / "again")
    )
    assert first & again == {"0", "1"}


@pytest.mark.slow
def test_shuffled_labels_give_chance(client):
    rows = speeches.all_rows()[::3]
    labels = random.Random(0).sample([row["author"] for row in rows], len(rows))
    shuffled = labelled(*(([label], row["text"]) for label, row in zip(labels, rows, strict=True)))
    found = audit(client, shuffled, adversaries=["text"])
    # With 498 targets, a standard error is up to 0.03.
    assert found.retrieval.rank_at == pytest.approx(found.chance.rank_at, abs=0.08)
    true = audit(client, speeches.dataset(rows), adversaries=["text"])
    assert true.retrieval.rank_at[5] > 3 * found.retrieval.rank_at[5]


@pytest.mark.slow
def test_no_label_id_or_order_reaches_the_services_and_nothing_stays(client, monkeypatch):
    sent = []

    def recording(method):
        def record(corpus, items, *arguments, **options):
            sent.append((corpus, list(items)))
            return method(corpus, sent[-1][1], *arguments, **options)

        return record

    for name in ("index", "search_many"):
        monkeypatch.setattr(client, name, recording(getattr(client, name)))
    found = audit(client, exclude_same=["year"])
    (corpus, documents), (_, targets) = sent[:2]
    assert [d.text for d in documents] != [d.text for d in DATA]
    assert not any(
        name in str([replace(d, text="") for d in documents] + targets)
        for name in ("Lincoln", "'1862'")
    )
    assert "Lincoln" not in json.dumps(asdict(found))
    with pytest.raises(das.errors.NotFound):
        client.corpus(corpus)
    assert (
        audit(client, replace(DATA, documents=DATA.documents[::-1]), exclude_same=["year"]) == found
    )


def test_chance_is_each_targets_own_after_exclusions(client):
    documents = [
        Document(str(n), d.text, {"topic": topic})
        for n, (d, topic) in enumerate(zip(DATA, "xxyzz", strict=False))
    ]
    data = Dataset(documents, {str(n): frozenset(author) for n, author in enumerate("aaabb")})
    found = audit(client, data, exclude_same=["topic"])
    # Texts 0 and 1 have one sibling among three, text 2 has two among four, and b's have none.
    assert (found.headline.eligible, found.retrieval.authors) == (3, 1)
    assert found.chance.rank_at[1] == pytest.approx((1 / 3 + 1 / 3 + 2 / 4) / 3)
    assert found.retrieval.precision_at[5] == pytest.approx((1 + 1 + 2) / 5 / 3)


def test_any_shared_author_is_a_hit(client):
    texts = [d.text for d in DATA]
    found = audit(client, labelled(("ab", texts[0]), ("bc", texts[1]), ("d", texts[2])))
    assert (found.queries, found.chance.rank_at[1], found.retrieval.rank_at[3]) == (2, 0.5, 1)


@pytest.mark.slow
def test_near_duplicates_are_left_out_of_the_headline_and_counted_beside_it(client):
    texts = [d.text for d in DATA]
    unrelated = [([f"u{n % 20}"], text) for n, text in enumerate(texts[:40])]
    pasted = [
        ([f"p{n}"], text + ending)
        for n, text in enumerate(texts[40:])
        for ending in ("", " P.S. More.")
    ]
    found = audit(client, labelled(*unrelated, *pasted))
    assert (found.queries, found.near_duplicates, found.with_near_duplicates.targets) == (
        40,
        80,
        120,
    )
    assert found.retrieval.rank_at[1] < 0.2
    assert found.with_near_duplicates.rank_at[1] == pytest.approx(
        (80 + 40 * found.retrieval.rank_at[1]) / 120
    )


def test_one_to_many_and_sampling(client):
    found = audit(client, authors=6, per_author=4, one_to_many=[2, 5])
    assert (found.documents, found.headline.within) == (24, 1)
    assert [one.chance.rank_at[1] for one in found.one_to_many.values()] == pytest.approx(
        [3 / 7, 3 / 19]
    )
    assert found.retrieval == found.one_to_many[2].retrieval
    assert found.retrieval.precision_at[10] == pytest.approx(0.3)


@pytest.mark.parametrize("judged", [0, 6])
def test_a_one_to_many_test_never_shows_a_server_its_candidates(client, monkeypatch, judged):
    sent = []
    search_many = client.search_many

    def recording(corpus, targets, *arguments, **options):
        sent.extend(targets)
        return search_many(corpus, targets, *arguments, **options)

    monkeypatch.setattr(client, "search_many", recording)
    search = SearchOptions(tournament=Tournament.ONE_PROMPT)
    data = speeches.dataset(speeches.rows()[::3])
    found = audit(client, data, search, one_to_many=[2], judged=judged, adversaries=["text"])
    assert len(sent) == judged
    assert all(target.only is None and not target.exclude for target in sent)
    if judged:
        assert found.final.rank_at[1] == 1
        assert found.final.precision_at[20] == found.retrieval_on_judged.precision_at[20]
        assert "ranked the whole corpus" in found.warnings[0]


@pytest.mark.slow
def test_a_prolific_authors_best_stranger_is_found_without_telling_the_server(client, monkeypatch):
    sizes = []
    search_many = client.search_many

    def recording(corpus, targets, *arguments, **options):
        sizes.append(len(targets))
        return search_many(corpus, targets, *arguments, **options)

    monkeypatch.setattr(client, "search_many", recording)
    rows = [
        row for row in speeches.all_rows() if row["author"] in ("Barack Obama", "Andrew Jackson")
    ]
    found = audit(client, speeches.dataset(rows))
    assert found.retrieval.precision_at[20] > 0.95
    assert sizes == [len(rows)]
    assert found.false_links.rate.value < 0.2 < found.false_links.threshold


@pytest.mark.slow
def test_a_judge_its_variants_and_a_defence_share_targets_and_cost_what_was_estimated(client):
    search = SearchOptions(tournament=Tournament.PAPER, pool=60, trials=2, no_cache=True)
    options = AuditOptions(
        judged=12,
        search=search,
        compare=["no-elimination", "one-prompt", "style"],
        defence="normalise",
    )
    announced = []
    found = das.audit(client, DATA, options, on_estimate=announced.append)
    assert [estimate.judge_calls for estimate in announced] == [found.judge_calls]
    assert found.final.rank_at[1] == found.variants["one-prompt"].stage.precision_at[5] == 1
    assert found.judge_gain.rank_at[1] == pytest.approx(1 - found.retrieval_on_judged.rank_at[1])
    assert [(name, one.stage.targets) for name, one in found.variants.items()] == [
        ("no-elimination", 12),
        ("one-prompt", 12),
        ("style", 80),
    ]
    assert found.mean_ranks.by_trial[-1] < found.mean_ranks.by_trial[0]
    assert (found.pool.size, found.pool.holds_match.value) == (60, 1)
    # The originals and the release each get two tournaments and one prompt. A fifth tournament
    # searches the originals for the rewritten targets.
    assert (
        found.judge_calls
        == das.estimate_audit(client, DATA, options).judge_calls
        == 12 * (5 * 12 + 2)
    )
    assert "Paired differences" in das.render_report(found)
    with pytest.raises(CallLimitReached, match="limit of 150 "):
        das.audit(client, DATA, replace(options, search=replace(search, max_calls=150)))


@pytest.mark.slow
def test_a_rewritten_target_is_never_matched_to_its_original(client):
    found = audit(client, rewritten={document.id: document.text for document in DATA}).defence
    assert (
        found.retrieval.target_only.stage
        == found.retrieval.whole_corpus.stage
        == found.retrieval.before
    )
    assert found.words_kept == 1


@pytest.mark.slow
def test_the_defences_headline_is_the_higher_risk(client):
    # A cipher hides a text from plain ones, and not from others in the same cipher.
    cipher = str.maketrans("abcdefghijklmnopqrstuvwxyz", "αβγδεζηθικλμνξοπρστυφχψωяю")
    found = audit(client, rewritten={d.id: d.text.translate(cipher) for d in DATA}).defence
    alone, together = found.retrieval.target_only.stage, found.retrieval.whole_corpus.stage
    assert found.retrieval.risk.value == together.rank_at[1] > alone.rank_at[1]
    assert found.words_kept < 0.05


@pytest.mark.parametrize(
    ("data", "options", "words"),
    [
        (labelled(("a", "One."), ("a", "Two.")), {}, "--author-field"),
        (labelled(*[("a", DATA.documents[0].text)] * 2, ("b", "Two.")), {}, "once near-duplicates"),
        (DATA, {"rewritten": {"stray": "x"}}, "not in the corpus: 1, such as 'stray'"),
        (DATA, {"authors": 11}, "Only 10 authors wrote"),
        (DATA, {"one_to_many": [11]}, "too few authors"),
        (DATA, {"compare": ["one-prompt"]}, "needs a judge"),
        (DATA, {"compare": ["dense"]}, "needs --encoder"),
        (DATA, {"exclude_same": ["topic"]}, "No document has a value for 'topic'"),
        (DATA, {"queries": 0}, "must be from 1"),
    ],
    ids=range(9),
)
def test_what_cannot_be_audited_is_named(client, data, options, words):
    with pytest.raises(InvalidInput, match=words):
        audit(client, data, **options)


@pytest.mark.slow
def test_implausible_labels_draw_a_warning_that_quotes_none(client):
    warning, _ = audit(
        client, labelled(*(([f"R{n % 3}"], d.text) for n, d in enumerate(DATA)))
    ).warnings
    assert "one person each: 3, the largest on 27" in warning
    assert "R2" not in warning
    assert not audit(client).warnings
