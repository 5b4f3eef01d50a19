"""CSV and TSV."""

import csv
import io
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from das._readers.grid import (
    HEADER_SEARCH_ROWS,
    Line,
    find_header,
    header_or_guess,
    to_table,
    width,
)
from das._readers.options import ReadOptions
from das._readers.table import Table
from das._readers.text import read_text
from das.errors import InvalidInput

_DELIMITERS = ",;\t|"


@dataclass(frozen=True)
class _Dialect:
    delimiter: str
    quoted: bool = True
    space_after_delimiter: bool = False


def read_delimited(path: Path, options: ReadOptions, skipped: Counter[str]) -> Table:
    # The module's own limit is 131,072 characters a cell, and it can only be set for the process.
    csv.field_size_limit(sys.maxsize)
    text = re.sub(r"\Asep=.\n", "\n", read_text(path, options.encoding))
    dialects = _dialects(text, options)
    try:
        lines, header = _parse(path, text, options, dialects[0])
    except InvalidInput as error:
        lines, header = _first_that_fits(path, text, options, dialects[1:], error)
    else:
        if not dialects[-1].quoted:
            _refuse_swallowed_rows(path, lines, header)
    if not lines:
        return Table(str(path), [], [])
    return to_table(str(path), "line", lines, header, skipped)


def _dialects(text: str, options: ReadOptions) -> list[_Dialect]:
    """The dialects that give the widest header. The cells cannot tell: prose is full of commas."""
    ranked = []
    for delimiter in _DELIMITERS:
        reader = csv.reader(
            io.StringIO(text[:1_000_000]), delimiter=delimiter, skipinitialspace=True
        )
        opening: list[Line] = [
            (0, cells) for cells in islice(filter(width, reader), HEADER_SEARCH_ROWS)
        ]
        header = find_header(opening, options)
        columns = width(opening[header or 0][1]) if opening else 0
        ranked.append(((header is not None, columns), delimiter))
    best = [delimiter for rank, delimiter in ranked if rank == max(ranked)[0]]
    dialects = [_Dialect(delimiter) for delimiter in best]
    if best == ["\t"]:
        # Many programs write TSV without quoting, so a text may just begin with a quotation mark.
        dialects.append(_Dialect("\t", quoted=False))
    return dialects


def _refuse_swallowed_rows(path: Path, lines: list[Line], header: int) -> None:
    """In a TSV file without quoting, two stray quotation marks would join the rows between them."""
    tabs = len(lines[header][1]) - 1
    for number, cells in lines[header + 1 :]:
        parts = "\t".join(map(str, cells)).split("\n")
        if len(parts) > 1 and all(part.count("\t") == tabs for part in parts):
            raise InvalidInput(
                f"{path}, line {number}: a quotation mark may or may not join {len(parts)} rows "
                "into one. Save the file as CSV."
            )


def _first_that_fits(
    path: Path, text: str, options: ReadOptions, dialects: list[_Dialect], error: InvalidInput
) -> tuple[list[Line], int]:
    for dialect in dialects:
        try:
            return _parse(path, text, options, dialect)
        except InvalidInput:
            continue
    raise error


def _parse(
    path: Path, text: str, options: ReadOptions, dialect: _Dialect
) -> tuple[list[Line], int]:
    lines = list(_lines(path, text, dialect))
    if not lines:
        return [], 0
    header = header_or_guess(lines, options)
    names = [str(name) for name in lines[header][1]]
    if len(names) > 1 and all(name.startswith(" ") for name in names[1:]):
        return _parse(path, text, options, replace(dialect, space_after_delimiter=True))
    if find_header(lines, options) is not None:
        named = max(index for index, name in enumerate(names, start=1) if name.strip())
        for number, cells in lines[header + 1 :]:
            if len(cells) < named or width(cells[len(names) :]):
                noun = "cells" if len(cells) > 1 else "cell"
                raise InvalidInput(
                    f"{path}, line {number}: {len(cells)} {noun} under a header of {len(names)}. Put a text "
                    f"that holds {dialect.delimiter!r} or a line break in double quotes."
                )
    return lines, header


def _lines(path: Path, text: str, dialect: _Dialect) -> Iterator[Line]:
    reader = csv.reader(
        io.StringIO(text),
        strict=True,
        delimiter=dialect.delimiter,
        quoting=csv.QUOTE_MINIMAL if dialect.quoted else csv.QUOTE_NONE,
        skipinitialspace=dialect.space_after_delimiter,
    )
    number = 1
    try:
        for cells in reader:
            if width(cells):
                yield number, cells
            number = reader.line_num + 1
    except csv.Error:
        raise InvalidInput(
            f'{path}, line {number}: a quoted cell does not end properly. Inside one, write " as "".'
        ) from None
