"""The cures that a user can ask for, from the one that leaves most of a text to the one that leaves least."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from das._protect.cures import masks, passages
from das._protect.cures.cured import Cured, Job
from das._protect.settings import USUAL_CHANGE, ProtectOptions


@dataclass(frozen=True)
class Method:
    """A way to cure a corpus, and the folds into which its rehearsal deals each author's texts."""

    apply: Callable[[Job], Cured]
    folds: int


@dataclass(frozen=True)
class Cure:
    """A method with its settings, as `--compare` shows it."""

    name: str
    #: What asks for it: on the command line, and among the fields of `ProtectOptions`.
    arguments: Sequence[str]
    settings: Mapping[str, object]


CURES = (
    Cure("Whole texts with masks", [], {"passages": False, "max_change": USUAL_CHANGE}),
    Cure("Passages", ["--passages"], {"passages": True, "max_change": None}),
    Cure(
        "Passages with masks",
        ["--passages", "--max-change", str(USUAL_CHANGE)],
        {"passages": True, "max_change": USUAL_CHANGE},
    ),
)


def method_of(options: ProtectOptions) -> Method:
    if options.passages:
        return Method(passages.release_passages, passages.FOLDS)
    return Method(masks.mask_whole_texts, masks.FOLDS)
