"""How much must have been measured before a release is called safe."""

from das._measure.attacks import Rate
from das._protect.corpus import Corpus
from das.wording import count

MIN_TARGETS = 50
MIN_AUTHORS = 10
#: Of the rows that say something of their own.
MIN_MEASURED_SHARE = 2 / 3


def is_enough(rate: Rate) -> bool:
    """Say whether a low figure rests on enough targets and authors to mean something."""
    return rate.targets >= MIN_TARGETS and rate.authors >= MIN_AUTHORS


def lack_of_evidence(corpus: Corpus) -> str:
    """Say why the corpus is too thin to measure, or nothing. It needs no ranking to tell."""
    measurable = corpus.measurable
    authors = {min(corpus.rows[p].authors, default=(p,)) for p in measurable}
    found = f"Only {len(measurable):,} of {count(len(corpus.own), 'text')} could be measured"
    if len(measurable) < MIN_MEASURED_SHARE * len(corpus.own):
        return (
            f"{found}: the others have no second text by their author, and are too short to halve."
        )
    if len(measurable) < MIN_TARGETS or len(authors) < MIN_AUTHORS:
        return (
            f"There are {count(len(measurable), 'text')} by {count(len(authors), 'author')} to "
            f"measure, and it takes {MIN_TARGETS} by {MIN_AUTHORS}."
        )
    return ""
