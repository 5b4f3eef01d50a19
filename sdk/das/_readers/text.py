"""Bytes to text."""

import codecs
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TextIO

from das._readers.files import open_bytes, read_bytes
from das._readers.table import read_to_end
from das.errors import InvalidInput
from das.limits import MAX_DOCUMENT_BYTES

_BLOCK_BYTES = 1 << 16
_CURE = (
    "Save the file as UTF-8, or name its encoding, as in --encoding cp1252 or --encoding utf-16."
)


def read_text(path: str | os.PathLike[str], encoding: str = "utf-8") -> str:
    """A file's text as DAS reads it: without a byte-order mark, and with plain line ends."""
    return decode(read_bytes(Path(path)), encoding, str(path))


def read_document(path: Path, encoding: str) -> str:
    """A file that is one text. One far past the limit is refused unread."""
    if path.is_file() and path.stat().st_size > 4 * MAX_DOCUMENT_BYTES:
        raise InvalidInput(
            f"{path}: over the limit of {MAX_DOCUMENT_BYTES:,} bytes for a text. Split it."
        )
    return read_text(path, encoding)


@contextmanager
def open_text(path: Path, encoding: str) -> Iterator[TextIO]:
    """Open a file whose bytes have all been checked. After `rewind`, it reads as `read_text` does."""
    where = str(path)
    with open_bytes(path) as data:
        opening = data.read(4)
        if not opening:
            yield io.StringIO()
            return
        try:
            file = io.TextIOWrapper(data, _with_byte_order(encoding, opening))
        except LookupError:
            raise _no_such_encoding(where, encoding) from None
        with file:
            _check_bytes(data, file.encoding, encoding, where)
            file.seek(0)
            _refuse_zeros(file.read(4), where)
            yield file


def rewind(file: TextIO) -> None:
    """Go to the start of the text, which is after any byte-order mark."""
    file.seek(0)
    if file.read(1) != "\ufeff":
        file.seek(0)


def decode(data: bytes, encoding: str, where: str) -> str:
    try:
        text = data.decode(encoding)
    except LookupError:
        raise _no_such_encoding(where, encoding) from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise _wrong_byte(where, line, data[error.start], encoding) from None
    _refuse_zeros(text, where)
    return plain_newlines(text.removeprefix("\ufeff"))


def plain_newlines(text: str) -> str:
    """Line ends tell of the program that saved a text, not of its author."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _with_byte_order(encoding: str, opening: bytes) -> str:
    """Python decodes UTF-16 and UTF-32 in pieces only if a mark or the name gives the byte order."""
    name = codecs.lookup(encoding).name
    marks = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
    if name in ("utf-16", "utf-32") and not opening.startswith(marks):
        return f"{name}-le"
    return name


def _check_bytes(data: IO[bytes], codec: str, encoding: str, where: str) -> None:
    """`encoding` is the user's name for `codec`."""
    data.seek(0)
    blocks = iter(lambda: data.read(_BLOCK_BYTES), b"")
    decoder = codecs.getincrementaldecoder(codec)()
    last_line = 1
    try:
        for block in blocks:
            last_line += block.count(b"\n")
            decoder.decode(block)
        decoder.decode(b"", final=True)
    except UnicodeDecodeError as error:
        # A damaged gzip file unpacks to wrong bytes, and tells of the damage only at its end.
        read_to_end(blocks)
        line = last_line - error.object.count(b"\n", error.start)
        raise _wrong_byte(where, line, error.object[error.start], encoding) from None


def _refuse_zeros(text: str, where: str) -> None:
    """UTF-16 without a byte-order mark is often valid UTF-8."""
    if "\0" in text[:4]:
        raise _wrong_byte(where, 1, 0, "text")


def _wrong_byte(where: str, line: int, byte: int, expected: str) -> InvalidInput:
    return InvalidInput(f"{where}, line {line}: byte 0x{byte:02X} is not {expected}. {_CURE}")


def _no_such_encoding(where: str, encoding: str) -> InvalidInput:
    return InvalidInput(
        f"{where}: there is no encoding {encoding!r}. Usual ones: utf-8, utf-16, cp1252."
    )
