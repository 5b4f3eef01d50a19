"""What an explanation consists of. Each class mirrors a message in proto/das/v1."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Span:
    """The characters `text[start:end]`."""

    start: int
    end: int


@dataclass(frozen=True)
class Habit:
    """A way of writing that a target and a candidate share."""

    kind: str
    in_target: str
    in_candidate: str
    weight: float
    spans: Sequence[Span] = ()
    #: Plain words for a well-known pattern, such as "two spaces after a sentence".
    description: str = ""
