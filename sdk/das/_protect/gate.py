"""Decides whether a release may be written. It fails closed: what cannot be measured does not pass."""

from collections.abc import Mapping, Sequence

from das._measure.attacks import Attack, Rate
from das._measure.exposed import PRECISION
from das._measure.shares import beats_chance
from das._protect.columns import ColumnRisk
from das._protect.cures.cured import Cured
from das._protect.evidence import is_enough
from das._protect.outcome import GateFinding
from das._protect.settings import ProtectOptions
from das.wording import count, percent

# Thousands of rows that say little can hide a few that are all linked. So the longest are looked
# at apart, and fail where most of them are found.
_LONGEST = 100
_MOST = 0.5
#: How far above chance a passage's kept values may lead to another of the same text.
_REJOINING_LIMIT = 0.05

_AMONG = {"within": "the release", "public": "the public texts", "previous": "earlier releases"}


def check_within(
    cured: Cured, other_rankers: Mapping[str, float], options: ProtectOptions
) -> GateFinding | None:
    """Check the links within the release, and to texts that are out already. The worst one counts."""
    within = cured.linked_within
    place = "as their nearest other text" if within == 1 else "among their ten nearest"
    limit = options.max_linked
    found = []
    for name, attack in cured.links.items():
        rate = attack.right(within)
        sentence = (
            f"Of the rows, {percent(rate.value)} have one by their author {place} in {_AMONG[name]} "
            f"(guessing: {percent(rate.chance)}; limit: {percent(limit)})."
        )
        if rate.chance > limit:
            sentence += " Even guessing links more than the limit: the authors are few."
        fails = rate.value > limit and _can_be_trusted(rate)
        if hidden := _hidden_by_short_rows(attack, within, cured.link_words, limit):
            sentence += f" Of the {_LONGEST} longest, {percent(hidden)} do."
        # The ranker that guided the masks flatters them, so another that clearly does better counts.
        other = max(other_rankers, key=other_rankers.__getitem__, default="")
        if name == "within" and other_rankers.get(other, 0) > max(limit, rate.interval[1]):
            fails = fails or is_enough(rate)
            sentence += f" By {other}, which guided nothing, {percent(other_rankers[other])} do."
        passed = not (fails or hidden)
        found.append(_finding("within", passed, rate, limit, sentence, options))
    return max(found, key=lambda one: (not one.passed, one.figure), default=None)


def check_outside(cured: Cured, texts_held: int, options: ProtectOptions) -> GateFinding | None:
    """Check how many rows an outsider names, and how many authors its surest guesses expose."""
    outsider = cured.outsider
    if not outsider:
        return None
    limit = options.max_named
    named = outsider.named
    exposed = outsider.exposed(PRECISION)
    sentence = (
        f"Someone who holds {count(texts_held, 'other text')} by each author names the author of "
        f"{percent(named.value)} of the rows (guessing: {percent(named.chance)}), and exposes "
        f"{percent(exposed.value)} of the authors (limit for both: {percent(limit)} above chance)."
    )
    fails = max(named.above_chance, exposed.above_chance) > limit and _can_be_trusted(named)
    attack = outsider.attacks[outsider.strongest]
    if hidden := _hidden_by_short_rows(attack, 1, cured.outsider_words, limit + named.chance):
        sentence += f" Of the {_LONGEST} longest rows, it names {percent(hidden)}."
    return _finding("outside", not (fails or hidden), named, limit, sentence, options)


def check_measured(
    lack: str, measured: float, cured: Cured | None, options: ProtectOptions
) -> GateFinding:
    """Check that there is evidence. `lack` says what the corpus lacks, and `measured` is a share."""
    if not lack and cured and not (cured.outsider and is_enough(cured.outsider.named)):
        lack = "Too few texts are left to try an outsider on, once near-duplicates count as one."
    return GateFinding(
        name="unmeasured",
        passed=not lack,
        accepted=bool(lack) and "unmeasured" in options.accept,
        figure=measured,
        sentence=f"The risk is unknown. {lack}"
        if lack
        else f"Of the texts, {percent(measured)} could be measured.",
    )


def check_columns(
    risk: ColumnRisk, rejoined: tuple[float, float] | None, options: ProtectOptions
) -> GateFinding | None:
    """Check the kept columns. `rejoined` is how often they lead to a passage of the same text."""
    if not risk.kept:
        return None
    passed = risk.passes
    sentence = risk.sentence
    if rejoined and rejoined[0] - rejoined[1] > _REJOINING_LIMIT:
        passed = False
        sentence += (
            f" A passage with the same values is from the same text {percent(rejoined[0])} of the "
            f"time (chance: {percent(rejoined[1])}), so they rejoin the passages."
        )
    return GateFinding(
        name="columns",
        passed=passed,
        accepted=not passed and "columns" in options.accept,
        figure=risk.singled_out,
        limit=risk.limit,
        sentence=sentence,
    )


def blocking(findings: Sequence[GateFinding]) -> list[GateFinding]:
    """List the findings that keep a release from being written."""
    return [finding for finding in findings if not (finding.passed or finding.accepted)]


def _finding(
    name: str, passed: bool, rate: Rate, limit: float, sentence: str, options: ProtectOptions
) -> GateFinding:
    return GateFinding(
        name=name,
        passed=passed,
        accepted=not passed and name in options.accept,
        figure=rate.value,
        chance=rate.chance,
        limit=limit,
        sentence=sentence,
    )


def _can_be_trusted(rate: Rate) -> bool:
    """Say whether a high figure is a finding. On a few texts it may be luck, which is `unmeasured`."""
    return is_enough(rate) or beats_chance(rate.value, rate.chance, rate.targets)


def _hidden_by_short_rows(
    attack: Attack, within: int, words: Mapping[int, int], limit: float
) -> float | None:
    """Find the share of the longest rows that are found, where it is most and the whole passes."""
    if not words or len(attack.guesses) < 3 * _LONGEST or attack.right(within).value > limit:
        return None
    longest = sorted((guess.position for guess in attack.guesses), key=lambda key: -words[key])
    rate = attack.on(set(longest[:_LONGEST])).right(within)
    return rate.value if rate.above_chance > max(_MOST, limit) else None
