"""Bytes to text."""

import gzip
import os
import zlib
from pathlib import Path

from das.errors import InvalidInput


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
    data = read_bytes(Path(path))
    try:
        return plain_newlines(data.decode(encoding).removeprefix("\ufeff"))
    except LookupError:
        raise InvalidInput(
            f"There is no encoding {encoding!r}. Usual ones: utf-8, utf-16, cp1252."
        ) from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InvalidInput(
            f"{path}, line {line}: byte 0x{data[error.start]:02X} is not {encoding}. Save the "
            "file as UTF-8, or name its encoding, as in --encoding cp1252 or --encoding utf-16."
        ) from None


def plain_newlines(text: str) -> str:
    """Line ends tell of the program that saved a text, not of its author."""
    return text.replace("\r\n", "\n").replace("\r", "\n")
