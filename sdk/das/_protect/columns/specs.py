"""Reads what --keep-field is given: NAME, NAME:year, NAME:month or NAME:STEP."""

import re
from collections.abc import Collection
from dataclasses import dataclass

_COARSENED = re.compile(r"(.+):\s*(year|month|-?[0-9]*\.?[0-9]+)", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Spec:
    """A column to keep, and how coarsely."""

    name: str
    #: It is "year", "month", a step such as "10", or empty for the values as they are.
    grain: str = ""

    def __str__(self) -> str:
        needs_colon = self.grain or _COARSENED.fullmatch(self.name)
        return f"{self.name}:{self.grain}" if needs_colon else self.name


def parse_spec(spec: str, columns: Collection[str] = ()) -> Spec:
    """Split a spec into its name and its grain. One of `columns` is a name, whatever it ends in.

    Any other colon is part of the name, as in `dc:date`. A name that itself ends like a grain takes a
    closing colon: `Q1:2:` keeps the column `Q1:2`.
    """
    if spec in columns:
        return Spec(spec)
    if spec.endswith(":") and _COARSENED.fullmatch(spec[:-1]):
        return Spec(spec[:-1])
    match = _COARSENED.fullmatch(spec)
    return Spec(match[1], match[2].lower()) if match else Spec(spec)


def column_name(spec: str, columns: Collection[str] = ()) -> str:
    """Give the column that a spec needs read. `columns` are the table's, where they are known."""
    return parse_spec(spec, columns).name
