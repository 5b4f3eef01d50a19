"""Decides what a check can say. docs/checking.md gives the rules."""

from collections.abc import Callable, Sequence

from das._audit.outcome import LINKED_WITHIN
from das._check.outcome import CANNOT_TELL, LINKED, NOT_LINKED, Passage
from das.notices import BACKGROUND_KIND
from das.wording import count, percent
from das_linking.mismatch import FEWEST_TEXTS, MISMATCHED

#: With a higher chance, a background is too small to hide in.
HIGH_CHANCE = 0.25
# Below this chance a background is large, its rank can be trusted, and a sample could not test it.
_TESTED_CHANCE = 0.02


def decide(
    *,
    passages: Sequence[Passage],
    rank: int | None,
    others: int,
    chance: float,
    mismatch: float | None,
    strangers_as_near: Callable[[], float] | None,
) -> tuple[str, str]:
    """The verdict and its reason. `others` counts the background's texts."""
    if passages:
        texts = count(len({passage.id for passage in passages}), "earlier text")
        return LINKED, f"It repeats {texts} of yours word for word, which any search would find."
    if others < FEWEST_TEXTS:
        return (
            CANNOT_TELL,
            f"With {count(others, 'distinct text')}, the background is too small. {BACKGROUND_KIND}",
        )
    if mismatch is not None and mismatch > MISMATCHED:
        return CANNOT_TELL, (
            "Your texts seem to be of another kind than the background's, or on a subject that it "
            f"lacks. There, anyone's texts of your kind would find each other. {BACKGROUND_KIND}"
        )
    if rank is None or rank > LINKED_WITHIN:
        return NOT_LINKED, f"None of your texts is among its {LINKED_WITHIN} nearest."
    if strangers_as_near and chance >= _TESTED_CHANCE:
        share = strangers_as_near()
        if share > min(chance, HIGH_CHANCE):
            return CANNOT_TELL, (
                f"A text of yours is among its {LINKED_WITHIN} nearest, but {percent(share)} of the "
                "other people's texts come as near to yours. A larger background would tell more."
            )
    return LINKED, f"A text of yours is among its {LINKED_WITHIN} nearest."
