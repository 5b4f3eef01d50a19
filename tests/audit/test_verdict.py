"""The verdict's rules, and the adversaries behind it."""

import csv
import json
import random
from dataclasses import asdict, replace
from statistics import fmean

import numpy as np
import pytest

import das
import das_linking
from das import AuditOptions, Dataset, Document
from das._audit.verdict import Circumstances, decide
from das._measure.adversaries import account
from das._measure.attacks import AdversaryResult
from das._measure.corpus import LabelledCorpus
from das._measure.design import Design
from das._measure.setting import Setting
from das._measure.shares import beats_chance
from das._measure.suspects import name_suspects
from das.errors import InvalidInput
from tests.support import speeches, writers

DATA = speeches.dataset()
ALL = ("text", "profile", "account")


def audit(data=DATA, rows=None, **options):
    return das.audit(das.InProcess(), data, AuditOptions(**options), rows=rows)


def adversary(first, chance=0.01, targets=500, authors=100):
    return AdversaryResult(
        first=first,
        interval=(first / 2, min(2 * first, 1)),
        chance=chance,
        targets=targets,
        authors=authors,
        candidates=100,
        false_accusations=None,
    )


@pytest.mark.parametrize(
    ("adversaries", "level", "about"),
    [
        ({"text": adversary(0.3), "profile": adversary(0.5)}, "strong", "profile"),
        ({"text": adversary(0.1), "profile": adversary(0.012)}, "weak", "text"),
        ({"text": adversary(0.55, chance=0.47, targets=2000)}, "weak", "text"),
        ({"text": adversary(0.016), "account": adversary(0.1, 0.05, 20)}, "chance", "text"),
        ({"text": adversary(0.02, targets=50)}, "unmeasured", "text"),
        ({"text": adversary(1, chance=0.5, authors=3)}, "unmeasured", "text"),
        ({"text": adversary(1, targets=19, authors=9)}, "unmeasured", ""),
        ({}, "unmeasured", ""),
    ],
)
def test_the_level_follows_the_documented_rules(adversaries, level, about):
    verdict = decide(adversaries, Circumstances())
    assert (verdict.level, verdict.adversary) == (level, about)
    assert ". " not in verdict.sentence
    assert ("guessing gives" in verdict.sentence) == ("%" in verdict.sentence) == bool(about)
    assert verdict.cannot_tell == (level in ("unmeasured", "chance"))
    assert verdict.advice


@pytest.mark.parametrize(("targets", "chance"), [(200, 0.045), (200, 0.47), (2000, 0.0045)])
def test_luck_seldom_beats_chance_even_where_every_hit_comes_twice(targets, chance):
    hits = 2 * np.random.default_rng(0).binomial(targets // 2, chance, 4000)
    assert fmean(beats_chance(n / targets, chance, targets) for n in hits) < 0.005
    assert beats_chance(chance + 0.16, chance, targets)


def test_each_adversary_stands_beside_its_chance_and_the_verdict_opens_the_json():
    found = audit(adversaries=ALL)
    text, profile, joined = found.adversaries.values()
    assert text.first == found.retrieval.rank_at[1]
    assert 0.6 < profile.first < joined.first
    assert [one.chance for one in (text, profile, joined)] == pytest.approx(
        [7 / 79, 0.1, 0.1], abs=0.002
    )
    assert (profile.targets, joined.targets, joined.texts_each) == (80, 10, 4)
    assert profile.false_accusations.rate.value < 0.3
    assert found.verdict.level == "strong"
    assert json.dumps(asdict(found)).startswith('{"verdict": {"level": "strong"')


@pytest.mark.parametrize("among", [(), pytest.param((2,), marks=pytest.mark.slow)])
@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2))])
def test_shuffled_labels_are_put_in_doubt(among, seed):
    rows = random.Random(seed).sample(speeches.all_rows(), 200)
    data = speeches.dataset([row | {"author": str(n // 10)} for n, row in enumerate(rows)])
    found = audit(data, adversaries=ALL, one_to_many=among, seed=seed)
    assert (found.verdict.level, found.verdict.labels_in_doubt) == ("chance", True)
    assert found.verdict.sentence.startswith("The labels explain nothing and may be wrong")
    authors = found.headline
    assert authors.authors_linked.value == pytest.approx(authors.authors_chance, abs=0.15)
    assert found.pool.holds_match.value == pytest.approx(found.pool.chance, abs=0.15)


@pytest.mark.slow
@pytest.mark.parametrize("shuffled", [False, True])
def test_a_defence_clears_only_texts_that_were_linked_before_it(shuffled):
    chance = random.Random(0)
    rows = writers.rows(60, 2, 1)
    if shuffled:
        rows = [
            a | {"author": b["author"]} for a, b in zip(rows, chance.sample(rows, 120), strict=True)
        ]
    noise = {row["id"]: " ".join(chance.choices("abcdefgh", k=40)) for row in rows}
    verdict = audit(writers.dataset(rows), rewritten=noise, adversaries=["text"]).verdict
    assert (verdict.level, verdict.cannot_tell) == ("chance", shuffled)
    assert "the defence" in verdict.sentence


class Recorder:
    """Stands in for the pooler, and keeps what would have been compared."""

    def __init__(self):
        self.calls = []

    def scores(self, targets, profiles):
        self.calls.append((targets, profiles))
        return np.zeros((len(targets), len(profiles)), np.float32)

    account_scores = scores

    def pooler(self, ids, others):
        return self


@pytest.mark.parametrize("known", [(), [("side", "0")]])
@pytest.mark.parametrize("seed", range(4))
def test_no_profile_or_account_holds_what_is_tied_to_its_target(seed, known):
    chance = random.Random(seed)
    texts = [document.text for document in DATA]
    texts += [f"{text} Again." for text in chance.sample(texts, 15)]
    documents = [
        Document(str(n), text, {"topic": str(chance.randrange(3 + 15 * seed)), "side": str(n % 2)})
        for n, text in enumerate(texts)
    ]
    labels = {
        d.id: frozenset(chance.sample("abcdefghij", chance.choice([1, 1, 1, 2]))) for d in documents
    }
    corpus = LabelledCorpus(Dataset(documents, labels), Design(exclude_same=["topic"], known=known))
    pooler = Recorder()
    setting = Setting(corpus, pooler)
    guesses = name_suspects(setting, pooler.scores).guesses
    account.AccountAdversary().attack(setting)
    assert len({guess.position for guess in guesses}) == len(guesses) > 0
    # All scores tie, and a tie is never a hit.
    assert all(guess.rank > 1 for guess in guesses)
    for targets, profiles in pooler.calls:
        held = {position for profile in profiles for position in profile}
        assert not known or held <= corpus.known
        for target in (position for group in targets for position in group):
            mine = corpus.originals[target]
            for other in (corpus.originals[position] for position in held):
                if labels[other.id] & labels[mine.id]:
                    assert other.metadata["topic"] != mine.metadata["topic"]
                    assert other.text[:100] != mine.text[:100]


def test_known_rows_are_the_only_candidates_and_never_targets(client):
    documents = [replace(d, metadata={"signed": str(n % 8 < 3)}) for n, d in enumerate(DATA)]
    data = replace(DATA, documents=documents)
    options = AuditOptions(known=["signed=true"], adversaries=ALL)
    found = das.audit(client, data, options)
    text, profile, joined = found.adversaries.values()
    assert (text.targets, text.candidates, text.chance) == (50, 30, pytest.approx(0.1))
    assert (profile.targets, profile.candidates, joined.texts_each) == (50, 10, 4)
    assert found.retrieval.precision_at[20] <= 3 / 20
    assert found.settings["known"] == ["signed"]
    for wrong, words in (("signed=no", "No document has 'no'"), ("signed", "FIELD=VALUE")):
        with pytest.raises(InvalidInput, match=words):
            audit(data, known=[wrong])


def test_rows_give_each_its_own_risk_as_text_and_never_a_match(tmp_path):
    first, *rest = DATA.documents
    extra = [
        Document("=1+1", first.text + " More."),
        Document("alone", "By somebody else entirely."),
    ]
    authors = {**DATA.authors, "=1+1": DATA.authors[first.id], "alone": frozenset("x")}
    path = tmp_path / "rows.csv"
    audit(Dataset([first, *rest, *extra], authors), rows=path, queries=10, adversaries=["text"])
    rows = {row["id"]: row for row in csv.DictReader(path.read_text().splitlines())}
    assert rows.keys() == {*DATA.authors, "'=1+1", "alone"}
    assert (rows["'=1+1"]["risk"], rows["alone"]["risk"]) == ("1.0", "")
    assert "not measured" in rows["alone"]["note"]
    assert not any(cell in rows for row in rows.values() for cell in list(row.values())[1:])
    assert path.stat().st_mode & 0o077 == 0

    texts = [document.text for document in (first, *rest, *extra)]
    for document, found in list(zip(DATA, das_linking.Index(texts).neighbours(), strict=False))[1:]:
        same = [
            authors[(first, *rest, *extra)[p].id] == authors[document.id] for p in found.positions
        ]
        expected = 1 / (same.index(True) + 1) if any(same) else 0
        assert float(rows[document.id]["risk"]) == pytest.approx(expected, abs=1e-4)


@pytest.mark.slow
def test_a_partly_rewritten_release_is_headlined_as_it_would_go_out():
    chance = random.Random(0)
    noise = {d.id: " ".join(chance.choices("abcdefgh", k=200)) for d in DATA.documents[::10]}
    blanked = {DATA.documents[1].id: " "}
    found = audit(rewritten=noise | blanked)
    kept = [replace(d, text=noise.get(d.id, d.text)) for d in DATA if d.id not in blanked]
    merged = audit(replace(DATA, documents=kept))
    defence = found.defence
    assert (defence.documents, defence.withheld) == (8, 1)
    assert defence.retrieval.whole_corpus.stage.rank_at == merged.retrieval.rank_at
    assert defence.retrieval.risk.value == pytest.approx(
        merged.headline.texts_linked.value, abs=0.03
    )
    assert found.adversaries["text"].first == defence.retrieval.risk.value
    assert defence.rewritten_rows.risk.value < 0.3 < defence.retrieval.risk.value
    assert found.verdict.sentence.startswith("Even with the defence")
    assert defence.adversaries["profile"].change.value < 0


@pytest.mark.slow
def test_the_threshold_holds_for_outside_texts_by_absent_authors():
    rows = speeches.all_rows()
    authors = sorted({row["author"] for row in rows})
    rates = []
    for seed in range(6):
        chance = random.Random(seed)
        present = chance.sample(authors, 20)
        inside = chance.sample([row for row in rows if row["author"] in present], 120)
        outside = chance.sample([row["text"] for row in rows if row["author"] not in present], 200)
        links = audit(speeches.dataset(inside), adversaries=["text"], seed=seed).false_links
        index = das_linking.Index([row["text"] for row in inside], second_stage=False)
        rates += [found.scores[0] >= links.threshold for found in index.search(outside, 1)]
    assert 0.01 < fmean(rates) < 0.09


def test_what_would_be_strong_on_more_targets_is_never_called_chance():
    weak_evidence = {"text": adversary(0.012), "account": adversary(0.24, 0.04, 25, 25)}
    verdict = decide(weak_evidence, Circumstances())
    assert (verdict.level, verdict.adversary) == ("unmeasured", "account")


def test_any_clear_result_of_the_audit_rules_out_chance_and_is_the_one_quoted():
    nothing = {"text": adversary(0.008)}
    verdict = decide(nothing, Circumstances(others={"reads minds": adversary(0.9)}))
    assert (verdict.level, verdict.sentence[:29]) == ("strong", "Someone who reads minds 90.0%")
    verdict = decide(nothing, Circumstances(near_misses=adversary(0.4, 0.1)))
    assert verdict.level == "weak"
    assert "40.0% of the time, where guessing gives 10.0%" in verdict.sentence


@pytest.mark.parametrize("authors_each", [1, 3])
def test_a_profiles_chance_is_that_of_its_suspects_whoever_has_targets(authors_each):
    documents = [
        replace(d, metadata={"side": "target" if n < 16 and n % 2 else "known"})
        for n, d in enumerate(DATA)
    ]
    labels = {
        d.id: frozenset(f"{n // 8}/{k}" for k in range(authors_each)) for n, d in enumerate(DATA)
    }
    options = AuditOptions(known=["side=known"], one_to_many=[2])
    corpus = LabelledCorpus(Dataset(documents, labels), options.design)
    guesses = name_suspects(Setting(corpus, Recorder()), Recorder().scores).guesses
    assert len(guesses) == 8
    assert all(0.5 <= guess.chance <= 0.75 for guess in guesses)


def test_a_defence_cannot_touch_what_the_adversary_knows_and_rows_take_the_worse_case(tmp_path):
    documents = [replace(d, metadata={"signed": str(n % 2)}) for n, d in enumerate(DATA)][:40]
    texts = {d.id: "" if d.metadata["signed"] == "1" else d.text[:300] for d in documents}
    data = replace(DATA, documents=documents)
    found = audit(
        data, rows=tmp_path / "rows.csv", known=["signed=1"], rewritten=texts, adversaries=ALL
    )
    assert (found.defence.documents, found.defence.withheld) == (20, 0)
    rows = list(csv.DictReader((tmp_path / "rows.csv").read_text().splitlines()))
    for name in ("text", "profile"):
        named = sum(row[f"{name}_rank"] == "1" for row in rows)
        assert named >= round(20 * found.adversaries[name].first) > 0
