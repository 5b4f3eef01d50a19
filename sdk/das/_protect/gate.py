"""Decides whether a release may be written. It fails closed: what cannot be measured does not pass."""

from collections.abc import Mapping, Sequence

from das._measure.attacks import Rate
from das._measure.exposed import PRECISION
from das._protect.columns import ColumnRisk
from das._protect.corpus import Corpus
from das._protect.cures.cured import Cured
from das._protect.evidence import LONGEST, can_be_trusted, found_among, is_enough, lack_of_evidence
from das._protect.outcome import GateFinding
from das._protect.settings import ProtectOptions
from das.wording import count, percent

# The longest texts fail where more than this share of them is linked.
_MOST_LINKED = 0.5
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
            f"(guessing: {percent(rate.chance)}; limit: {percent(limit)})"
        )
        fails = rate.value > limit and can_be_trusted(rate)
        hidden = found_among(attack, within, cured.longest, max(limit, _MOST_LINKED))
        if hidden and not fails:
            sentence += f"; of the {LONGEST} longest, {percent(hidden)} do"
        # The ranker that guided the masks flatters them, so another that clearly does better counts.
        other = max(other_rankers, key=other_rankers.__getitem__, default="")
        if name == "within" and other_rankers.get(other, 0) > max(limit, rate.interval[1]):
            fails = fails or is_enough(rate)
            sentence += f"; by {other}, which guided nothing, {percent(other_rankers[other])} do"
        sentence += "."
        if rate.chance > limit:
            sentence += " Even guessing links more than the limit: the authors are few."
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
        f"{percent(exposed.value)} of the authors (limit for both: {percent(limit)} above chance)"
    )
    if named.above_chance <= limit and (hidden := outsider.named_among_longest(limit)):
        sentence += f"; in the {LONGEST} longest texts, it names {percent(hidden)}"
    return _finding("outside", not outsider.exceeds(limit), named, limit, f"{sentence}.", options)


def check_measured(
    corpus: Corpus, cured: Cured | None, options: ProtectOptions, doubt: str = ""
) -> GateFinding:
    """Check that there is evidence: in the corpus, and once it is cured, in the attacks.

    `doubt` is a reason not to believe the labels.
    """
    lack = doubt or lack_of_evidence(corpus) or (_thin_attack(cured, options) if cured else "")
    measured = len(corpus.measurable) / max(len(corpus.own), 1)
    sentence = f"Of the texts, {percent(measured)} could be measured."
    return GateFinding(
        name="unmeasured",
        passed=not lack,
        accepted=bool(lack) and "unmeasured" in options.accept,
        figure=measured,
        sentence=f"The risk is unknown. {lack}" if lack else sentence,
    )


def _thin_attack(cured: Cured, options: ProtectOptions) -> str:
    outsider = cured.outsider
    if not (outsider and (is_enough(outsider.named) or outsider.exceeds(options.max_named))):
        return "Too few texts are left to try an outsider on, once near-duplicates count as one."
    for name, attack in cured.links.items():
        rate = attack.right(cured.linked_within)
        if rate.value > options.max_linked and not can_be_trusted(rate):
            return f"Links in {_AMONG[name]} are over the limit, on too few texts to rule out luck."
    return ""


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
        figure=risk.in_small_groups,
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
