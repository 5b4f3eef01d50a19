"""Takes JSON values from a file one at a time."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from das._readers.files import over_limit
from das._readers.table import read_to_end
from das._readers.text import rewind
from das.errors import InvalidInput
from das.limits import MAX_RECORD_BYTES

_BLOCK_CHARACTERS = 1 << 18
# This near the end of a block, a number, an escape or a word such as -Infinity may be cut in two.
_MARGIN = 16
# JSON allows these four characters between values, and no other white space.
_NOT_WHITESPACE = re.compile(r"[^ \t\n\r]")


class _RepeatedKey(Exception):
    pass


_FAULTS = (_RepeatedKey, RecursionError, ValueError)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise _RepeatedKey(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return fields


# Not strict, so that a tab typed inside a string is a tab.
_DECODER = json.JSONDecoder(object_pairs_hook=_object, strict=False)


class JsonCursor:
    """A position in a JSON file, at first its start. It holds little more than one value's text."""

    def __init__(self, path: Path, file: TextIO) -> None:
        rewind(file)
        self.line = 1
        self._path = path
        self._file = file
        self._text = ""
        self._position = 0

    def peek(self) -> str:
        """Move to the next character that is not white space. At the end of the file it is empty."""
        while not (found := _NOT_WHITESPACE.search(self._text, self._position)):
            self._move_to(len(self._text))
            if not self._read_more():
                return ""
        self._move_to(found.start())
        return found.group()

    def values(self) -> Iterator[tuple[int, object]]:
        """Return the values up to the end of the file, each with the line that it starts on."""
        while opening := self.peek():
            line = self.line
            try:
                value = self._value()
            except _FAULTS as error:
                raise self._named(error, line, opening) from None
            yield line, value

    def items(self) -> Iterator[object]:
        """Return the items of the array that comes next."""
        opening = self.peek()
        with self._naming_faults(self.line, opening):
            yield from self._items()

    def outline(self) -> Iterator[tuple[str, object]]:
        """Yield the fields of the object that comes next, with only the first item of each array."""
        names = []
        opening = self.peek()
        with self._naming_faults(self.line, opening):
            for name in self._keys():
                names.append((name, None))
                if self.peek() == "[":
                    items = self._items()
                    yield name, list(islice(items, 1))
                    read_to_end(items)
                else:
                    yield name, self._value()
            _object(names)

    def items_in(self, lists: Collection[str]) -> Iterator[tuple[int, object]]:
        """Yield the items of the arrays with these dotted names, each with its array's number.

        Nothing around them is held, so the file may be huge.
        """
        number = 0
        while opening := self.peek():
            with self._naming_faults(self.line, opening):
                for _ in self._arrays(lists, ""):
                    number += 1
                    yield from ((number, item) for item in self._items())

    def _arrays(self, lists: Collection[str], prefix: str) -> Iterator[None]:
        """Stop before each of `lists` in the value that comes next, and pass over all else."""
        opening = self.peek()
        is_around = any(name.startswith(prefix) for name in lists)
        if opening == "[" and prefix and prefix[:-1] in lists:
            yield
        elif opening == "[" and is_around:
            for _ in self._members("]"):
                yield from self._arrays(lists, prefix)
        elif opening == "[":
            read_to_end(self._items())
        elif opening == "{" and is_around:
            for name in self._keys():
                yield from self._arrays(lists, f"{prefix}{name}.")
        else:
            self._value()

    def _items(self) -> Iterator[object]:
        return (self._value() for _ in self._members("]"))

    def _keys(self) -> Iterator[str]:
        """Yield an object's keys. After each key the cursor is at its value, which the caller must take."""
        for _ in self._members("}"):
            if self.peek() != '"':
                raise self._fault("Expecting property name enclosed in double quotes")
            name = str(self._value())
            self._take(":")
            yield name

    def _members(self, closing: str) -> Iterator[None]:
        """Stop before each member of the array or object that comes next."""
        self._position += 1
        if self.peek() != closing:
            yield
        while self.peek() != closing:
            self._take(",")
            yield
        self._position += 1

    def _take(self, delimiter: str) -> None:
        if self.peek() != delimiter:
            raise self._fault(f"Expecting {delimiter!r} delimiter")
        self._position += 1
        self.peek()

    def _fault(self, message: str) -> json.JSONDecodeError:
        return json.JSONDecodeError(message, self._text, self._position)

    def _value(self) -> object:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._position)
            except json.JSONDecodeError as error:
                cut = self._is_near_end(error.pos) or error.msg.startswith("Unterminated string")
                if not (cut and self._read_more()):
                    raise
            else:
                if not (self._is_near_end(end) and self._read_more()):
                    self._move_to(end)
                    return value

    def _is_near_end(self, position: int) -> bool:
        return position > len(self._text) - _MARGIN

    def _read_more(self) -> bool:
        held = len(self._text) - self._position
        if held >= MAX_RECORD_BYTES:
            raise over_limit(f"{self._path}, line {self.line}", MAX_RECORD_BYTES, "a record")
        # A long value is parsed anew after each read, so the reads grow fast.
        more = self._file.read(min(max(_BLOCK_CHARACTERS, 7 * held), MAX_RECORD_BYTES - held))
        if more:
            self._text = self._text[self._position :] + more
            self._position = 0
        return bool(more)

    def _move_to(self, position: int) -> None:
        self.line += self._text.count("\n", self._position, position)
        self._position = position

    @contextmanager
    def _naming_faults(self, line: int, opening: str) -> Iterator[None]:
        try:
            yield
        except _FAULTS as error:
            raise self._named(error, line, opening) from None

    def _named(self, error: Exception, line: int, opening: str) -> InvalidInput:
        """Turn a parser's error into one that names its place.

        `line` and `opening` are the first line and character of the outermost value.
        """
        where = f"{self._path}, line"
        if isinstance(error, json.JSONDecodeError):
            self._move_to(error.pos)
            # A record that is cut short is only noticed in the next one.
            number = line if opening == "{" and self.line == line + 1 else self.line
            return InvalidInput(f"{where} {number}: not valid JSON ({error.msg}).")
        if isinstance(error, _RepeatedKey):
            return InvalidInput(f"{where} {line}: an object has the key {error} twice.")
        return InvalidInput(f"{where} {line}: JSON too deep, or a number too long.")
