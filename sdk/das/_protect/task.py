"""Trains a plain classifier of one column, on the originals and on the release.

Both are tested on the originals of other authors, which is the use that a release is put to.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from das._protect.corpus import Corpus
from das._protect.cures.cured import Released
from das._protect.outcome import Task
from das._readers.corpus import Dataset
from das.errors import InvalidInput
from das_linking.explaining.passages import words_of

_FOLDS = 5
_MOST_VALUES = 50
_FEWEST_ROWS = 10
_RESAMPLES = 100
_GUESSING = 0.5
# The ridge's penalty for each row, so that many short rows are held as firmly as few long ones.
_PENALTY = 0.005
# With a smaller gain over guessing, a share of it would be noise.
_LEAST_GAIN = 0.02


def task_values(dataset: Dataset, field: str) -> dict[str, str]:
    """Take each document's value of the task's column, by id. Rare and empty ones are left out."""
    values = {one.id: one.metadata[field] for one in dataset if one.metadata.get(field)}
    counts = Counter(values.values())
    common = {value for value, rows in counts.items() if rows >= _FEWEST_ROWS}
    if len(common) < 2 or len(counts) > _MOST_VALUES:
        raise InvalidInput(
            f"--task needs a column of 2 to {_MOST_VALUES} values, two of them on {_FEWEST_ROWS} rows "
            f"or more. {field!r} has {len(counts):,}."
        )
    return {name: value for name, value in values.items() if value in common}


def measure_task(
    field: str, values: dict[str, str], corpus: Corpus, rows: Sequence[Released]
) -> Task | None:
    """It returns None where too few rows are left to train on."""
    tested = [p for p, row in enumerate(corpus.rows) if row.id in values]
    classes, labels = np.unique([values[corpus.rows[p].id] for p in tested], return_inverse=True)
    label_of = dict(zip(tested, labels.tolist(), strict=True))
    author_of = {p: min(corpus.rows[p].authors, default=-1 - p) for p in tested}
    authors = np.array([author_of[p] for p in tested])
    originals = [(p, corpus.rows[p].original) for p in tested]
    released = [(row.source, row.labelled.text) for row in rows if row.source in label_of]

    scores = np.zeros((2, len(tested), len(classes)))
    for fold in range(_FOLDS):
        inside = authors % _FOLDS == fold
        asked = [text for (_, text), is_inside in zip(originals, inside, strict=True) if is_inside]
        for side, texts in enumerate((originals, released) if asked else ()):
            known = [(text, label_of[p]) for p, text in texts if author_of[p] % _FOLDS != fold]
            if len({label for _, label in known}) < 2:
                return None
            scores[side, inside] = _train_and_score(known, asked, len(classes))

    def kept(chosen: np.ndarray) -> float:
        before, after = (_auc(side[chosen], labels[chosen]) - _GUESSING for side in scores)
        return after / max(before, 1e-9)

    original, release = (_auc(side, labels) for side in scores)
    share = interval = None
    if original - _GUESSING >= _LEAST_GAIN:
        works = [np.flatnonzero(authors == author) for author in np.unique(authors)]
        draws = np.random.default_rng(0).integers(len(works), size=(_RESAMPLES, len(works)))
        resampled = [kept(np.concatenate([works[n] for n in drawn])) for drawn in draws]
        low, high = np.quantile(resampled, [0.025, 0.975]).tolist()
        share, interval = kept(np.arange(len(tested))), (low, high)
    return Task(
        field=field,
        original=original,
        release=release,
        guessing=_GUESSING,
        kept=share,
        interval=interval,
    )


def _train_and_score(
    known: Sequence[tuple[str, int]], asked: Sequence[str], classes: int
) -> np.ndarray:
    """Fit a ridge on the TF-IDF of words, and score `asked` for each class."""
    # Imported late: scikit-learn takes a second to load.
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import Ridge

    vectorizer = TfidfVectorizer(analyzer=lambda text: words_of(text) or [""], sublinear_tf=True)
    vectors = vectorizer.fit_transform([text for text, _ in known])
    model = Ridge(alpha=_PENALTY * len(known)).fit(
        vectors, np.eye(classes)[[label for _, label in known]]
    )
    return np.asarray(model.predict(vectorizer.transform(asked)))


def _auc(scores: np.ndarray, labels: np.ndarray) -> float:
    """Average each class's AUC against the rest."""
    from sklearn.metrics import roc_auc_score

    present = np.unique(labels)
    if len(present) < 2:
        return _GUESSING
    return float(np.mean([roc_auc_score(labels == label, scores[:, label]) for label in present]))
