"""A release is written only where it was measured and passed, or its finding was accepted."""

import hashlib
import json
import random
from dataclasses import asdict, replace

import pytest

import das
from das import ProtectOptions
from das._measure.attacks import Attack
from das._measure.guesses import Guess
from das._measure.shared_rows import shared_rows
from das._protect import gate, run
from das._protect.cures.cured import Cured
from das._protect.rehearsal import Outsider, worst
from das.errors import InvalidInput, Refused
from tests.support import writers

UNCURED = ProtectOptions(max_change=0, max_withheld=0)
SHORT = [
    {"id": f"s{n}", "text": row["text"], "author": f"s{n}"}
    for n, row in enumerate(writers.rows(300, 2, 1, 0))
]


def cured(hits, *, within=None, chance=0.01, confidence=lambda n: 0.0, longest=()):
    """A release of one row for each of `hits`, which says whether the outsider names it."""

    def attack(right):
        return Attack(
            [
                Guess(
                    position=n,
                    author=n % 100,
                    rank=1 if hit else 50,
                    chance=chance,
                    candidates=round(1 / chance),
                    confidence=confidence(n),
                )
                for n, hit in enumerate(right)
            ]
        )

    return Cured(
        rows=[],
        links={"within": attack(within)} if within else {},
        linked_within=10,
        outsider=Outsider({"profile": attack(hits)}),
        longest=longest,
        made=len(hits),
    )


def every(step, count=1000):
    return [n % step == step - 1 for n in range(count)]


@pytest.mark.parametrize(
    ("hits", "chance", "passes"),
    [(every(11), 0.01, True), (every(8), 0.01, False), (every(8), 0.05, True)],
)
def test_the_limit_on_naming_counts_above_chance(hits, chance, passes):
    assert gate.check_outside(cured(hits, chance=chance), 3, ProtectOptions()).passed == passes


def test_few_rows_named_do_not_pass_where_the_surest_guesses_expose_many_authors():
    hits = [n < 30 for n in range(1000)]
    assert gate.check_outside(cured(hits, confidence=lambda n: n), 3, ProtectOptions()).passed
    finding = gate.check_outside(cured(hits, confidence=lambda n: -n), 3, ProtectOptions())
    assert (finding.figure, finding.passed) == (0.03, False)
    assert "exposes 30.0% of the authors" in finding.sentence


def test_many_short_rows_do_not_hide_that_the_long_ones_are_linked():
    links = [n < 95 for n in range(2100)]
    finding = gate.check_within(
        cured(links, within=links, chance=0.001, longest=range(100)), {}, UNCURED
    )
    assert not finding.passed
    assert "longest, 95.0% do" in finding.sentence


def test_a_ranker_that_guided_nothing_fails_a_release_that_the_guiding_one_passes():
    release = cured(every(10), within=every(10), chance=0.001)
    assert gate.check_within(release, {"Delta": 0.12}, UNCURED).passed
    assert not gate.check_within(release, {"Delta": 0.4}, UNCURED).passed


@pytest.fixture(scope="module")
def thin():
    """Three authors with two texts, and a hundred with one short one."""
    rows = [*writers.rows(3, 2, seed=1), *SHORT[:100]]
    rows[0]["text"] += " Write to odile.brack@example.org."
    rows[-1] = rows[-1] | {"text": rows[-1]["text"] + " Ring +44 20 7946 0958."}
    return das.protect(writers.dataset(rows))


def test_a_few_measurable_texts_are_no_evidence_and_nothing_is_written(thin, tmp_path):
    found = thin.summary
    assert (found.met, found.unmet[-1], found.accepted) == (False, "unmeasured", [])
    with pytest.raises(Refused, match=r"Only 6 of 106 texts.*--accept unmeasured"):
        das.write_release(thin, tmp_path / "out.csv", tmp_path / "key.csv")
    assert not list(tmp_path.iterdir())


def test_identifiers_go_from_texts_that_cannot_be_measured_too(thin):
    released = " ".join(document.text for document in thin.documents)
    assert "brack" not in released
    assert "7946" not in released
    assert (thin.summary.identifiers["email"], thin.summary.identifiers["phone"]) == (1, 1)


def test_no_repr_json_record_or_page_holds_a_text_an_id_or_a_label(thin):
    assert len(repr(thin)) < 100
    found = thin.summary
    public = [repr(thin), repr(thin.documents), json.dumps([asdict(found), das.make_record(found)])]
    public.append(das.render_protection(found))
    for secret in ("r0-0", "u2", SHORT[5]["text"][:25], next(iter(thin.documents)).text[:25]):
        assert not [shown for shown in public if secret in shown]


@pytest.mark.parametrize(("accept", "is_refused"), [(["unmeasured"], False), (["outside"], True)])
def test_accepting_overrides_that_finding_alone_and_the_target_stays_unmet(accept, is_refused):
    found = das.protect(writers.dataset(SHORT[:4]), ProtectOptions(accept=accept)).summary
    assert (found.met, bool(found.refusal)) == (False, is_refused)
    assert bool(das.make_record(found)["must_know"]) != is_refused


def test_an_allowed_kind_stays_and_the_record_says_so():
    rows = [
        {"id": "a", "text": "See https://example.org/a or write to a@example.org.", "author": "x"}
    ]
    protected = das.protect(writers.dataset([*rows, *SHORT[:2]]), ProtectOptions(allow=["url"]))
    assert "See https://example.org/a or write to [email]." in [d.text for d in protected.documents]
    assert das.make_record(protected.summary)["singling_out"]["identifiers_allowed"] == ["url"]


@pytest.mark.parametrize("fault", ["columns", "unmeasured"])
def test_what_can_be_known_beforehand_is_refused_before_the_cure(fault, monkeypatch):
    monkeypatch.setattr(run, "method_of", lambda _: pytest.fail("The cure was started."))
    chance = random.Random(0)
    rows = [row | {"height": str(chance.randrange(100, 900))} for row in SHORT]
    protected = das.protect(writers.dataset(rows, ["height"] * (fault == "columns")))
    assert (protected.summary.unmet, protected.documents) == ([fault], ())
    assert "Refused" in das.render_protection(protected.summary)


def test_the_record_has_the_files_hashes_and_the_three_tests(thin, tmp_path):
    source = tmp_path / "in.csv"
    source.write_text("text\n")
    record = das.make_record(thin.summary, [source])
    assert record["input_sha256"] == [hashlib.sha256(b"text\n").hexdigest()]
    assert (record["written"], record["release_sha256"]) == (False, None)
    assert record["inference"] == {"tested": False}
    assert record["linkability"]["findings"][-1]["passed"] is False
    assert record["singling_out"]["identifiers_removed"]["email"] == 1


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"max_linked": 15}, "from 0 to 1"),
        ({"max_named": float("nan")}, "from 0 to 1"),
        ({"max_change": -0.1}, "from 0 to 1"),
        ({"accept": ["all"]}, "within, outside"),
        ({"accept": "outside"}, "list of names"),
        ({"allow": ["mail"]}, "email"),
        ({"passage_words": 0}, "must be from 1"),
    ],
)
def test_a_wrong_option_is_refused_with_the_right_ones(options, words):
    with pytest.raises(InvalidInput, match=words):
        ProtectOptions(**options)


@pytest.mark.slow
def test_template_rows_are_released_and_count_neither_as_linked_nor_as_safe():
    template = [
        {
            "id": f"t{n}",
            "text": f"Thank you for your order of {n} pens. It came on time.",
            "author": f"t{n % 150}",
        }
        for n in range(600)
    ]
    options = replace(UNCURED, accept=["within", "outside"])
    alone, diluted = (
        das.protect(writers.dataset(rows), options).summary
        for rows in (writers.rows(), [*writers.rows(), *template])
    )
    assert (diluted.shared, diluted.released, diluted.met) == (600, 720, False)
    assert diluted.after.within == pytest.approx(alone.after.within, abs=0.03)
    assert diluted.after.named == pytest.approx(alone.after.named, abs=0.03)
    assert alone.after.named > 0.9


@pytest.mark.slow
@pytest.mark.parametrize("labelled", [True, False])
def test_a_survey_with_one_answer_each_is_estimated_from_its_halves(labelled):
    pairs = writers.rows(sentences=3)
    rows = [
        {
            "id": one["id"],
            "text": f"{one['text']} {other['text']}",
            "author": one["author"] * labelled,
        }
        for one, other in zip(pairs[::2], pairs[1::2], strict=True)
    ]
    found = das.protect(writers.dataset(rows), ProtectOptions(accept=["outside"])).summary
    assert (found.unmet, found.estimated, found.after.within) == (["outside"], 60, None)
    assert found.after.named > 0.5
    assert any("overstates" in warning for warning in found.warnings)


def test_a_few_public_texts_do_not_take_the_place_of_an_outsider_who_succeeds():
    rehearsed = cured(every(3)).outsider
    public = cured([True, True], chance=0.5).outsider
    assert worst([public, rehearsed], 0.1) is rehearsed


def test_a_variant_of_a_template_that_one_author_repeats_is_not_shared():
    texts = ["All fine. 1", "All fine! 2", "all fine", "All fine 🌵 77", "All fine 🌵 77"]
    assert shared_rows(texts, "abcdd") == [[0, 1, 2]]


def test_an_earlier_release_whose_authors_are_unknown_is_no_evidence():
    rows = writers.rows(authors=260, sentences=1, habit=0)
    earlier = writers.dataset([row | {"id": "old", "author": "U0"} for row in rows[:1]])
    found = das.protect(writers.dataset(rows), previous=[earlier]).summary
    assert "No row of --previous has an author" in found.refusal
    assert das.make_record(found)["settings"]["previous_texts"] == 1


@pytest.mark.slow
def test_filler_rows_do_not_hide_the_passages_of_real_posts():
    chance = random.Random(0)
    praise = [
        "good",
        "neat",
        "fine",
        "nice",
        "cheap",
        "solid",
        "quick",
        "light",
        "strong",
        "small",
        "handy",
        "smooth",
    ]
    filler = [
        {
            "id": f"f{n}",
            "text": f"It is {' and '.join(chance.sample(praise, 5))}.",
            "author": f"f{n % 300}",
        }
        for n in range(1200)
    ]
    posts = writers.dataset([*writers.rows(25, 4, 1), *filler])
    options = ProtectOptions(
        passages=True, passage_words=60, max_withheld=0, accept=["within", "outside"]
    )
    found = das.protect(posts, options).summary
    assert found.after.named < 0.1
    assert "longest texts, it names" in found.verdict.sentence.split(". ")[0]
    assert not found.met
