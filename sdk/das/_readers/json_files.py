"""JSON Lines."""

import json
from collections.abc import Sequence
from pathlib import Path

from das._readers.options import ReadOptions
from das._readers.table import Row, Table
from das._readers.text import read_text
from das.errors import InvalidInput


def read_json_lines(path: Path, options: ReadOptions) -> Table:
    # Not splitlines, which also splits at U+2028 inside a string.
    lines = read_text(path, options.encoding).split("\n")
    rows = [
        _row(f"{path}, line {number}", _parse(path, line, number))
        for number, line in enumerate(lines, start=1)
        if line.strip()
    ]
    return _table(path, rows)


def _parse(path: Path, text: str, first_line: int) -> object:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        where = f"{path}, line {first_line + error.lineno - 1}, column {error.colno}"
        raise InvalidInput(f"{where}: not valid JSON ({error.msg}).") from None
    except (RecursionError, ValueError):
        raise InvalidInput(
            f"{path}, line {first_line}: JSON too deep, or a number too long."
        ) from None


def _row(where: str, value: object) -> Row:
    if not isinstance(value, dict):
        raise InvalidInput(f'{where}: expected an object, such as {{"id": "d1", "text": "..."}}.')
    return Row(where, value)


def _table(path: Path, rows: Sequence[Row]) -> Table:
    return Table(str(path), list(dict.fromkeys(key for row in rows for key in row.cells)), rows)
