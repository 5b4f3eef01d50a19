"""Finds the direct identifiers in a column. The column's name says much about what its cells are."""

import re
import time
from collections.abc import Collection

from das._identifiers import find_identifiers
from das._protect.columns.column import Column
from das._protect.columns.dates import read_month

_QUANTITY = re.compile(r"[+-]?(?:\d{1,6}|\d*[.,]\d+(?:e[+-]?\d+)?)")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+")

# In a column with one of these names, Jordan is a country and B00005ML71 is a product.
_PLACES = ("city", "town", "county", "state", "province", "region", "country", "campus")
_THINGS = (
    "product",
    "item",
    "asin",
    "sku",
    "isbn",
    "brand",
    "model",
    "course",
    "version",
    "colour",
    "color",
)
_FILLER_WORDS = {"id", "name", "code", "number", "no", "home", "app"}
_MISTAKEN_KINDS = ("name", "signature", "number")
# Digits under these names are never a quantity or a date.
_PERSONAL_NUMBERS = {
    "phone",
    "telephone",
    "tel",
    "mobile",
    "fax",
    "ssn",
    "passport",
    "badge",
    "iban",
}
_HOLDERS = {"staff", "employee", "student", "customer", "member", "patient", "order", "account"}
_NUMBER_WORDS = {"id", "number", "no", "nr"}


def identifier_kinds(column: Column, allow: Collection[str]) -> list[str]:
    """List the kinds of direct identifier that any cell holds, but for those in `allow`."""
    words = [word.lower() for word in _WORD.findall(column.name)]
    cells = {string for strings in column.strings for string in strings}
    subject = set(words) - _FILLER_WORDS
    if subject and subject <= {*_PLACES, *_THINGS}:
        allow = [*allow, *_MISTAKEN_KINDS]
        cells = {cell for cell in cells if not re.fullmatch(r"[\d.]+", cell)}
    if not _names_personal_numbers(set(words)):
        cells = {cell for cell in cells if not is_quantity_or_date(cell)}
    # The name goes first as a cue: digits after "phone" are a telephone number.
    cue = " ".join(words) + ": "
    found = find_identifiers([cue + cell for cell in sorted(cells)], allow=allow) if cells else []
    return sorted({one.kind for own in found for one in own if one.span.end > len(cue)})


def is_quantity_or_date(string: str) -> bool:
    if _QUANTITY.fullmatch(string):
        return True
    month = read_month(string)
    # Ten digits that would be a Unix time in a later year are more likely a telephone number.
    return month is not None and not (string.isdigit() and month.year > time.gmtime().tm_year)


def _names_personal_numbers(words: set[str]) -> bool:
    return bool(words & _PERSONAL_NUMBERS or (words & _HOLDERS and words & _NUMBER_WORDS))
