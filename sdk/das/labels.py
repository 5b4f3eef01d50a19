"""Checks that a corpus's labels can mean what an audit takes them for.

No message quotes a label that could be a person's, since a report holds none.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from das._readers.corpus import Dataset
from das._readers.placeholders import (
    Labels,
    letters_and_digits,
    texts_by_label,
    without_placeholders,
)
from das.errors import InvalidInput

# These patterns match a label's letters and digits alone, in lower case.
_SEAT = re.compile(
    r"(?:anon(?:ymous)?|official|meta)?"
    r"(?:r|rev|reviewer|referee|gutachter|relecteur|revisor|areachair)(?:no|nr|number)?(\d+)"
    r"|(?:anon(?:ymous)?)?(?:reviewer|referee)(?:[a-f]|i{1,3}|iv|one|two|three|four|five)?"
    r"|(?:first|second|third|fourth|1st|2nd|3rd|4th|meta)(?:reviewer|referee)"
    r"|areachairs?|programchairs?"
)
_PART_OF_A_DATA_SET = re.compile(
    r"(?:c\d+)?(?:train(?:ing)?|test(?:ing)?|dev|val|valid(?:ation)?|eval(?:uation)?|holdout)"
    r"(?:set|data|dataset|corpus)?\d*"
    r"|(?:primary|secondary|reference)set|(?:problem|fold|split|part|batch)\d+"
    r"|known|corpus|data|texts|pos|neg|unsup"
)
# OpenReview gives a reviewer a new alias for each paper, such as Reviewer_x7Qd.
_ALIAS = re.compile(r"Reviewer[_ ](?!\d{4})[A-Za-z0-9]{4}")
_YEAR = re.compile(r"(?:19|20)\d\d")
# No paper has more reviewers, so higher numbers count people.
_MOST_SEATS = 12
# A label on this many documents is unlikely to stand for one person.
_MANY_TEXTS = 1000
_UNLABELLED = (
    "No document has an author label, so each is taken for another person's. If some share an "
    "author, name the column with --author-field: the risk is then higher than these figures."
)


@dataclass(frozen=True)
class CheckedLabels:
    """A dataset whose labels can be authors, and the doubts that remain about them."""

    #: Plain placeholders, such as "n/a" and "[deleted]", are no longer among its labels.
    dataset: Dataset
    warnings: Sequence[str]


def check_labels(dataset: Dataset, *, required: bool = True) -> CheckedLabels:
    """Raise `InvalidInput` for labels that cannot be authors. Go on with the dataset returned.

    Unless they are `required`, a dataset without any passes with a warning.
    """
    labels = {one.id: names for one in dataset if (names := dataset.authors.get(one.id))}
    if not (required or without_placeholders(labels)):
        return CheckedLabels(replace(dataset, authors={}), [_UNLABELLED])
    if reason := refusal(labels, len(dataset), dataset.source.authors_from):
        raise InvalidInput(reason)
    checked = replace(dataset, authors=without_placeholders(labels))
    return CheckedLabels(checked, doubts(labels, len(dataset)))


def refusal(labels: Labels, documents: int, authors_from: Sequence[str]) -> str:
    """Say why these labels cannot be authors. The answer is empty if they can."""
    if not labels:
        return (
            "No document has an author label. Name the column with --author-field, or label files "
            "by their path with --author-from-folder or --author-pattern."
        )
    counts = texts_by_label(without_placeholders(labels))
    if not counts:
        fault = 'Every label is a placeholder, such as "anonymous" or "n/a"'
    elif 2 * _in_parts(counts) > counts.total():
        fault = "The labels name parts of a data set, such as train and test, and no authors"
    elif max(counts.values()) == documents:
        fault = "Every document has the same author, so there is nobody to tell apart"
    else:
        return ""
    return f"{fault}. {_cure(authors_from)}"


def doubts(labels: Labels, documents: int) -> list[str]:
    """List the warnings for labels that were not refused."""
    people = without_placeholders(labels)
    counts = texts_by_label(people)
    warnings = []
    seats = _seats(counts)
    if seats:
        warnings.append(
            f"Labels that may not stand for one person each: {len(seats):,}, the largest on "
            f"{max(seats.values()):,} documents. They look like reviewers' numbers or aliases, which "
            "are seats, not people: another person takes the seat for each paper. That distorts "
            "every figure, so label the texts with their true authors."
        )
    others = counts - seats
    if large := [size for label, size in others.items() if size >= _MANY_TEXTS or _is_part(label)]:
        warnings.append(
            f"Labels that may not stand for one person each: {len(large):,}, the largest on "
            f"{max(large):,} documents. A shared account or a part of a data set is no author, and "
            "distorts every figure."
        )
    if all(_YEAR.fullmatch(label) for label in counts):
        warnings.append("Every label looks like a year. If they are years, they are no authors.")
    spellings = {unicodedata.normalize("NFKC", label).casefold().strip(". ") for label in counts}
    if variants := len(counts) - len(spellings):
        warnings.append(
            f"Labels that differ from another only in case or form: {variants:,}. "
            "They count as different authors."
        )
    if cleared := len(labels) - len(people):
        warnings.append(
            f"Documents whose label is a placeholder, which stands for no person: {cleared:,}. "
            "They were left unlabelled."
        )
    if unlabelled := documents - len(labels):
        warnings.append(
            f"Documents without a label: {unlabelled:,}. They count as no known author's."
        )
    return warnings


def _cure(authors_from: Sequence[str]) -> str:
    if "folder" in authors_from:
        return (
            "Take the author from another part of the path: --author-pattern '([^/]+)/[^/]*$' for a "
            "file's own folder, or --author-pattern '([^/_]+)_[^/]*$' for Author_Title.txt."
        )
    if "pattern" in authors_from:
        return "Correct --author-pattern. `das inspect` shows the paths that it is matched against."
    return "Name another column with --author-field, or use the files' paths with --author-pattern."


def _is_part(label: str) -> bool:
    return label not in ("Dev", "Val") and bool(
        _PART_OF_A_DATA_SET.fullmatch(letters_and_digits(label))
    )


def _in_parts(counts: Counter[str]) -> int:
    return sum(size for label, size in counts.items() if _is_part(label))


def _seats(counts: Counter[str]) -> Counter[str]:
    """Count the texts of each label that names a reviewer's place at one paper."""
    certain: Counter[str] = Counter()
    numbered: Counter[str] = Counter()
    highest = 0
    for label, size in counts.items():
        # OpenReview puts the venue and the paper first: Venue/Paper7/AnonReviewer2.
        name = label.rpartition("/")[2]
        seat = _SEAT.fullmatch(letters_and_digits(name))
        if seat and seat[1] and not seat[0].startswith("anon"):
            numbered[label] = size
            highest = max(highest, int(seat[1][:9]))
        elif seat or (name != label and _ALIAS.fullmatch(name)) or _is_lone_alias(name, size):
            certain[label] = size
    return certain + numbered if highest <= _MOST_SEATS else certain


def _is_lone_alias(label: str, documents: int) -> bool:
    """Say whether a label is an alias for one paper. With more texts it may be a pseudonym."""
    return documents <= 2 and bool(_ALIAS.fullmatch(label))
