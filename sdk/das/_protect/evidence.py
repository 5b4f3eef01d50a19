"""How much must have been measured before a figure is believed, and what a mean can hide."""

from collections.abc import Collection, Mapping

from das._measure.attacks import Attack, Rate
from das._measure.shares import beats_chance
from das._protect.corpus import Corpus, Row
from das.wording import count

MIN_TARGETS = 50
MIN_AUTHORS = 10
#: Of the rows that say something of their own.
MIN_MEASURED_SHARE = 2 / 3
#: Thousands of rows that say little can hide a few that are all found. So this many of the longest
#: texts are also looked at apart.
LONGEST = 100


def is_enough(rate: Rate) -> bool:
    """Say whether a low figure rests on enough targets and authors to mean something."""
    return rate.targets >= MIN_TARGETS and rate.authors >= MIN_AUTHORS


def can_be_trusted(rate: Rate) -> bool:
    """Say whether a high figure is a finding. On a few texts it may be luck, which is `unmeasured`."""
    return is_enough(rate) or beats_chance(rate.value, rate.chance, rate.targets)


def longest(rows: Mapping[int, Row]) -> set[int]:
    """Choose the keys of the longest rows, where they are few beside the rest."""
    if len(rows) < 3 * LONGEST:
        return set()
    return set(sorted(rows, key=lambda key: -rows[key].draft.words)[:LONGEST])


def found_among(attack: Attack, within: int, keys: Collection[int], limit: float) -> float | None:
    """Measure the share of these targets that are found, where it is over `limit` above chance."""
    part = attack.on(keys)
    if len(part.guesses) < MIN_TARGETS:
        return None
    rate = part.right(within)
    return rate.value if rate.above_chance > limit else None


def lack_of_evidence(corpus: Corpus) -> str:
    """Say why the corpus is too thin to measure, or nothing. It needs no ranking to tell."""
    measurable = corpus.measurable
    authors = {min(corpus.rows[p].authors, default=(p,)) for p in measurable}
    if len(measurable) < MIN_MEASURED_SHARE * len(corpus.own):
        return (
            f"Only {len(measurable):,} of {count(len(corpus.own), 'text')} could be measured: the "
            "others have no second text by their author, and are too short to halve."
        )
    if len(measurable) < MIN_TARGETS or len(authors) < MIN_AUTHORS:
        return (
            f"There are {count(len(measurable), 'text')} by {count(len(authors), 'author')} to "
            f"measure, and it takes {MIN_TARGETS} by {MIN_AUTHORS}."
        )
    known = {author for row in corpus.previous for author in row.authors}
    if corpus.previous and not any(row.authors & known for row in corpus.own.values()):
        return "No row of --previous has an author of the corpus. Both need the same labels."
    return ""
