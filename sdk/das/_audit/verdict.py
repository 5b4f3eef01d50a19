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
_SUSPICION = 0.02

_NEAR_MISS = "reads the ten texts nearest to one meets another by its author"

_MEASURE_MORE = (
    "Audit more authors, each with two texts or more. Add older texts by the same people if you "
    "have them."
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
    # Of those who show nothing, the one with the most targets says most.
    best = max(results, key=lambda result: result.figures.targets)
    best = max(clear or suspicious or [best], key=lambda result: _lift(result.figures))
    figures = best.figures
    cannot_rule_out = not clear and (bool(suspicious) or figures.targets < MIN_TARGETS)
    if figures.authors < MIN_AUTHORS or cannot_rule_out:
        tested = f"{count(figures.authors, 'author')} and {count(figures.targets, 'target')}"
        sentence = f"With {tested} there are too few to tell, so do not take this as safe: {best}."
        return Verdict("unmeasured", sentence, [_MEASURE_MORE, *_pasted_advice(facts)], best.name)

    opening = "Even with the defence, " if facts.defended else ""
    if not clear:
        opening = "With the defence, " if facts.defended else ""
        level = "chance"
        sentence = (
            f"{opening}no adversary did clearly better than guessing ({best}), which is no "
            "guarantee: check the labels and the content before a release."
        )
    elif best.may_be_strong and _lift(figures) >= STRONG_LIFT:
        level = "strong"
        sentence = f"{opening}{best}, so do not release these texts as anonymous."
    else:
        level = "weak"
        sentence = (
            f"{opening}{best}, so some authors can be found: withhold or rewrite the riskiest "
            "texts before a release."
        )
    highest = max(one.interval[1] for one in adversaries.values())
    advice = _advice(level, highest, facts)
    return Verdict(level, sentence[0].upper() + sentence[1:], advice, best.name)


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
            "Check that the labels are the true authors: wrong or shuffled ones give this result too."
        )
        advice.append(
            f"A rate of up to {percent(highest)} is not ruled out, and a stronger adversary "
            "may do better. Try a style model from `das fit`, or a large model as judge."
        )
    else:
        if level == "strong":
            advice.append(
                "Do not promise anonymity for these texts. Removing names is not enough: ask the "
                "authors' consent, or share the texts only under an agreement."
            )
        advice.append(
            "See which texts are most exposed with --rows FILE.csv. After withholding any, audit "
            "the rest again: others take their place."
        )
        if not facts.defended:
            advice.append(
                "Measure a rewriting before you rely on it, with --defence or --rewritten."
            )
    advice += _pasted_advice(facts)
    if facts.judge_gains:
        advice.append("The judge clearly improved on retrieval, so the true risk is higher still.")
    if not facts.directed:
        advice.append(
            "If these authors have signed texts elsewhere, add those and mark them with --known: "
            "an adversary would start from them."
        )
    return [*advice, _NO_GUARANTEE]
