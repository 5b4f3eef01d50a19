"""Bytes to text."""

import gzip
import os
import zlib
from pathlib import Path

from das.errors import InvalidInput
from das.limits import MAX_DOCUMENT_BYTES


def read_bytes(path: Path) -> bytes:
    try:
        data = path.read_bytes()
        return gzip.decompress(data) if path.suffix.lower() == ".gz" else data
    except (gzip.BadGzipFile, zlib.error, EOFError):
        raise InvalidInput(f"{path}: not a gzip file, or one that is cut short.") from None
    except OSError as error:
        raise InvalidInput(f"{path}: {error.strerror}.") from None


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


def decode(data: bytes, encoding: str, where: str) -> str:
    cure = "Save the file as UTF-8, or name its encoding, as in --encoding cp1252 or --encoding utf-16."
    try:
        text = data.decode(encoding)
    except LookupError:
        raise InvalidInput(
            f"{where}: there is no encoding {encoding!r}. Usual ones: utf-8, utf-16, cp1252."
        ) from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InvalidInput(
            f"{where}, line {line}: byte 0x{data[error.start]:02X} is not {encoding}. {cure}"
        ) from None
    if "\0" in text[:4]:
        # UTF-16 without a byte-order mark is often valid UTF-8.
        raise InvalidInput(f"{where}, line 1: byte 0x00 is not text. {cure}")
    return plain_newlines(text.removeprefix("\ufeff"))


def plain_newlines(text: str) -> str:
    """Line ends tell of the program that saved a text, not of its author."""
    return text.replace("\r\n", "\n").replace("\r", "\n")
