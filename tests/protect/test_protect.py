import csv
import re
from collections import Counter
from dataclasses import asdict, replace

import pytest

import das
from das import Dataset, Document, ProtectOptions
from das._editing import editing
from das._editing.evening import to_pieces
from das._protect.links import Link, Links
from das._protect.warnings import give_aways
from das._protect.withholding import riskiest
from das.errors import InvalidInput
from tests.support import speeches
from tests.support.browser import chromium, fits_its_width

SINGLE = Document("=single", "Nobody else here has written a word by me, NOT one.")
WORDLESS = Document("wordless", "!!! :-)")


def corpus(*more, rows=None):
    base = speeches.dataset(rows or speeches.pairs())
    documents = [*(Document(one.id, one.text) for one in base), *more]
    return Dataset(documents, base.authors | {one.id: frozenset([one.id]) for one in more})


def words(text):
    return Counter(re.findall(r"\w+", re.sub("['’]", "", text.lower())))


CORPUS = corpus(SINGLE, WORDLESS)


@pytest.fixture(scope="module")
def protected():
    return das.protect(CORPUS, ProtectOptions(max_linked=0.2))


def test_an_audit_of_the_written_file_finds_what_the_protector_reported(protected, tmp_path):
    das.write_release(protected, tmp_path / "out.csv", tmp_path / "key.csv")
    texts = das.read_release(tmp_path / "out.csv", tmp_path / "key.csv")
    release = Dataset([Document(*pair) for pair in texts.items()], CORPUS.authors)
    audit = das.audit(das.InProcess(), release, das.AuditOptions(adversaries=["text"]))
    found = protected.summary
    assert found.met
    assert found.before.within > 0.5
    assert audit.retrieval.rank_at[10] == pytest.approx(found.after.within)
    assert found.after.within <= 0.2
    assert found.after.other_rankers["TF-IDF of character 4-grams"] < found.before.within / 2
    assert list(found.after.adversaries) == ["text", "profile", "account"]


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


def test_the_cost_is_the_words_that_went_and_no_text_passes_its_limit(protected):
    originals = {document.id: words(document.text) for document in CORPUS}
    lost = 0
    total = 0
    for document in protected.documents:
        before = originals[protected.key[document.id]]
        assert not words(document.text) - before
        gone = (before - words(document.text)).total()
        assert gone <= 0.15 * before.total()
        lost += gone
        total += before.total()
    assert 0 < protected.summary.changed == pytest.approx(lost / total)
    assert protected.summary.changed < 0.12


def test_the_verdict_gives_the_outside_adversary_who_does_far_better(protected):
    found = protected.summary
    assert found.after.outside > found.after.within + 0.1
    assert f"{found.after.outside:.1%}" in found.verdict.sentence
    assert f"{found.after.within:.1%}" in found.verdict.sentence
    assert "anonymous" not in str(asdict(found))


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
    assert "Obama" not in (tmp_path / "out.jsonl").read_text()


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
    broken = replace(protected, key={"id": "\ud800"})
    with pytest.raises(UnicodeError):
        das.write_release(broken, tmp_path / "out.jsonl", tmp_path / "key.csv")
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_the_report_draws_risk_against_change_and_holds_no_text(protected):
    html = das.render_protection(replace(protected.summary, warnings=["<script>x</script>"]))
    assert not [one for one in CORPUS if one.id in html or one.text[:30] in html]
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 360, "height": 700})
        page.set_content(html)
        assert "Words changed" in page.locator("svg").text_content()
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


@pytest.mark.parametrize("share", [15, -0.1, float("nan")])
def test_a_limit_that_is_no_share_is_refused(share):
    with pytest.raises(InvalidInput, match="from 0 to 1"):
        ProtectOptions(max_linked=share)


@pytest.mark.parametrize(("field", "message"), [("id", "old ids"), ("text", "unprotected text")])
def test_a_field_that_holds_the_old_ids_or_the_text_is_refused(field, message):
    kept = [Document(one.id, one.text, {"kept": getattr(one, field)}) for one in CORPUS]
    with pytest.raises(InvalidInput, match=message):
        das.protect(replace(CORPUS, documents=kept))


def test_a_label_or_an_authors_own_number_that_remains_is_warned_of():
    texts = {"a": "Yours, Ann Lee 12345678", "b": "Ticket 12345678", "c": "Ann Lee said 1990"}
    labels = {"a": frozenset(["ann.lee"]), "b": frozenset(["ann.lee"]), "c": frozenset(["other"])}
    named, marked = give_aways(Dataset([], labels), {n: to_pieces(t) for n, t in texts.items()})
    assert "label: 1." in named
    assert "repeats: 2." in marked


def test_withholding_takes_the_row_that_others_hang_on():
    star = [Link(target, 0, 1, 99, 3, partners=[7]) for target in (1, 2, 3)]
    unlinked = [Link(target, 1, 50, 99, 3) for target in (4, 5, 7)]
    assert riskiest(Links(star + unlinked), goal=0.1, most=5, size=8) == [7]


@pytest.mark.slow
def test_without_masks_rows_are_withheld_until_the_target_holds():
    # Without their pet words, only some of the pairs are linked.
    weak = corpus(rows=[row | {"text": row["text"][:-38]} for row in speeches.pairs()])
    options = ProtectOptions(max_change=0, max_linked=0.17)
    found = das.protect(weak, options).summary
    assert (found.met, found.changed) == (True, 0)
    assert 1 < found.withheld <= len(weak) / 4
    assert found.after.within <= 0.17
    capped = das.protect(weak, replace(options, max_withheld=0.015))
    assert not capped.summary.met
    assert "cannot be met within the limits" in capped.summary.verdict.sentence


@pytest.mark.slow
def test_where_one_author_wrote_half_it_says_so_and_withholds_nothing():
    rows = [row | {"author": "one"} if n < 43 else row for n, row in enumerate(speeches.pairs())]
    found = das.protect(corpus(rows=rows)).summary
    assert (found.met, found.withheld) == (False, 0)
    assert "even guessing links more" in found.verdict.sentence


@pytest.mark.slow
def test_the_outside_adversarys_texts_never_reach_the_guide(monkeypatch):
    seen = []
    guide = editing.Guide
    monkeypatch.setattr(
        editing, "Guide", lambda *given: seen.append(set(given[0])) or guide(*given)
    )
    das.protect(corpus(), ProtectOptions(max_linked=0.4))
    whole, first, second = seen
    assert first | second == whole
    assert not first & second


@pytest.mark.slow
def test_the_result_does_not_depend_on_the_order_of_the_rows(protected):
    again = das.protect(
        replace(CORPUS, documents=CORPUS.documents[::-1]), ProtectOptions(max_linked=0.2)
    )
    assert again.summary.after == protected.summary.after
    assert not set(again.key) & set(protected.key)


@pytest.mark.slow
def test_public_texts_guide_the_masks_and_are_measured():
    given = {row["id"] for row in speeches.pairs()}
    others = {row["author"]: row for row in speeches.all_rows() if row["id"] not in given}
    strangers = [row | {"author": "stranger"} for row in speeches.all_rows()[5::40]]
    rows = {row["id"]: row for row in (*strangers, *map(speeches.with_pet_words, others.values()))}
    public = speeches.dataset(list(rows.values()))
    one_each = corpus(rows=speeches.pairs()[::2])
    found = das.protect(one_each, ProtectOptions(max_linked=0.3), outside=public).summary
    assert (found.met, found.after.within, found.unmeasured) == (True, None, 0)
    assert "public texts" in das.render_protection(found)
    assert found.before.public > 0.5
    assert found.after.public <= 0.3
    assert "public texts" in found.verdict.sentence
    with pytest.raises(InvalidInput, match="same labels"):
        das.protect(corpus(), outside=Dataset([SINGLE], {SINGLE.id: frozenset(["stranger"])}))


@pytest.mark.slow
def test_a_rewriter_takes_the_place_of_masks():
    def shorten(sentence):
        return re.sub(r"\b[a-z]{9,}\b", "thing", sentence)

    protected = das.protect(corpus(), ProtectOptions(rewriter=shorten, max_linked=0.3))
    assert 0 < protected.summary.most_changed <= 0.15
    assert not any("[…]" in document.text for document in protected.documents)
    assert sum(document.text.count(" thing ") for document in protected.documents) > 100
