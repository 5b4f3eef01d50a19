"""Takes JSON values from a file one at a time."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from das._readers.text import rewind
from das.errors import InvalidInput

_BLOCK_CHARACTERS = 1 << 18
# This near the end of a block, a number, an escape or a word such as -Infinity may be cut in two.
_MARGIN = 16
# JSON allows these four characters between values, and no other white space.
_NOT_WHITESPACE = re.compile(r"[^ \t\n\r]")


class _RepeatedKey(Exception):
    pass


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
        """The values up to the end of the file, each with the line that it starts on."""
        while opening := self.peek():
            line = self.line
            with self._naming_faults(line, opening):
                value = self._value()
            yield line, value

    def items(self) -> Iterator[object]:
        """The items of the array that comes next."""
        opening = self.peek()
        with self._naming_faults(self.line, opening):
            self._position += 1
            if self.peek() != "]":
                yield self._value()
            while (delimiter := self.peek()) != "]":
                if delimiter != ",":
                    raise json.JSONDecodeError(
                        "Expecting ',' delimiter", self._text, self._position
                    )
                self._position += 1
                self.peek()
                yield self._value()
            self._position += 1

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
        # A long value is parsed anew after each read, so the reads double.
        more = self._file.read(max(_BLOCK_CHARACTERS, len(self._text) - self._position))
        if more:
            self._text = self._text[self._position :] + more
            self._position = 0
        return bool(more)

    def _move_to(self, position: int) -> None:
        self.line += self._text.count("\n", self._position, position)
        self._position = position

    @contextmanager
    def _naming_faults(self, line: int, opening: str) -> Iterator[None]:
        """`line` and `opening` are the first line and character of the outermost value."""
        where = f"{self._path}, line"
        try:
            yield
        except json.JSONDecodeError as error:
            self._move_to(error.pos)
            # A record that is cut short is only noticed in the next one.
            number = line if opening == "{" and self.line == line + 1 else self.line
            raise InvalidInput(f"{where} {number}: not valid JSON ({error.msg}).") from None
        except _RepeatedKey as error:
            raise InvalidInput(f"{where} {line}: an object has the key {error} twice.") from None
        except (RecursionError, ValueError):
            raise InvalidInput(f"{where} {line}: JSON too deep, or a number too long.") from None
