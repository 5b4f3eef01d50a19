"""Refuses a column that would undo the protection. No message quotes a cell."""

from collections import Counter
from collections.abc import Collection

from das._protect.columns.column import Column, identity
from das._protect.columns.identifiers import identifier_kinds, is_quantity_or_date
from das._protect.columns.mentions import rows_that_mention
from das._protect.columns.prose import rows_with_prose
from das.errors import InvalidInput
from das.wording import count

_LEAVE_OUT = "Leave it out of --keep-field."
# Not all, since two accounts may share an address.
_MATCHED_SHARE = 0.8
# So many authors must have a value to themselves. A few easily differ in a number such as their age.
_STAND_IN_AUTHORS = 3
_STAND_IN_AUTHORS_FOR_NUMBERS = 20


def check_column(column: Column, allow: Collection[str]) -> None:
    """Raise `InvalidInput` for a column that holds prose, a label, an old id or an identifier."""
    holds = f"The column {column.name!r} cannot be kept: it holds"
    if rows := rows_with_prose(column):
        raise InvalidInput(
            f"{holds} prose in {count(rows, 'row')}, which would be released unprotected. Leave it "
            "out, or protect it too: name each text column with a --text-field of its own, and add "
            f"--text-field {column.name} in place of --keep-field."
        )
    if rows := rows_that_mention(column, column.labels):
        raise InvalidInput(f"{holds} an author's label in {count(rows, 'row')}. {_LEAVE_OUT}")
    if rows := rows_that_mention(column, [[document.id] for document in column.documents]):
        raise InvalidInput(
            f"{holds} the old ids in {count(rows, 'row')}. {_LEAVE_OUT} --key keeps the way back, "
            "privately."
        )
    if _stands_in_for_author(column):
        raise InvalidInput(
            f"{holds} one value for each author, so it links their rows as the label would. "
            f"{_LEAVE_OUT} Or coarsen it, so that several authors share each value."
        )
    if kinds := identifier_kinds(column, allow):
        raise InvalidInput(
            f"{holds} direct identifiers ({', '.join(kinds)}). {_LEAVE_OUT} Or empty those cells, or "
            f"protect it as a further --text-field. --allow {kinds[0]} keeps that kind everywhere, "
            "in the texts too."
        )


def _stands_in_for_author(column: Column) -> bool:
    """Tell whether values and authors match one to one, as a salted hash of the user id does."""
    pairs = Counter(
        (identity(value), labels)
        for value, strings, labels in zip(column.values, column.strings, column.labels, strict=True)
        if strings and labels
    )
    rows_by_value: Counter[str] = Counter()
    rows_by_author: Counter[frozenset[str]] = Counter()
    for (value, author), rows in pairs.items():
        rows_by_value[value] += rows
        rows_by_author[author] += rows
    # An author of one row is no evidence either way.
    repeated = sum(rows for rows in rows_by_author.values() if rows > 1)
    matched = [rows for (value, _), rows in pairs.items() if rows == rows_by_value[value] > 1]
    is_measure = all(is_quantity_or_date(s) for strings in column.strings for s in strings)
    enough = _STAND_IN_AUTHORS_FOR_NUMBERS if is_measure else _STAND_IN_AUTHORS
    return len(matched) >= enough and sum(matched) >= _MATCHED_SHARE * repeated
