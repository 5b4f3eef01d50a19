"""A release as every writer takes it, and its values in the forms that several formats share."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, time
from decimal import Decimal


@dataclass(frozen=True)
class ReleaseTable:
    """The names of a release's columns, and its rows with a value for each of them."""

    columns: Sequence[str]
    rows: Sequence[Sequence[object]] = field(repr=False)

    @classmethod
    def from_records(
        cls, records: Sequence[Mapping[str, object]], text_columns: Sequence[str]
    ) -> "ReleaseTable":
        names = ["id", *text_columns, *(name for record in records for name in record)]
        columns = list(dict.fromkeys(names))
        return cls(columns, [[record.get(name) for name in columns] for record in records])


def as_json(value: object) -> object:
    """Give a value in JSON's types. A date is in ISO form, and NaN and infinity are null."""
    if isinstance(value, Decimal):
        # A string keeps the digits that a float would round.
        return float(value) if Decimal(str(float(value))) == value else str(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {str(name): as_json(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if isinstance(value, date | time):
        return value.isoformat()
    return value if value is None or isinstance(value, str | int) else str(value)


def as_text(value: object) -> str | None:
    """Give a value as a string: itself where it is one, and otherwise as JSON writes it."""
    plain = as_json(value)
    if plain is None or isinstance(plain, str):
        return plain
    return json.dumps(plain, ensure_ascii=False)
