"""Each row's own risk, for the operator. It never says whom a row matched."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from das._audit.guesses import Guess
from das._audit.truth import Truth
from das.files import private_file
from das.spreadsheets import Cell, to_csv


def write_rows(path: Path, truth: Truth, guesses: Mapping[str, Sequence[Guess]]) -> None:
    """`guesses` has, by adversary, one for every row that it could try."""
    ranks = {name: {one.position: one.rank for one in own} for name, own in guesses.items()}
    rows: list[list[Cell]] = []
    for position, original in enumerate(truth.originals):
        found = [own.get(position) for own in ranks.values()]
        risk, note = _risk(truth, position, [rank for rank in found if rank is not None])
        shown = [int(rank) if rank and math.isfinite(rank) else None for rank in found]
        rows.append([original.id, risk, *shown, note])
    # By id within one risk, since two neighbouring rows must not hint at a match.
    rows.sort(key=lambda row: (1 if row[1] is None else -float(row[1]), str(row[0])))
    header = ["id", "risk", *(f"{name}_rank" for name in ranks), "note"]
    with private_file(path) as file:
        file.write(to_csv([header, *rows]))


def _risk(truth: Truth, position: int, ranks: Sequence[float]) -> tuple[float | None, str]:
    """One over the true author's best rank. A row that could not be measured has none, not zero."""
    if position in truth.withheld:
        return 0.0, "withheld"
    if truth.known is not None and position in truth.known:
        return None, "known to the adversary"
    if truth.is_pasted(position):
        return 1.0, "has a near-duplicate by its author"
    if ranks:
        return round(1 / min(ranks), 4), ""
    if not truth.authors_of(position):
        return None, "not measured: it has no label"
    return None, "not measured: no other text by its author to link it to"
