"""`das fit`: learns a style model in the caller's process, so that labels reach no service."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from das import Progress
from das.errors import InvalidInput
from das.labels import check_labels
from das.progress import reporter
from das.style_models import FILE_NAME, model_to_bytes
from das_linking import chance_in_top
from das_linking.learning.style_model import NothingToLearn

if TYPE_CHECKING:
    from das import Dataset
    from das_linking.learning.fitting import Tested

_MIN_AUTHORS = 5


@dataclass(frozen=True)
class FitPart:
    """One part of a model, tried together with those that were kept before it."""

    name: str
    #: The share of targets whose nearest text is by their author, and with one in the nearest ten.
    first: float
    linked: float
    kept: bool


@dataclass(frozen=True, kw_only=True)
class HeldBack:
    """How a model did on authors that it was not fitted on. Shares are Rank@10, from 0 to 1."""

    documents: int
    authors: int
    chance: float
    without_model: FitPart
    parts: Sequence[FitPart]
    #: What the kept parts gain together, and its 95% interval.
    gain: float
    interval: tuple[float, float]


@dataclass(frozen=True)
class Fit:
    """A style model that has been saved, and what it was learned from."""

    path: Path
    #: The distinct texts with one author, who has two or more.
    documents: int
    authors: int
    dimensions: int
    warnings: Sequence[str]
    #: None where there were too few authors to hold any back.
    held_back: HeldBack | None = None


def fit(
    dataset: "Dataset",
    out: str | os.PathLike[str],
    *,
    on_progress: Callable[[Progress], None] | None = None,
) -> Fit:
    """Learn a style model and save it in the folder `out`, for `start(style_model=out)`."""
    # It imports SciPy, which a plain search can start without.
    from das_linking.learning.fitting import fit_and_test

    report = reporter(on_progress)
    checked = check_labels(dataset)
    warnings = list(checked.warnings)
    author_of = _examples(checked.dataset)
    authors = list(author_of.values())
    path = Path(out, FILE_NAME)
    partial_file = path.with_suffix(".partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial_file.touch(mode=0o600)
        model, tested = fit_and_test(list(author_of), authors, report)
        partial_file.write_bytes(model_to_bytes(model))
        partial_file.replace(path)
    except OSError as error:
        raise InvalidInput(f"{out}: {error.strerror}.") from None
    except NothingToLearn as error:
        raise InvalidInput(str(error)) from None
    held_back = _held_back(tested) if tested else None
    if held_back is None:
        warnings.append(
            "There are too few texts or authors to hold any back, so the model is untested and has "
            "only its simplest part. A full fit takes about 2,000 texts by 100 authors."
        )
    elif not any(part.kept for part in held_back.parts):
        warnings.append("No part helped on the held-back authors, so the model changes no ranking.")
    return Fit(path, len(authors), len(set(authors)), model.dimensions, warnings, held_back)


def _held_back(tested: "Tested") -> HeldBack:
    from das_linking.evaluation.intervals import paired_interval
    from das_linking.learning.held_back import CUTOFF, Trial

    def part(name: str, trial: Trial, kept: bool) -> FitPart:
        return FitPart(name, float((trial.ranks == 1).mean()), float(trial.linked.mean()), kept)

    authors = tested.held.authors.tolist()
    texts_of = Counter(authors)
    gains = tested.final.linked.astype(float) - tested.without.linked
    targets = authors[: len(gains)]
    return HeldBack(
        documents=len(authors),
        authors=len(texts_of),
        chance=fmean(
            chance_in_top(CUTOFF, candidates=len(authors) - 1, same_author=texts_of[author] - 1)
            for author in targets
        ),
        without_model=part("no model", tested.without, False),
        parts=[part(step.part, step.trial, step.kept) for step in tested.steps],
        gain=float(gains.mean()),
        interval=paired_interval(gains, targets),
    )


def _examples(dataset: "Dataset") -> dict[str, str]:
    """The author of each text to learn from, in the order of the texts and not of the rows."""
    labels: dict[str, set[str]] = defaultdict(set)
    for document in dataset:
        labels[document.text].update(dataset.authors.get(document.id, ()))
    single = {text: min(names) for text, names in sorted(labels.items()) if len(names) == 1}
    repeated = {author for author, texts in Counter(single.values()).items() if texts > 1}
    if len(repeated) < _MIN_AUTHORS:
        raise InvalidInput(
            f"A fit needs {_MIN_AUTHORS} authors who each wrote two texts alone, and there are "
            f"{len(repeated)}."
        )
    return {text: author for text, author in single.items() if author in repeated}
