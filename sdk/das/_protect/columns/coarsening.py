"""Makes a column's values coarser: a date becomes its year or month, and a number its band."""

import math
import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from das._protect.columns.dates import Month, day_order, read_month
from das._protect.columns.specs import Spec
from das.errors import InvalidInput
from das.wording import count

_NUMBER = re.compile(r"[+-]?[0-9]*[.,]?[0-9]+(?:[eE][+-]?[0-9]{1,2})?")
# A comma before three digits may part thousands, or start the decimals.
_AMBIGUOUS_NUMBER = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")
_NO_VALUE = ("", "na", "n/a", "nan", "null", "none", "-")
_MOST_BANDS = 100


def coarsen(values: Sequence[object], spec: Spec) -> list[object]:
    """Give a column's values at the spec's grain. Empty cells stay empty."""
    if not spec.grain:
        return list(values)
    filled = [value for value in values if not _is_missing(value)]
    coarse = iter(_dates(filled, spec) if spec.grain.isalpha() else _bands(filled, spec))
    return [None if _is_missing(value) else next(coarse) for value in values]


def coarser_specs(values: Sequence[object], spec: Spec) -> list[Spec]:
    """List the specs that are coarser than this one and that the values allow, the finest first."""
    filled = [value for value in values if not _is_missing(value)]
    if not filled or spec.grain == "year":
        return []
    if spec.grain == "month":
        return [Spec(spec.name, "year")]
    if not spec.grain:
        months = _months(filled)
        if all(month and month.month for month in months):
            return [Spec(spec.name, "month"), Spec(spec.name, "year")]
        if all(months) and any(_number(value) is None for value in filled):
            return [Spec(spec.name, "year")]
    numbers = [number for value in filled if (number := _number(value)) is not None]
    if len(numbers) < len(filled):
        return []
    whole = all(number.denominator == 1 for number in numbers)
    finest = Fraction(spec.grain or int(whole))
    steps = _round_steps(max(numbers) - min(numbers))
    return [Spec(spec.name, f"{step:f}") for step in steps if step > finest]


def _dates(values: Sequence[object], spec: Spec) -> list[object]:
    months = [month for month in _months(values) if month]
    if len(months) < len(values):
        raise InvalidInput(
            f"--keep-field {spec}: the column {spec.name!r} holds something other than a date in "
            f"{count(len(values) - len(months), 'row')}. Write dates as YYYY-MM-DD, or leave it out."
        )
    if spec.grain == "year":
        return [month.year for month in months]
    if unsettled := sum(month.month is None for month in months):
        raise InvalidInput(
            f"--keep-field {spec}: the column {spec.name!r} does not settle the month in "
            f"{count(unsettled, 'row')}: it has none, or day and month could be read either way. "
            f"Write dates as YYYY-MM-DD, or use --keep-field {spec.name}:year."
        )
    return [f"{month.year:04}-{month.month:02}" for month in months]


def _months(values: Sequence[object]) -> list[Month | None]:
    order = day_order(values)
    return [read_month(value, order) for value in values]


def _bands(values: Sequence[object], spec: Spec) -> list[object]:
    """Round each number down to a multiple of the step. Fractions keep 0.3 from falling to 0.2."""
    step = Fraction(spec.grain)
    if step <= 0:
        raise InvalidInput(f"--keep-field {spec}: the step must be above 0, as in {spec.name}:10.")
    numbers = [number for value in values if (number := _number(value)) is not None]
    if len(numbers) < len(values):
        raise InvalidInput(
            f"--keep-field {spec}: the column {spec.name!r} holds something other than a plain "
            f"number in {count(len(values) - len(numbers), 'row')}. Write numbers without units or "
            f"thousands separators. For dates, use {spec.name}:year or {spec.name}:month."
        )
    kind = int if step.denominator == 1 else float
    bands = {number: kind(number // step * step) for number in set(numbers)}
    return [bands[number] for number in numbers]


def _number(value: object) -> Fraction | None:
    return _parse_number(str(value))


@lru_cache(maxsize=4096)
def _parse_number(cell: str) -> Fraction | None:
    text = unicodedata.normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-").strip()
    if not _NUMBER.fullmatch(text) or _AMBIGUOUS_NUMBER.fullmatch(text) or len(text) > 100:
        return None
    return Fraction(text.replace(",", "."))


def _round_steps(span: Fraction) -> list[Decimal]:
    """List the steps such as 1, 2, 5 and 10 that cut a range into between one and a hundred bands."""
    if not span:
        return []
    power = math.floor(math.log10(span))
    steps = [Decimal(digit).scaleb(p) for p in range(power - 2, power + 1) for digit in (1, 2, 5)]
    return [step for step in steps if span / _MOST_BANDS <= Fraction(step) <= span]


def _is_missing(value: object) -> bool:
    return value is None or (
        isinstance(value, str | float) and str(value).strip().lower() in _NO_VALUE
    )
