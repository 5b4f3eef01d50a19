"""`das fit`: learns a style model in the caller's process, so that labels reach no service."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import das_linking
from das import Progress
from das.errors import InvalidInput
from das.labels import check_labels
from das.style_models import FILE_NAME, model_to_bytes
from das_linking.style_model import NothingToLearn

if TYPE_CHECKING:
    from das import Dataset

_MIN_AUTHORS = 5


@dataclass(frozen=True)
class Fit:
    """A style model that has been saved, and what it was learned from."""

    path: Path
    #: The distinct texts with one author, who has two or more.
    documents: int
    authors: int
    dimensions: int
    warnings: Sequence[str]


def fit(
    dataset: "Dataset",
    out: str | os.PathLike[str],
    *,
    on_progress: Callable[[Progress], None] | None = None,
) -> Fit:
    """Learn a style model and save it in the folder `out`, for `start(style_model=out)`."""

    def report(stage: str, done: int, total: int) -> None:
        if on_progress:
            on_progress(Progress(stage, done, total))

    warnings = check_labels(dataset)
    author_of = _examples(dataset)
    authors = list(author_of.values())
    path = Path(out, FILE_NAME)
    partial_file = path.with_suffix(".partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial_file.touch(mode=0o600)
        model = das_linking.fit_style_model(list(author_of), authors, on_progress=report)
        partial_file.write_bytes(model_to_bytes(model))
        partial_file.replace(path)
    except OSError as error:
        raise InvalidInput(f"{out}: {error.strerror}.") from None
    except NothingToLearn as error:
        raise InvalidInput(str(error)) from None
    return Fit(path, len(authors), len(set(authors)), model.dimensions, warnings)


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
