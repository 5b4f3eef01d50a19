"""Volunteers' answers, and the running totals that are all that is kept of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from das.errors import InvalidInput
from das.wording import count
from das_linking import chance_in_top

BAND = 5
CUTOFFS = (5, 10, 15, 20)

#: The names of an answer's counts: all of the volunteer's texts, and then those in each band.
COUNTS = ("texts", *(f"to{cutoff}" for cutoff in CUTOFFS))

Sums = Mapping[str, float]


class ImpossibleCount(InvalidInput):
    """No ranking could give an answer. `name` says which of its `COUNTS` to look at."""

    def __init__(self, name: str, message: str) -> None:
        super().__init__(message)
        self.name = name


@dataclass(frozen=True)
class Answer:
    """What a volunteer reports after reading their matches."""

    #: The volunteer's texts in the corpus, the target included.
    texts: int
    #: How many of them are in ranks 1 to 5, 6 to 10, and so on.
    found: Sequence[int]


def to_sums(answer: Answer, documents: int, shown: int) -> Sums:
    """What an answer adds to the totals. `shown` is how many matches the volunteer saw."""
    if not 1 <= answer.texts <= documents:
        raise ImpossibleCount(
            "texts",
            f"The number of your texts must be from 1 to {documents:,}, with this one included.",
        )
    for name, cutoff, found in zip(COUNTS[1:], CUTOFFS, answer.found, strict=True):
        room = min(max(shown - (cutoff - BAND), 0), BAND)
        if not 0 <= found <= room:
            raise ImpossibleCount(
                name,
                f"Ranks {cutoff - BAND + 1} to {cutoff} can hold from 0 to {room} of your texts.",
            )
    other_texts = answer.texts - 1
    candidates = documents - 1
    if not 0 <= other_texts - sum(answer.found) <= candidates - shown:
        raise ImpossibleCount(
            "texts",
            f"With {count(answer.texts, 'text')} in all, you have {other_texts:,} besides this one. "
            f"That does not fit the {sum(answer.found)} that you found.",
        )
    if not other_texts:
        return {"only_text": 1}
    sums = {"searches": 1.0}
    for cutoff, found in zip(CUTOFFS, accumulate(answer.found), strict=True):
        sums[f"hits_{cutoff}"] = min(found, 1)
        sums[f"chance_{cutoff}"] = chance_in_top(
            cutoff, candidates=candidates, same_author=other_texts
        )
    return sums


@dataclass(frozen=True, kw_only=True)
class Totals:
    """The study's result so far: Rank@k over all counted answers, beside chance."""

    searches: int
    #: Answers from volunteers with no other text, for whom there was nothing to find.
    only_text: int
    rank_at: Mapping[int, float]
    chance_at: Mapping[int, float]

    @classmethod
    def of(cls, sums: Sums) -> "Totals":
        searches = int(sums.get("searches", 0))
        cutoffs = CUTOFFS if searches else ()
        return cls(
            searches=searches,
            only_text=int(sums.get("only_text", 0)),
            rank_at={k: sums[f"hits_{k}"] / searches for k in cutoffs},
            chance_at={k: sums[f"chance_{k}"] / searches for k in cutoffs},
        )

    @property
    def rows(self) -> list[list[str]]:
        both = (("Volunteers", self.rank_at), ("Chance", self.chance_at))
        return [
            [name, *(f"{share:.1%}" for share in (*at.values(), 1 - at[CUTOFFS[-1]]))]
            for name, at in both
            if at
        ]


COLUMNS = ("", *(f"Rank@{k}" for k in CUTOFFS), "Miss")
