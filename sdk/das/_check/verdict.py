"""Decides what a check can say. docs/checking.md gives the rules."""

from collections.abc import Callable, Sequence

from das._check.outcome import CANNOT_TELL, LINKED, NOT_LINKED, Passage
from das._identifiers import CONTACT_KINDS, Identifier
from das._measure.attacks import LINKED_WITHIN
from das.notices import BACKGROUND_KIND
from das.wording import count, percent
from das_linking.evaluation.mismatch import FEWEST_TEXTS, MISMATCHED

#: With a higher chance, a background is too small to hide in.
HIGH_CHANCE = 0.25
# Below this chance a background is large, its rank can be trusted, and a sample could not test it.
_TESTED_CHANCE = 0.02
# These may well be another person's, or a thing's.
_DOUBTFUL_KINDS = ("handle", "number", "ip", "address", "url")
_SEVERITY = (NOT_LINKED, CANNOT_TELL, LINKED)

#: A verdict, and its reason as a sentence.
Decision = tuple[str, str]


def worst(*decisions: Decision | None) -> Decision:
    """Choose the decision that is worst for the writer. Of equals, the first counts."""
    return max(filter(None, decisions), key=lambda decision: _SEVERITY.index(decision[0]))


def by_identifiers(identifiers: Sequence[Identifier]) -> Decision | None:
    """Decide from the draft's contact details and self-citations, if it has any."""
    kinds = sorted(
        {one.kind for one in identifiers}.intersection(
            [*CONTACT_KINDS, *_DOUBTFUL_KINDS, "citation"]
        )
    )
    if not kinds:
        return None
    if set(kinds).issubset(_DOUBTFUL_KINDS):
        return (
            CANNOT_TELL,
            f"It holds details that lead to you if they are yours: {', '.join(kinds)}.",
        )
    return LINKED, f"It holds details that lead straight to their owner: {', '.join(kinds)}."


def by_passages(passages: Sequence[Passage]) -> Decision | None:
    """Decide from the passages that the draft shares with earlier texts, if it has any."""
    if not passages:
        return None
    texts = count(len({passage.id for passage in passages}), "earlier text")
    return LINKED, f"It repeats {texts} of yours word for word, which any search would find."


def decide(
    *,
    passages: Sequence[Passage],
    rank: int | None,
    others: int,
    chance: float,
    mismatch: float | None,
    strangers_as_near: Callable[[], float] | None,
) -> Decision:
    """Decide from the ranking and the shared passages. `others` counts the background's texts."""
    if pasted := by_passages(passages):
        return pasted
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
