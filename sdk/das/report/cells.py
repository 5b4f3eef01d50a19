"""The parts of a report, as data that the page, the notebook and the terminal each lay out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from das._measure.shares import MIN_AUTHORS, Interval, Share
from das.wording import percent, points

TOO_FEW = "Too few to tell"
BEFORE = "Before the defence"
AFTER = "After the defence"


@dataclass(frozen=True)
class Figure:
    """A number, and any interval with the number of authors that it rests on."""

    value: float
    #: A "gain" is a difference of shares. A "ratio" has three decimals, and a "rank" one.
    kind: Literal["share", "gain", "count", "ratio", "ratio gain", "rank"] = "share"
    interval: Interval | None = None
    authors: int = 0

    @classmethod
    def of(cls, share: Share, kind: Literal["share", "gain"] = "share") -> "Figure":
        return cls(share.value, kind, share.interval, share.authors)

    @property
    def text(self) -> str:
        return self._format(self.value)

    @property
    def too_few(self) -> bool:
        """Its interval would span most of what is possible, or rest on a handful of people."""
        if self.interval is None:
            return False
        return self.authors < MIN_AUTHORS or self.interval[1] - self.interval[0] > 1

    @property
    def interval_text(self) -> str:
        if self.interval is None:
            return ""
        if self.too_few:
            return TOO_FEW
        return " to ".join(self._format(end).removesuffix("%") for end in self.interval)

    @property
    def in_words(self) -> str:
        """For a sentence."""
        value = f"{self.text} points" if self.kind == "gain" else self.text
        if self.interval is None:
            return value
        if self.too_few:
            return f"{value} ({TOO_FEW.lower()})"
        return f"{value} ({' to '.join(map(self._format, self.interval))})"

    def _format(self, value: float) -> str:
        if self.kind in ("share", "gain"):
            return percent(value) if self.kind == "share" else points(value)
        layouts = {"count": ",.0f", "ratio": ".3f", "ratio gain": "+.3f", "rank": ".1f"}
        return format(value, layouts[self.kind])


@dataclass(frozen=True)
class Table:
    """Each row has a name, and then a figure or None for each further column."""

    title: str
    note: str
    columns: Sequence[str]
    rows: Sequence[tuple[str, Sequence[Figure | None]]]
    #: In an audit with a defence: whether the figures are from before it, or after.
    when: str = ""


@dataclass(frozen=True)
class Chart:
    """A drawing as SVG."""

    title: str
    svg: str
    note: str = ""
    #: As in a table.
    when: str = ""


@dataclass(frozen=True, kw_only=True)
class Summary:
    """A report's first screen."""

    #: It gives the headline its colour.
    tone: Literal["alarm", "caution", "unknown", "calm"]
    headline: str
    #: The answer, with the worst figure.
    opening: str
    more: Sequence[str] = ()
    #: Empty unless the figures come from a sample.
    sample: str = ""
    #: None where there are too few texts to tell.
    table: Table | None
    caution: str
    warnings: Sequence[str]
    #: The counts and the columns that were read.
    read: str
