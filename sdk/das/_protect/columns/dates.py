"""Reads the year and the month of a date, and guesses neither."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Literal, NamedTuple

Order = Literal["day first", "month first", "unknown"]

_TIME = r"(?:,?[T ]\s*(?:at )?\d{1,2}[:.]\d\d[\d:.,]*\s?(?:[AP]M)?\s?(?:Z|[A-Z]{3,4})?\s?(?:[+-][\d:]+)?)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})[-/.年](\d\d?)(?:[-/.月](\d\d?)日?{_TIME}|月)?", re.IGNORECASE)
_YEAR_LAST = re.compile(rf"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{{4}}){_TIME}", re.IGNORECASE)
_IN_WORDS = re.compile(
    rf"(?:[a-z]+day,? |[a-z]{{3}}, )?([\w ,.-]+?\d{{4}}){_TIME}(?: \(\w+\))?", re.IGNORECASE
)
_WORD_FORMATS = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%b %Y", "%B %Y")
_YEARS = range(1000, 3000)
# From 1973 to 2100. Smaller numbers are more often something else.
_UNIX_SECONDS = (1e8, 4.1e9)
_UNITS_IN_A_SECOND = (1, 1e3, 1e6, 1e9)


class Month(NamedTuple):
    """A date without its day. `month` is None where the value does not settle it."""

    year: int
    month: int | None


def day_order(values: Iterable[object]) -> Order:
    """Tell how a column orders dates such as 01/02/2024, from those that can be read only one way."""
    found = [_YEAR_LAST.fullmatch(value.strip()) for value in values if isinstance(value, str)]
    day_first = any(int(match[1]) > 12 for match in found if match)
    month_first = any(int(match[2]) > 12 for match in found if match)
    if day_first == month_first:
        return "unknown"
    return "day first" if day_first else "month first"


def read_month(value: object, order: Order = "unknown") -> Month | None:
    """Read a typed date, a written one, a year or a Unix time. Anything else gives None."""
    if isinstance(value, date):
        return Month(value.year, value.month)
    with suppress(ValueError, OverflowError):
        if isinstance(value, int | float):
            return _from_number(value)
        if isinstance(value, str):
            return _from_text(value.strip(), order)
    return None


def _from_number(number: float) -> Month | None:
    if number in _YEARS:
        return Month(int(number), None)
    if number // 10_000 in _YEARS:
        return read_month(date.fromisoformat(str(int(number))))
    for units in _UNITS_IN_A_SECOND:
        if _UNIX_SECONDS[0] <= number / units < _UNIX_SECONDS[1]:
            return read_month(datetime.fromtimestamp(number / units, UTC))
    return None


def _from_text(text: str, order: Order) -> Month | None:
    if re.fullmatch(r"\d+(?:\.\d+)?", text):
        return _from_number(float(text))
    if match := _YEAR_FIRST.fullmatch(text):
        return read_month(date(int(match[1]), int(match[2]), int(match[3] or 1)))
    if match := _YEAR_LAST.fullmatch(text):
        first, second, year = map(int, match.groups())
        if not (1 <= min(first, second) <= 12 and max(first, second) <= 31):
            return None
        return Month(year, {"day first": second, "month first": first}.get(order))
    if len(text) < 60 and (match := _IN_WORDS.fullmatch(text)):
        words = " ".join(re.findall(r"\w+", match[1]))
        for form in _WORD_FORMATS:
            with suppress(ValueError):
                return read_month(datetime.strptime(words, form))
    return read_month(datetime.fromisoformat(text))
