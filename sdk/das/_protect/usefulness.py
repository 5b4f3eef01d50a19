"""Measures what a release is still good for, and who lost most to the cure."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence

import numpy as np

from das._measure.shares import MIN_AUTHORS
from das._protect.corpus import Corpus
from das._protect.cures.cured import Released
from das._protect.outcome import Task, Usefulness
from das_linking.explaining.passages import words_of

# The very commonest words are grammar, which no cure moves. The terms come after them.
_GRAMMAR_WORDS = 100
_TERMS = 500
_MOST_VALUES = 12


def words_kept(corpus: Corpus, rows: Sequence[Released]) -> float:
    total = sum(row.draft.words for row in corpus.rows)
    return min(sum(row.words - row.lost for row in rows) / total, 1.0) if total else 1.0


def measure_usefulness(
    corpus: Corpus,
    rows: Sequence[Released],
    columns: Mapping[str, Sequence[object]],
    task: Task | None,
) -> Usefulness:
    """`columns` has the values of the kept columns and of the task's, by position."""
    kept = Counter[int]()
    for row in rows:
        kept[row.source] += row.words - row.lost

    def shares(groups: Sequence[Iterable[Hashable]]) -> dict[Hashable, float]:
        """The share of words kept in each group. `groups` has those of each row."""
        sums: dict[Hashable, list[int]] = defaultdict(lambda: [0, 0])
        for position, own in enumerate(groups):
            for group in own:
                sums[group][0] += kept[position]
                sums[group][1] += corpus.rows[position].draft.words
        return {group: min(left / given, 1.0) for group, (left, given) in sums.items() if given}

    authors = [row.authors or [(position,)] for position, row in enumerate(corpus.rows)]
    by_author = np.sort(list(shares(authors).values()) or [1.0])
    by_value = {}
    for name, values in columns.items():
        labels = [str(value) for value in values]
        people = Counter(label for label, _ in set(zip(labels, map(tuple, authors), strict=True)))
        if 1 < len(people) <= _MOST_VALUES:
            found = shares([[label] if people[label] >= MIN_AUTHORS else [] for label in labels])
            by_value[name] = {str(label): found[label] for label in sorted(found, key=str)}
    terms_kept, terms_moved = _terms(
        (row.draft.evened for row in corpus.rows), (row.labelled.text for row in rows)
    )
    return Usefulness(
        terms_kept=terms_kept,
        terms_moved=terms_moved,
        median_author=float(np.median(by_author)),
        worst_tenth=float(by_author[: max(len(by_author) // 10, 1)].mean()),
        authors_halved=int((by_author < 0.5).sum()),
        authors_silenced=int((by_author == 0).sum()),
        by_value=by_value,
        task=task,
    )


def _terms(originals: Iterable[str], released: Iterable[str]) -> tuple[float, float]:
    """Compare the commonest terms: how many stay so, and the total variation of their frequencies."""
    before, after = (
        Counter(w for text in texts for w in words_of(text)) for texts in (originals, released)
    )
    ranked = sorted(before, key=lambda word: (-before[word], word))
    grammar = set(ranked[: min(_GRAMMAR_WORDS, len(ranked) // 10)])
    terms = [word for word in ranked if word not in grammar][:_TERMS]
    if not terms:
        return 1.0, 0.0
    now = sorted(after.keys() - grammar, key=lambda word: (-after[word], word))[:_TERMS]
    old, new = (np.array([counts[term] for term in terms], float) for counts in (before, after))
    moved = np.abs(old / old.sum() - new / new.sum()).sum() / 2 if new.any() else 1.0
    return len(set(terms) & set(now)) / len(terms), float(moved)
