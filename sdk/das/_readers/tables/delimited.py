"""Reads CSV and TSV."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from das._readers.files import over_limit
from das._readers.ledger import too_many_rows
from das._readers.options import ReadOptions
from das._readers.source import Tally
from das._readers.table import Table, read_to_end
from das._readers.tables.grid import (
    HEADER_SEARCH_ROWS,
    Line,
    find_header,
    header_or_guess,
    to_table,
    width,
)
from das._readers.text import Encoding, open_text, rewind
from das.errors import InvalidInput
from das.limits import MAX_CORPUS_DOCUMENTS, MAX_RECORD_BYTES

_DELIMITERS = ",;\t|"
_SAMPLE_CHARACTERS = 1_000_000
_MAX_CELLS = 100_000


@dataclass(frozen=True)
class _Dialect:
    delimiter: str
    quoted: bool = True
    space_after_delimiter: bool = False


def read_delimited(path: Path, options: ReadOptions, tally: Tally) -> Iterator[Table]:
    # The module's own limit is 131,072 characters a cell, and it can only be set for the process.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))
    with open_text(path, Encoding(options.encoding, tally.encodings)) as file:
        dialect = _choose_dialect(path, file, options)
        lines = _lines(path, file, dialect)
        opening = list(islice(lines, HEADER_SEARCH_ROWS))
        if opening:
            header = header_or_guess(opening, options)
            table = to_table(str(path), "line", chain(opening, lines), header, tally.skipped)
            yield replace(table, cell_types="strings")
        else:
            yield Table(str(path), [], [])


def _choose_dialect(path: Path, file: TextIO, options: ReadOptions) -> _Dialect:
    """Choose the dialect from the whole file, since even the last row may rule one out."""
    sample = _first_line(path, file) + file.read(_SAMPLE_CHARACTERS)
    dialects = _dialects(sample[:_SAMPLE_CHARACTERS], options)
    try:
        dialect = _fit(path, file, options, dialects[0])
    except InvalidInput as error:
        return _first_that_fits(path, file, options, dialects[1:], error)
    if not dialects[-1].quoted:
        _refuse_swallowed_rows(path, _lines(path, file, dialect), options)
    return dialect


def _dialects(sample: str, options: ReadOptions) -> list[_Dialect]:
    """Return the dialects that give the widest header. The cells cannot tell: prose is full of commas."""
    ranked = []
    for delimiter in _DELIMITERS:
        reader = csv.reader(io.StringIO(sample), delimiter=delimiter, skipinitialspace=True)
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


def _refuse_swallowed_rows(path: Path, lines: Iterator[Line], options: ReadOptions) -> None:
    """Refuse a TSV file in which two stray quotation marks would join the rows between them."""
    opening = list(islice(lines, HEADER_SEARCH_ROWS))
    if not opening:
        return
    header = header_or_guess(opening, options)
    tabs = len(opening[header][1]) - 1
    for number, cells in chain(opening[header + 1 :], lines):
        parts = "\t".join(map(str, cells)).split("\n")
        if len(parts) > 1 and all(part.count("\t") == tabs for part in parts):
            raise InvalidInput(
                f"{path}, line {number}: a quotation mark may or may not join {len(parts)} rows "
                "into one. Save the file as CSV."
            )


def _first_that_fits(
    path: Path, file: TextIO, options: ReadOptions, dialects: list[_Dialect], error: InvalidInput
) -> _Dialect:
    for dialect in dialects:
        try:
            return _fit(path, file, options, dialect)
        except InvalidInput:
            continue
    raise error


def _fit(path: Path, file: TextIO, options: ReadOptions, dialect: _Dialect) -> _Dialect:
    """Check every row against the dialect, and return it adjusted to the header's spacing."""
    lines = _lines(path, file, dialect)
    opening = list(islice(lines, HEADER_SEARCH_ROWS))
    if not opening:
        return dialect
    header = header_or_guess(opening, options)
    names = [str(name) for name in opening[header][1]]
    spaced = len(names) > 1 and all(name.startswith(" ") for name in names[1:])
    if spaced and not dialect.space_after_delimiter:
        read_to_end(lines)
        return _fit(path, file, options, replace(dialect, space_after_delimiter=True))
    if find_header(opening, options) is None:
        read_to_end(lines)
        return dialect
    named = max(index for index, name in enumerate(names, start=1) if name.strip())
    for number, cells in chain(opening[header + 1 :], lines):
        if len(cells) < named or width(cells[len(names) :]):
            # A stray quotation mark also upsets the count of cells, so it is named first.
            read_to_end(lines)
            noun = "cells" if len(cells) > 1 else "cell"
            raise InvalidInput(
                f"{path}, line {number}: {len(cells)} {noun} under a header of {len(names)}. Put a text "
                f"that holds {dialect.delimiter!r} or a line break in double quotes."
            )
    return dialect


def _first_line(path: Path, file: TextIO) -> str:
    """Start the file anew. A line such as `sep=;`, which is meant for Excel, reads as empty."""
    rewind(file)
    return re.sub(r"\Asep=.\n", "\n", _next_line(path, file))


def _next_line(path: Path, file: TextIO) -> str:
    line = file.readline(MAX_RECORD_BYTES + 1)
    if len(line) > MAX_RECORD_BYTES:
        raise over_limit(str(path), MAX_RECORD_BYTES, "a row")
    return line


def _lines(path: Path, file: TextIO, dialect: _Dialect) -> Iterator[Line]:
    reader = csv.reader(
        chain([_first_line(path, file)], iter(lambda: _next_line(path, file), "")),
        strict=True,
        delimiter=dialect.delimiter,
        quoting=csv.QUOTE_MINIMAL if dialect.quoted else csv.QUOTE_NONE,
        skipinitialspace=dialect.space_after_delimiter,
    )
    number = 1
    try:
        for earlier, cells in enumerate(reader):
            if len(cells) > _MAX_CELLS:
                raise InvalidInput(
                    f"{path}, line {number}: over the limit of {_MAX_CELLS:,} cells for a row."
                )
            if earlier > MAX_CORPUS_DOCUMENTS + HEADER_SEARCH_ROWS:
                raise too_many_rows(f"{path}, line {number}")
            if width(cells):
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise over_limit(f"{path}, line {number}", MAX_RECORD_BYTES, "a row") from None
        raise InvalidInput(
            f'{path}, line {number}: a quoted cell does not end properly. Inside one, write " as "".'
        ) from None
