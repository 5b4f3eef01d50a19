"""Checks that a corpus's labels can mean what an audit takes them for."""

import re
import unicodedata
from collections import Counter
from typing import TYPE_CHECKING

from das.errors import InvalidInput

if TYPE_CHECKING:
    from das._readers.corpus import Dataset

_PLACEHOLDER = re.compile(r"anon(ymous)?|unknown|n/?a|none|null|nan|guest|\[?deleted\]?|[-?]+")
_REVIEWER_NUMBER = re.compile(r"(r|(anon)?reviewer|referee)[\s#_]*\d")
# A label on this many documents is unlikely to stand for one person.
_MANY_PLACEHOLDERS = 3
_MANY_REVIEWER_NUMBERS = 20
_MANY_TEXTS = 1000


def check_labels(dataset: "Dataset") -> list[str]:
    """Returns warnings. They quote no label, since a report holds none."""
    if not dataset.authors:
        raise InvalidInput(
            "No document has an author label. Name the column with --author-field, "
            "or label text files by their folder with --author-from-folder."
        )
    counts = Counter(label for labels in dataset.authors.values() for label in labels)
    warnings = []
    if doubtful := [count for label, count in counts.items() if _is_implausible(label, count)]:
        warnings.append(
            f"Labels that may not stand for one person each: {len(doubtful):,}, the largest on "
            f"{max(doubtful):,} documents. A reviewer's number or a placeholder is no author, and "
            "distorts every figure."
        )
    spellings = {unicodedata.normalize("NFKC", label).casefold().strip(". ") for label in counts}
    if variants := len(counts) - len(spellings):
        warnings.append(
            f"Labels that differ from another only in case or form: {variants:,}. "
            "They count as different authors."
        )
    if unlabelled := sum(not dataset.authors.get(document.id) for document in dataset):
        warnings.append(
            f"Documents without a label: {unlabelled:,}. They count as no known author's."
        )
    return warnings


def _is_implausible(label: str, documents: int) -> bool:
    if _PLACEHOLDER.fullmatch(label.casefold()):
        return documents >= _MANY_PLACEHOLDERS
    if _REVIEWER_NUMBER.fullmatch(label.casefold()):
        return documents >= _MANY_REVIEWER_NUMBERS
    return documents >= _MANY_TEXTS
