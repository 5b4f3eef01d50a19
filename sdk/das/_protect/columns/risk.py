"""Measures what kept columns give away together. A group is the rows with the same values."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from das.wording import percent

#: A group of fewer authors is small. Five is a usual threshold for the cells of published tables.
MIN_AUTHORS = 5
#: The share of the rows that may lie in small groups. Nearly every real column has some rare values.
SMALL_GROUP_LIMIT = 0.05
#: How far `linked` may lie above its chance.
LINK_LIMIT = 0.10


@dataclass(frozen=True, kw_only=True)
class ColumnRisk:
    """What the kept columns tell someone who knows their values. Aggregates only."""

    #: The columns, each as --keep-field names it.
    kept: Sequence[str] = ()
    rows: int = 0
    #: The share of the rows whose combination of values no other row has.
    singled_out: float = 0.0
    #: The share of the rows whose combination fewer than `min_authors` authors have.
    in_small_groups: float = 0.0
    #: How often another row of a row's group, taken at random, is by the same author, and how often
    #: any other row is. Both are means over the rows whose author has another.
    linked: float = 0.0
    linked_chance: float = 0.0
    min_authors: int = MIN_AUTHORS
    #: The most that `in_small_groups` may be, and the most that `linked` may lie above its chance.
    limit: float = SMALL_GROUP_LIMIT
    link_limit: float = LINK_LIMIT
    passes: bool = True
    #: Where it fails, the specs of a set that was measured and passes. Empty means: keep none.
    proposal: Sequence[str] = ()

    @property
    def sentence(self) -> str:
        """The finding with its figures, in words."""
        if not self.kept:
            return "No column is kept beside the text."
        subject = "column ({}) singles" if len(self.kept) == 1 else "columns ({}) single"
        finding = (
            f"The kept {subject.format(', '.join(self.kept))} out {percent(self.singled_out)} of "
            f"the rows, and {percent(self.in_small_groups)} have values that fewer than "
            f"{self.min_authors} authors share (limit: {percent(self.limit)})."
        )
        if self.linked - self.linked_chance <= self.link_limit:
            return finding
        return (
            f"{finding} A row with the same values is by the same author {percent(self.linked)} of "
            f"the time (chance: {percent(self.linked_chance)}; limit: {percent(self.link_limit)} more)."
        )


def measure_groups(
    kept: Sequence[str], groups: Sequence[Hashable], authors: Sequence[Hashable]
) -> ColumnRisk:
    """Measure rows by their combination of values, and their author."""
    rows = len(groups)
    sizes = Counter(groups)
    rows_by_author = Counter(authors)
    pairs = Counter(zip(groups, authors, strict=True))
    authors_by_group = Counter(group for group, _ in pairs)

    singled_out = small = 0.0
    # Values that all rows share tell nothing, however few the rows.
    if len(sizes) > 1:
        singled_out = sum(size == 1 for size in sizes.values()) / rows
        small = sum(n for group, n in sizes.items() if authors_by_group[group] < MIN_AUTHORS) / rows

    linked = chance = 0.0
    if linkable := sum(n for n in rows_by_author.values() if n > 1):
        links = (n * (n - 1) / (sizes[group] - 1) for (group, _), n in pairs.items() if n > 1)
        linked = sum(links) / linkable
        chance = sum(n * (n - 1) for n in rows_by_author.values()) / (rows - 1) / linkable
    return ColumnRisk(
        kept=tuple(kept),
        rows=rows,
        singled_out=singled_out,
        in_small_groups=small,
        linked=linked,
        linked_chance=chance,
        passes=small <= SMALL_GROUP_LIMIT and linked - chance <= LINK_LIMIT,
    )
