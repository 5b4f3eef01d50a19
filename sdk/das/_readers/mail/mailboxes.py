"""Reads mail files: single messages, and mbox files such as a mailing list's archive."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from das._readers.files import is_gzipped, open_bytes, over_limit, read_bytes
from das._readers.mail.messages import COLUMNS, MALFORMED, message_cells
from das._readers.options import ReadOptions
from das._readers.source import Tally
from das._readers.table import Row, Table, locate, read_to_end
from das._readers.text import Encoding
from das.errors import InvalidInput
from das.limits import MAX_RECORD_BYTES

#: How much of a file it takes to tell whether it is mail.
OPENING_BYTES = 1 << 16

_BOM = b"\xef\xbb\xbf"
_HEADER = re.compile(rb"[A-Za-z][\w-]*:")
_USUAL_HEADER = re.compile(rb"(?im)^(?:from|to|subject|date|content-type|message-id|received):")
_POSTMARK = re.compile(rb"From .{0,300}(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +\w+ +\w+ .{0,9}\d:\d\d")
_BLOCK_BYTES = 1 << 18


def looks_like_mail(opening: bytes) -> bool:
    headers = _headers(opening.removeprefix(_BOM))
    return bool(_HEADER.match(headers) and re.search(rb"(?im)^from:", headers))


def looks_like_mbox(opening: bytes, *, strictly: bool = False) -> bool:
    """Say whether a file is an mbox. `strictly` is for a file that its name calls a plain text."""
    start = opening.removeprefix(_BOM).lstrip().replace(_line_end(opening), b"\n")
    rest = start.partition(b"\n")[2]
    if strictly:
        return bool(_POSTMARK.match(start)) and looks_like_mail(rest)
    return start.startswith(b"From ") and bool(_HEADER.match(rest))


def read_message(path: Path, options: ReadOptions, tally: Tally) -> Iterator[Table]:
    data = read_bytes(path, MAX_RECORD_BYTES, "a message").removeprefix(_BOM)
    rows = _rows(str(path), [(0, data)], options, tally)
    yield Table(str(path), COLUMNS, rows, kind="mail")


def read_mbox(path: Path, options: ReadOptions, tally: Tally) -> Iterator[Table]:
    with open_bytes(path) as file:
        opening = file.read(OPENING_BYTES)
        if opening and not looks_like_mbox(opening):
            raise InvalidInput(f"{path}: not an mbox file, which starts with a `From ` line.")
        if is_gzipped(path):
            # Unpacking is far quicker than parsing, so a file past the limit is refused at once.
            read_to_end(_blocks(file, opening))
        file.seek(len(opening) - len(opening.removeprefix(_BOM).lstrip()))
        messages = enumerate(_messages(_blocks(file, opening), str(path)), start=1)
        rows = _rows(f"{path}, message", messages, options, tally)
        yield Table(str(path), COLUMNS, rows, kind="mail")


def only_message(data: bytes, encoding: Encoding, where: str) -> str:
    """Read the sender's own words in a file that must hold one message."""
    messages = [data.removeprefix(_BOM)]
    if looks_like_mbox(data[:OPENING_BYTES]):
        messages = list(_messages([messages[0].lstrip().replace(_line_end(data), b"\n")], where))
    if len(messages) > 1:
        raise InvalidInput(
            f"{where}: it holds {len(messages):,} messages, where one text was expected. Save the "
            "one that you mean as .eml."
        )
    try:
        text = message_cells(messages[0], encoding, where)["text"]
    except MALFORMED:
        raise InvalidInput(f"{where}: the message's headers are malformed.") from None
    if not text:
        raise InvalidInput(f"{where}: the message has no words of its sender, outside quotations.")
    return text


def _rows(
    place: str, messages: Iterable[tuple[int, bytes]], options: ReadOptions, tally: Tally
) -> Iterator[Row]:
    encoding = Encoding(options.encoding, tally.encodings)
    wordless = 0
    for number, data in messages:
        try:
            cells = message_cells(data, encoding, locate(place, number))
        except MALFORMED:
            tally.skipped["malformed mail"] += 1
            continue
        if cells["text"]:
            yield Row(place, number, cells)
        else:
            wordless += 1
    tally.skipped["mail without words of its sender"] += wordless


def _line_end(opening: bytes) -> bytes:
    """Mail programs of the classic Mac OS end a line with a carriage return alone."""
    return b"\n" if b"\n" in opening else b"\r"


def _blocks(file: IO[bytes], opening: bytes) -> Iterator[bytes]:
    line_end = _line_end(opening)
    while block := file.read(_BLOCK_BYTES):
        yield block.replace(line_end, b"\n")


def _messages(blocks: Iterable[bytes], where: str) -> Iterator[bytes]:
    """Split an mbox. `mailbox.mbox` would start a message at every `From `, and cannot read a .gz."""
    message = bytearray()
    for piece in _pieces(blocks, where):
        if message and _starts_a_message(piece):
            yield _unwrapped(bytes(message))
            message.clear()
        message += piece
        if len(message) > MAX_RECORD_BYTES:
            raise over_limit(where, MAX_RECORD_BYTES, "a message")
    if message:
        yield _unwrapped(bytes(message))


def _pieces(blocks: Iterable[bytes], where: str) -> Iterator[bytes]:
    """Cut the file before each line that begins with `From `."""
    mark = b"\nFrom "
    held = bytearray()
    for block in blocks:
        searched = max(0, len(held) - len(mark) + 1)
        held += block
        while (cut := held.find(mark, searched)) >= 0:
            yield bytes(held[: cut + 1])
            del held[: cut + 1]
            searched = 0
        if len(held) > MAX_RECORD_BYTES:
            raise over_limit(where, MAX_RECORD_BYTES, "a message")
    yield bytes(held)


def _starts_a_message(piece: bytes) -> bool:
    """Many programs do not escape a sentence that begins with "From", so headers must follow."""
    first, _, rest = piece[:OPENING_BYTES].partition(b"\n")
    if not (_HEADER.match(rest) and _USUAL_HEADER.search(_headers(rest))):
        return False
    is_sentence = first.rstrip().endswith((b".", b",", b":", b"!", b"?"))
    return bool(_POSTMARK.match(first)) or not is_sentence


def _unwrapped(message: bytes) -> bytes:
    return re.sub(rb"(?m)^>(>*From )", rb"\1", message.partition(b"\n")[2])


def _headers(message: bytes) -> bytes:
    return re.split(rb"\r?\n\r?\n", message, maxsplit=1)[0]
