"""Turns an audit's figures into one sentence, and what to do next. docs/audit.md gives the rules."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from scipy.special import betainc

from das._audit.outcome import MIN_AUTHORS, Adversary, Verdict
from das.wording import count, percent

#: An adversary is strong when it is right for this share of the targets that guessing would miss.
STRONG_LIFT = 0.2
#: With fewer targets, finding nothing is no finding.
MIN_TARGETS = 100
# Up to four tests are made, and together they must seldom cry wolf.
_SIGNIFICANCE = 0.002

_MEASURE_MORE = (
    "Audit more authors, each with two texts or more. Add older texts by the same people if you "
    "have them."
)
_NO_GUARANTEE = (
    "Read for names, places and facts that only one person could know. The audit measures style."
)


@dataclass(frozen=True, kw_only=True)
class Circumstances:
    """What the verdict's words depend on besides the adversaries."""

    #: Whether the text adversary beats chance within its nearest ten, if not in first place.
    near_misses: bool = False
    defended: bool = False
    directed: bool = False
    judge_gains: bool = False
    pasted_texts: int = 0


def beats_chance(share: float, chance: float, targets: int) -> bool:
    """A binomial test at half the count, since two texts that find each other are one event."""
    trials = targets / 2
    hits = share * trials
    return bool(share > chance and betainc(hits, trials - hits + 1, chance) < _SIGNIFICANCE)


def decide(adversaries: Mapping[str, Adversary], facts: Circumstances) -> Verdict:
    if not adversaries:
        return Verdict(
            "unmeasured",
            "No adversary could be tried, so the risk is unknown: do not take this as safe.",
            [_MEASURE_MORE],
        )
    clear = {n: a for n, a in adversaries.items() if beats_chance(a.first, a.chance, a.targets)}
    if facts.near_misses and not clear:
        clear = {"text": adversaries["text"]}
    # Of those who show nothing, the one with the most targets says most.
    name = max(adversaries, key=lambda one: adversaries[one].targets)
    if clear:
        name = max(clear, key=lambda one: _lift(clear[one]))
    best = adversaries[name]
    finding = _finding(name, best)
    if best.authors < MIN_AUTHORS or (not clear and best.targets < MIN_TARGETS):
        tested = f"{count(best.authors, 'author')} and {count(best.targets, 'target')}"
        sentence = (
            f"With {tested} there are too few to tell, so do not take this as safe: {finding}."
        )
        return Verdict("unmeasured", sentence, [_MEASURE_MORE], name)

    opening = "Even with the defence, " if facts.defended else ""
    if not clear:
        opening = "With the defence, " if facts.defended else ""
        level = "chance"
        sentence = (
            f"{opening}no adversary did clearly better than guessing ({finding}), so style gave no "
            "author away here, but check the content before you release it."
        )
    elif _lift(best) >= STRONG_LIFT:
        level = "strong"
        sentence = f"{opening}{finding}, so do not release these texts as anonymous."
    else:
        level = "weak"
        sentence = (
            f"{opening}{finding}, so some authors can be found: withhold or rewrite the riskiest "
            "texts before a release."
        )
    advice = _advice(level, best, facts)
    return Verdict(level, sentence[0].upper() + sentence[1:], advice, name)


def _lift(adversary: Adversary) -> float:
    if adversary.chance >= 1:
        return -math.inf
    return (adversary.first - adversary.chance) / (1 - adversary.chance)


def _finding(name: str, adversary: Adversary) -> str:
    among = adversary.candidates
    deeds = {
        "text": f"someone who holds one text picks another by its author, out of {among:,},",
        "profile": f"someone who holds texts by each of {count(among, 'suspect')} names a text's author",
        "account": f"someone who compares accounts picks an author's second one, out of {among:,},",
    }
    return (
        f"{deeds[name]} {percent(adversary.first)} of the time, where guessing gives "
        f"{percent(adversary.chance)}"
    )


def _advice(level: str, best: Adversary, facts: Circumstances) -> list[str]:
    advice = []
    if level == "chance":
        advice.append(
            "Check that the labels are the true authors: wrong or shuffled ones give this result too."
        )
        advice.append(
            f"A rate of up to {percent(best.interval[1])} is not ruled out, and a stronger adversary "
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
    if facts.pasted_texts:
        advice.append(
            f"Look at the {count(facts.pasted_texts, 'text')} with a near-duplicate by the same "
            "author. The figures leave those links out, and anyone can find them."
        )
    if facts.judge_gains:
        advice.append("The judge clearly improved on retrieval, so the true risk is higher still.")
    if not facts.directed:
        advice.append(
            "If these authors have signed texts elsewhere, add those and mark them with --known: "
            "an adversary would start from them."
        )
    return [*advice, _NO_GUARANTEE]
