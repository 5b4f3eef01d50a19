"""Decodes bytes, in the encoding that a file declares or else in the one that the user names."""

import codecs
import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, TextIO

from das._readers.files import open_bytes, read_bytes
from das._readers.table import read_to_end
from das.errors import InvalidInput
from das.limits import MAX_RECORD_BYTES

AUTO = "auto"
ENCODING_CURE = (
    "as UTF-8, or name the encoding, as in --encoding cp1252 or --encoding utf-16. "
    "--encoding auto guesses it for each file."
)

_BLOCK_BYTES = 1 << 16
_SAMPLE = 1 << 13
# Without those that texts do hold: tabs, line and page ends, backspace and escape.
_CONTROL = re.compile(r"[\x00-\x07\x0e-\x1a\x1c-\x1f]")
# Mail programs write these where they do not know the charset.
_NO_CHARSET = ("", "us-ascii", "ascii", "ansi_x3.4-1968", "unknown-8bit", "x-unknown")
_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


class WrongEncoding(InvalidInput):
    """A file's bytes are not text in the encoding that was named. `where` is the first such place."""

    def __init__(self, message: str, where: str = "") -> None:
        super().__init__(message)
        self.where = where


@dataclass(frozen=True)
class Encoding:
    """The user's name for the files' encoding, and what "auto" has chosen so far, by file."""

    name: str = "utf-8"
    chosen: dict[str, str] = field(default_factory=dict)

    @property
    def is_auto(self) -> bool:
        return self.name.lower() == AUTO

    def of(self, data: bytes, where: str) -> str:
        if not self.is_auto:
            return self.name
        # Imported late, so that only those who ask for it wait for it.
        import charset_normalizer

        best = charset_normalizer.from_bytes(data).best()
        if best is None:
            raise WrongEncoding(
                f"{where}: no encoding fits it. Unless it is a binary file, name one, as in "
                "--encoding cp1252.",
                where,
            )
        self.chosen[where] = codecs.lookup(best.encoding).name
        return self.chosen[where]

    def decode(self, data: bytes, where: str, label: str | None = None) -> str:
        """Decode a whole file or message. `label` is the charset that a page or a mail declares."""
        declared = "" if label is None else _declared_codec(data, label)
        if not declared:
            return decode(data, self.of(data, where), where)
        try:
            return decode(data, declared, where)
        except InvalidInput:
            raise InvalidInput(
                f"{where}: it declares the charset {declared!r}, and cannot be read as that. "
                "Correct its charset, delete it from its mailbox, or skip the file with --exclude."
            ) from None


def read_plain(path: str | os.PathLike[str]) -> str:
    """Read a UTF-8 file of any size, without a byte-order mark and with plain line ends."""
    return decode(read_bytes(Path(path)), "utf-8", str(path))


def decode_prose(data: bytes, encoding: Encoding, where: str, label: str | None = None) -> str:
    """Decode a file that is one text, and refuse a binary one: some encodings take any bytes."""
    text = encoding.decode(data, where, label)
    opening = text[:_SAMPLE]
    # A tenth of random bytes are control characters. A text has a stray one at most.
    if len(_CONTROL.findall(opening)) > 2 + len(opening) // 50:
        raise not_text(where)
    return text


def not_text(where: str) -> InvalidInput:
    return InvalidInput(
        f"{where}: a binary file, with no text that can be read. Save its text as .txt, .docx, "
        ".odt, .rtf or .html."
    )


@contextmanager
def open_text(path: Path, encoding: Encoding) -> Iterator[TextIO]:
    """Open a file whose bytes have all been checked. After `rewind`, it reads as `decode` does."""
    where = str(path)
    with open_bytes(path) as data:
        if not data.read(1):
            yield io.StringIO()
            return
        name = _guess(data, encoding, where) if encoding.is_auto else encoding.name
        try:
            file = io.TextIOWrapper(data, name)
        except (LookupError, ValueError):
            raise _no_such_encoding(where, name) from None
        with file:
            _check_bytes(data, name, where)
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
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise _wrong_byte(where, line, error.object[error.start], encoding) from None
    except (LookupError, ValueError):
        raise _no_such_encoding(where, encoding) from None
    _refuse_zeros(text, where)
    return plain_newlines(text.removeprefix("\ufeff"))


def plain_newlines(text: str) -> str:
    """Make every line end a newline. Its form shows the program that saved it, not the author."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _guess(file: IO[bytes], encoding: Encoding, where: str) -> str:
    file.seek(0)
    data = file.read(MAX_RECORD_BYTES + 1)
    if len(data) > MAX_RECORD_BYTES:
        raise InvalidInput(
            f"{where}: over the limit of {MAX_RECORD_BYTES:,} bytes for --encoding auto. Name its "
            "encoding."
        )
    return encoding.of(data, where)


def _declared_codec(data: bytes, label: str) -> str:
    """Name the codec that a byte-order mark or a charset label stands for, if either does."""
    # Imported late, so that the other formats do not wait for it to load.
    import webencodings

    for mark, codec in _MARKS.items():
        if data.startswith(mark):
            return codec
    if label.lower() in _NO_CHARSET:
        return ""
    # By the WHATWG table, "iso-8859-1" means cp1252, and "gb2312" means GBK.
    known = webencodings.lookup(label)
    return str(known.codec_info.name) if known and known.name != "replacement" else label


def _check_bytes(data: IO[bytes], encoding: str, where: str) -> None:
    """Refuse a file with a wrong byte, naming its line, before any of its rows is used."""
    data.seek(0)
    blocks = iter(lambda: data.read(_BLOCK_BYTES), b"")
    decoder = codecs.getincrementaldecoder(encoding)()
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
    except UnicodeError:
        raise InvalidInput(
            f"{where}: it has no byte-order mark. Name the order, as in --encoding utf-16-le."
        ) from None


def _refuse_zeros(text: str, where: str) -> None:
    """Refuse a text that opens with a zero, as UTF-16 without a mark does when read as UTF-8."""
    if "\0" in text[:4]:
        raise _wrong_byte(where, 1, 0, "text")


def _wrong_byte(where: str, line: int, byte: int, expected: str) -> WrongEncoding:
    place = f"{where}, line {line}"
    return WrongEncoding(
        f"{place}: byte 0x{byte:02X} is not {expected}. Unless it is a binary file, save it "
        f"{ENCODING_CURE}",
        place,
    )


def _no_such_encoding(where: str, encoding: str) -> InvalidInput:
    return InvalidInput(
        f"{where}: there is no encoding {encoding!r}. Usual ones: utf-8, utf-16, cp1252, auto."
    )
