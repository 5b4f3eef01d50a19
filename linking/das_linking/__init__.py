"""Links texts by their authors' style, on NumPy, SciPy and numba alone.

    index = das_linking.Index(texts)
    for neighbours in index.neighbours(limit=5):
        print(neighbours.positions, neighbours.scores)

The names in `__all__` are public. The modules are for DAS's own packages, and may change.
docs/method.md describes the method, and says which module holds each step.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from das_linking.evaluation.chance import chance_in_top
from das_linking.explaining.habits import Habit, Span

if TYPE_CHECKING:
    from das_linking.evaluation.near_duplicates import find_near_duplicates
    from das_linking.learning.fitting import fit_style_model
    from das_linking.learning.style_model import StyleModel
    from das_linking.ranking.index import Index, Neighbours

# These load on first use: NumPy and SciPy would treble the time that `das --help` takes.
_LAZY = {
    "Index": "das_linking.ranking.index",
    "Neighbours": "das_linking.ranking.index",
    "StyleModel": "das_linking.learning.style_model",
    "find_near_duplicates": "das_linking.evaluation.near_duplicates",
    "fit_style_model": "das_linking.learning.fitting",
}

__all__ = [
    "Habit",
    "Index",
    "Neighbours",
    "Span",
    "StyleModel",
    "chance_in_top",
    "find_near_duplicates",
    "fit_style_model",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'das_linking' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
