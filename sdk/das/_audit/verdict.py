"""Turns an audit's figures into one sentence, and what to do next. docs/audit.md gives the rules."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from das._audit.outcome import Verdict
from das._measure.adversaries import ADVERSARIES, TEXT
from das._measure.attacks import AdversaryResult
from das._measure.shares import MIN_AUTHORS, beats_chance
from das.wording import count, percent

#: An adversary is strong when it is right for this share of the targets that guessing would miss.
STRONG_LIFT = 0.2
#: With fewer targets, finding nothing is no finding.
MIN_TARGETS = 100
#: With fewer, no figure is quoted: a text or two would change it altogether.
MIN_QUOTED_TARGETS = 20
_SUSPICION = 0.02

_NEAR_MISS = "reads the ten texts nearest to one meets another by its author"

_MEASURE_MORE = (
    "Audit more authors, each with two texts or more. Add older texts by the same people if you "
    "have them."
)
_CHECK_LABELS = (
    "Check that the author column holds the true authors, and was not shifted or sorted apart from "
    "the texts. People's texts can nearly always be linked, and shuffled labels give this very result."
)
_NO_GUARANTEE = (
    "Read for names, places and facts that only one person could know. The audit measures style."
)


@dataclass(frozen=True, kw_only=True)
class Circumstances:
    """What the verdict depends on besides the adversaries."""

    #: Other results of the same audit, each by what it does: "picks another by its author", say.
    #: One that clearly outdoes the adversaries takes their place.
    others: Mapping[str, AdversaryResult] = field(default_factory=dict)
    #: The text adversary within its ten nearest. It counts where no first guess beats chance.
    near_misses: AdversaryResult | None = None
    defended: bool = False
    #: The labels are DAS's own, for the halves of texts, or the texts were linked before a defence.
    labels_hold: bool = False
    directed: bool = False
    judge_gains: bool = False
    pasted_texts: int = 0


def decide(adversaries: Mapping[str, AdversaryResult], facts: Circumstances) -> Verdict:
    if not adversaries:
        return Verdict(
            "unmeasured",
            "No adversary could be tried, so the risk is unknown: do not take this as safe.",
            [_MEASURE_MORE],
        )
    results = [_Result(name, ADVERSARIES[name].deed(one), one) for name, one in adversaries.items()]
    # Of those who show nothing, the one with the most targets says most.
    most = max(results, key=lambda result: result.figures.targets)
    if most.figures.targets < MIN_QUOTED_TARGETS:
        return Verdict("unmeasured", f"{_too_few(most)}.", [_MEASURE_MORE, *_pasted_advice(facts)])
    clear = [result for result in results if result.is_clear]
    to_beat = max((result.figures.first for result in clear), default=0)
    for deed, one in facts.others.items():
        other = _Result(TEXT, deed, one)
        if other.is_clear and one.interval[0] > to_beat:
            clear.append(other)
    if facts.near_misses and not clear:
        near = _Result(TEXT, _NEAR_MISS, facts.near_misses, may_be_strong=False)
        clear = [near] if near.is_clear else []

    suspicious = [result for result in results if result.is_suspicious]
    best = max(clear or suspicious or [most], key=lambda result: _lift(result.figures))
    after = "after the defence, " if facts.defended else ""
    figures = best.figures
    cannot_rule_out = not clear and (bool(suspicious) or figures.targets < MIN_TARGETS)
    if figures.authors < MIN_AUTHORS or cannot_rule_out:
        sentence = f"{_too_few(best)}: {after}{best}."
        return Verdict("unmeasured", sentence, [_MEASURE_MORE, *_pasted_advice(facts)], best.name)

    opening = "Even with the defence, " if facts.defended else ""
    in_doubt = not (clear or facts.labels_hold)
    if in_doubt:
        level = "chance"
        sentence = f"The labels explain nothing and may be wrong, so do not take this as safe: {after}{best}."
    elif not clear:
        opening = "With the defence, " if facts.defended else ""
        level = "chance"
        sentence = f"{opening}no adversary did clearly better than guessing ({best}), which is no guarantee."
    elif best.may_be_strong and _lift(figures) >= STRONG_LIFT:
        level = "strong"
        sentence = f"{opening}{best}, so do not release these texts as anonymous."
    else:
        level = "weak"
        sentence = f"{opening}{best}, so some authors can be found."
    highest = max(one.interval[1] for one in adversaries.values())
    advice = [*([_CHECK_LABELS] if in_doubt else []), *_advice(level, highest, facts)]
    return Verdict(level, sentence[0].upper() + sentence[1:], advice, best.name, in_doubt)


@dataclass(frozen=True)
class _Result:
    """One result that the verdict could be about. As a string, it is a clause of the sentence."""

    name: str
    deed: str
    figures: AdversaryResult
    may_be_strong: bool = True

    @property
    def is_clear(self) -> bool:
        return beats_chance(self.figures.first, self.figures.chance, self.figures.targets)

    @property
    def is_suspicious(self) -> bool:
        """It would be strong if it held on more targets."""
        one = self.figures
        return _lift(one) >= STRONG_LIFT and beats_chance(
            one.first, one.chance, one.targets, _SUSPICION
        )

    def __str__(self) -> str:
        return (
            f"someone who {self.deed} {percent(self.figures.first)} of the time, where guessing "
            f"gives {percent(self.figures.chance)}"
        )


def _too_few(result: _Result) -> str:
    targets = count(
        result.figures.targets, "text" if ADVERSARIES[result.name].by_row else "account"
    )
    authors = count(result.figures.authors, "author")
    return f"With {targets} by {authors} to test, there are too few to tell, so do not take this as safe"


def _lift(adversary: AdversaryResult) -> float:
    if adversary.chance >= 1:
        return -math.inf
    return (adversary.first - adversary.chance) / (1 - adversary.chance)


def _pasted_advice(facts: Circumstances) -> list[str]:
    if not facts.pasted_texts:
        return []
    return [
        f"Look at the {count(facts.pasted_texts, 'text')} with a near-duplicate by the same author. "
        "The adversaries' figures leave those links out, and anyone can find them."
    ]


def _advice(level: str, highest: float, facts: Circumstances) -> list[str]:
    advice = []
    if level == "chance":
        advice.append(
            f"A rate of up to {percent(highest)} is not ruled out, and a stronger adversary "
            "may do better. Try a style model from `das fit`, or a large model as judge."
        )
    else:
        if level == "strong":
            advice.append("Do not promise anonymity for these texts. Removing names is not enough.")
        advice += [
            "Run `das protect`, which makes a release that holds up, or refuses to write one. If it "
            "refuses, ask the authors' consent, or share the texts only under an agreement.",
            "See which texts are most exposed with --rows FILE.csv. After withholding any, audit "
            "the rest again: others take their place.",
        ]
    advice += _pasted_advice(facts)
    if facts.judge_gains:
        advice.append("The judge clearly found more, so the true risk is higher still.")
    if not facts.directed:
        advice.append(
            "If these authors have signed texts elsewhere, add those and mark them with --known: "
            "an adversary would start from them."
        )
    return [*advice, _NO_GUARANTEE]
