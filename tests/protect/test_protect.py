import csv
import re
from collections import Counter
from dataclasses import replace

import pytest

import das
from das import Dataset, Document, ProtectOptions
from das._editing import draft_editor
from das._measure.guesses import Guess
from das._protect.cures.withholding import riskiest
from das.errors import InvalidInput
from tests.support import speeches, writers
from tests.support.browser import chromium, fits_its_width

SINGLE = Document("=single", "Nobody else here has written a word by me, NOT one.")
WORDLESS = Document("wordless", "\u200b")


def corpus(*more, rows=None):
    base = speeches.dataset(rows or speeches.pairs())
    documents = [*(Document(one.id, one.text) for one in base), *more]
    return Dataset(documents, base.authors | {one.id: frozenset([one.id]) for one in more})


def words(text):
    return Counter(re.findall(r"\w+", re.sub("['’]", "", text.lower())))


CORPUS = corpus(SINGLE, WORDLESS)
EVERYTHING = ("within", "outside", "unmeasured")
OPTIONS = ProtectOptions(max_linked=0.2, max_named=0.02, accept=["outside"])


@pytest.fixture(scope="module")
def protected():
    return das.protect(CORPUS, OPTIONS)


def test_an_audit_of_the_written_file_finds_what_the_protector_reported(protected, tmp_path):
    das.write_release(protected, tmp_path / "out.csv", tmp_path / "key.csv")
    texts = das.read_release(tmp_path / "out.csv", tmp_path / "key.csv")
    release = Dataset([Document(*pair) for pair in texts.items()], CORPUS.authors)
    audit = das.audit(das.InProcess(), release, das.AuditOptions(adversaries=["text"]))
    found = protected.summary
    assert found.unmet == found.accepted == ["outside"]
    assert found.before.within > 0.5
    assert audit.retrieval.rank_at[10] == pytest.approx(found.after.within)
    assert found.after.within <= 0.2
    assert found.after.other_rankers["TF-IDF of character 4-grams"] < found.before.within / 2
    assert list(found.after.adversaries) == ["text", "profile", "trained", "account"]


@pytest.mark.slow
def test_an_audit_of_a_release_counts_its_withheld_rows_and_says_that_it_flatters(
    protected, tmp_path
):
    das.write_release(protected, tmp_path / "out.csv", tmp_path / "key.csv")
    texts = das.read_release(tmp_path / "out.csv", tmp_path / "key.csv")
    release, some_rewritten = (
        das.audit(das.InProcess(), CORPUS, das.AuditOptions(adversaries=["text"], rewritten=given))
        for given in (texts, dict(texts))
    )
    assert release.defence.withheld == len(protected.withheld) > 0
    assert "flatters the release" in release.verdict.sentence
    assert some_rewritten.defence.withheld == 0
    assert "flatters" not in some_rewritten.verdict.sentence


@pytest.mark.slow
def test_the_cost_is_the_words_that_went_and_no_text_passes_its_limit(protected):
    uncured = das.protect(CORPUS, replace(OPTIONS, max_change=0, max_withheld=0, accept=EVERYTHING))
    originals = {uncured.key[document.id]: words(document.text) for document in uncured.documents}
    lost = 0
    total = 0
    for document in protected.documents:
        before = originals[protected.key[document.id]]
        assert not words(document.text) - before
        gone = (before - words(document.text)).total()
        assert gone <= 0.15 * before.total()
        lost += gone
        total += before.total()
    assert 0 < protected.summary.changed == pytest.approx(lost / total, abs=0.002)
    assert protected.summary.changed < 0.12


def test_the_verdict_gives_the_outside_adversary_who_does_far_better(protected):
    found = protected.summary
    assert found.after.outside > found.after.within + 0.1
    assert found.after.named < found.before.named
    assert found.verdict.sentence.startswith("The release does not pass")
    assert f"{found.after.named:.1%}" in found.verdict.sentence


def test_a_lone_author_is_released_and_called_unmeasured(protected):
    assert SINGLE.id in protected.key.values()
    assert protected.summary.unmeasured == 1
    assert any("could not be measured: 1" in warning for warning in protected.summary.warnings)
    assert WORDLESS.id in protected.withheld


def test_ids_and_order_tell_nothing_and_the_key_is_private(protected, tmp_path):
    order = list(protected.key.values())
    assert order != [one.id for one in CORPUS if one.id in order]
    assert not set(protected.key) & set(order)
    das.write_release(protected, tmp_path / "out.jsonl", tmp_path / "key.csv")
    assert (tmp_path / "key.csv").stat().st_mode & 0o077 == 0
    rows = list(csv.DictReader((tmp_path / "key.csv").open()))
    assert "'=single" in [row["original_id"] for row in rows]
    assert "-Obama-" not in (tmp_path / "out.jsonl").read_text()


def test_no_file_and_no_key_is_lost_to_a_second_run(protected, tmp_path):
    out, key = tmp_path / "out.jsonl", tmp_path / "key.csv"
    key.write_text("earlier")
    with pytest.raises(InvalidInput, match="exists"):
        das.write_release(protected, out, key)
    assert not out.exists()
    assert das.write_release(protected, out, key, replace=True).read_text() == "earlier"
    key.write_text("id,original_id\nother,1\n")
    with pytest.raises(InvalidInput, match="not the key"):
        das.read_release(out, key)


def test_a_failure_while_writing_leaves_no_file(protected, tmp_path):
    broken = replace(protected, key=dict.fromkeys(protected.key, "\ud800"))
    with pytest.raises(UnicodeError):
        das.write_release(broken, tmp_path / "out.jsonl", tmp_path / "key.csv")
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_the_report_draws_each_step_and_holds_no_text(protected):
    html = das.render_protection(replace(protected.summary, warnings=["<script>x</script>"]))
    assert not [one for one in CORPUS if one.id in html or one.text[:30] in html]
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 360, "height": 700})
        page.set_content(html)
        assert "Named by an outsider" in page.locator("svg").text_content()
        assert "<script>x</script>" in page.inner_text("main")
        assert fits_its_width(page)


@pytest.mark.parametrize(
    ("rewriter", "message"),
    [
        (lambda _: 1 / 0, "failed on '"),
        (lambda _: None, "NoneType for '"),
        (lambda _: " ", "no words"),
    ],
)
def test_a_rewriter_that_fails_is_refused_with_the_row(rewriter, message):
    with pytest.raises(InvalidInput, match=message) as refusal:
        das.protect(CORPUS, ProtectOptions(rewriter=rewriter))
    assert any(document.id in str(refusal.value) for document in CORPUS)


def test_withholding_takes_the_row_that_others_hang_on():
    def guess(position, rank, found):
        return Guess(
            position=position, author=0, rank=rank, chance=0.03, candidates=99, found=found
        )

    star = [guess(position, 1, {7: 1}) for position in (1, 2, 3)]
    unlinked = [guess(position, 50, {}) for position in (4, 5, 7)]
    assert riskiest(star + unlinked, goal=0.1, most=5, size=8) == [7]


@pytest.mark.slow
def test_without_masks_rows_are_withheld_until_the_target_holds():
    # Without their pet words, only some of the pairs are linked.
    weak = corpus(
        rows=[row | {"text": row["text"].split(speeches.ASKING)[0]} for row in speeches.pairs()]
    )
    options = ProtectOptions(max_change=0, max_linked=0.17, accept=EVERYTHING)
    found = das.protect(weak, options).summary
    assert "within" not in found.unmet
    assert found.changed == 0
    assert 1 < found.withheld <= len(weak) / 4
    assert found.after.within <= 0.17
    capped = das.protect(weak, replace(options, max_withheld=0.015))
    assert "within" in capped.summary.unmet


@pytest.mark.slow
def test_where_one_author_wrote_half_it_says_so_and_withholds_nothing():
    rows = [row | {"author": "one"} if n < 43 else row for n, row in enumerate(speeches.pairs())]
    found = das.protect(corpus(rows=rows), ProtectOptions(accept=EVERYTHING)).summary
    assert (found.met, found.withheld) == (False, 0)
    assert "Even guessing links more" in found.verdict.sentence


@pytest.mark.slow
def test_the_outside_adversarys_texts_never_reach_the_guide(monkeypatch):
    seen = []
    guide = draft_editor.Guide
    monkeypatch.setattr(
        draft_editor, "Guide", lambda *given: seen.append(set(given[0])) or guide(*given)
    )
    das.protect(corpus(), ProtectOptions(max_linked=0.4, accept=EVERYTHING))
    whole, *folds = seen
    assert set().union(*folds) == whole
    assert sum(map(len, folds)) == len(whole)


@pytest.mark.slow
def test_the_result_does_not_depend_on_the_order_of_the_rows(protected):
    again = das.protect(replace(CORPUS, documents=CORPUS.documents[::-1]), OPTIONS)
    assert again.summary.after == protected.summary.after
    assert not set(again.key) & set(protected.key)


@pytest.mark.slow
def test_public_texts_guide_the_masks_and_are_measured():
    rows = writers.rows(authors=80, sentences=6)
    one_each = writers.dataset(rows[::2])
    public = writers.dataset(rows[1::2])
    found = das.protect(
        one_each, ProtectOptions(max_linked=0.3, accept=EVERYTHING), outside=public
    ).summary
    assert (found.after.within, found.unmeasured) == (None, 0)
    assert "public texts" in das.render_protection(found)
    assert found.before.public > 0.5
    assert found.after.public <= 0.3
    assert "public texts" in found.findings[0].sentence
    with pytest.raises(InvalidInput, match="same labels"):
        das.protect(corpus(), outside=Dataset([SINGLE], {SINGLE.id: frozenset(["stranger"])}))


@pytest.mark.slow
def test_a_rewriter_takes_the_place_of_masks():
    def shorten(sentence):
        return re.sub(r"\b[a-z]{9,}\b", "thing", sentence)

    protected = das.protect(
        corpus(), ProtectOptions(rewriter=shorten, max_linked=0.3, accept=EVERYTHING)
    )
    assert 0 < protected.summary.most_changed <= 0.15
    assert not any("[…]" in document.text for document in protected.documents)
    assert sum(document.text.count(" thing ") for document in protected.documents) > 100


@pytest.mark.slow
def test_an_audit_and_a_protection_count_the_same_links_where_texts_are_copied():
    rows = writers.rows(habit=0)
    rows += [row | {"id": f"again {row['id']}", "text": f"{row['text']} So."} for row in rows[::4]]
    data = writers.dataset(rows)
    audit = das.audit(das.InProcess(), data, das.AuditOptions(adversaries=["text"]))
    found = das.protect(
        data, ProtectOptions(max_change=0, max_withheld=0, accept=EVERYTHING)
    ).summary
    assert found.before.within == pytest.approx(audit.with_near_duplicates.rank_at[10], abs=0.01)
    assert found.before.within > audit.retrieval.rank_at[10] + 0.2


@pytest.mark.slow
@pytest.mark.parametrize("is_cumulative", [False, True])
def test_an_earlier_release_guides_the_cure_and_joins_the_gate(tmp_path, is_cumulative):
    rows = writers.rows(authors=100, sentences=3)
    last_year = rows[::2]
    # Each year's export numbers its rows anew.
    this_year = [
        new | {"id": old["id"] + "+" * is_cumulative}
        for old, new in zip(last_year, rows[1::2], strict=True)
    ]
    uncured = ProtectOptions(max_change=0, max_withheld=0, accept=EVERYTHING)
    files = (tmp_path / "out.jsonl", tmp_path / "key.csv")
    das.write_release(das.protect(writers.dataset(last_year), uncured), *files)
    assert "u1" not in files[1].read_text()

    data = writers.dataset(this_year + last_year * is_cumulative)
    previous = [das.read_previous(*files, data)]
    unguided = das.protect(data, uncured, previous=previous).summary
    assert (unguided.documents, unguided.after.within) == (100, None)
    assert unguided.after.previous > 0.9
    assert "within" in unguided.unmet
    guided = das.protect(
        data, ProtectOptions(accept=EVERYTHING, max_linked=0.3), previous=previous
    ).summary
    assert guided.after.previous <= 0.3


def test_a_key_that_does_not_say_who_wrote_its_rows_needs_those_rows(tmp_path):
    (tmp_path / "out.jsonl").write_text('{"id": "t1", "text": "An old text."}\n')
    (tmp_path / "key.csv").write_text("id,original_id\nt1,r0-0\n")
    files = (tmp_path / "out.jsonl", tmp_path / "key.csv")
    rows = writers.rows(authors=2)
    assert das.read_previous(*files, writers.dataset(rows)).authors == {"r0-0": {"u0"}}
    with pytest.raises(InvalidInput, match="does not say who wrote"):
        das.read_previous(*files, writers.dataset(rows[1:]))
