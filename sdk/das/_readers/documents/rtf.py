"""Reads the writer's words in RTF. What a reader would not see is taken out before striprtf runs."""

import re
from collections.abc import Iterator
from contextlib import suppress

from striprtf.striprtf import rtf_to_text, specialchars

from das._readers.documents.docx import GENERATED_FIELD
from das._readers.files import naming_damage, over_limit
from das.limits import MAX_DOCUMENT_BYTES

# The groups are a control word and its number, or else a control symbol.
_TOKEN = re.compile(r"\\([a-zA-Z]+)(-?\d{1,10})? ?|\\'..|\\(.)|[{}]|[^\\{}]+", re.DOTALL)
# The library writes a bar after each cell, and keeps bullets. `\*` makes it pass over the rest of a
# group, and an empty group parts the words around it.
_REPLACED = {
    "cell": r"\par ",
    "nestcell": r"\par ",
    "row": "{}",
    "page": r"\par ",
    "sect": r"\par ",
    "listtext": r"\* ",
    # With this name in a field, it would add a link's address.
    "fldinst": r"\fldtype ",
    # It shows only where a word was broken at a line's end.
    "-": "{}",
}
# Each lasts until the same word with a 0, until `\plain`, or to the end of its group.
_HIDING = ("v", "deleted", "mvf")
_FIELD_OPENING = r"(?:\\[a-z]+-?\d*|\\\*|[{}\s]){0,60}+"
_GENERATED = re.compile(_FIELD_OPENING + GENERATED_FIELD)
_LONG_WORD = 20
_PICTURE = re.compile(rb"[0-9a-fA-F\r\n]{1000,}")
_BINARY = re.compile(rb"\\\\|\\bin(\d{1,10}) ?")


def rtf_text(data: bytes, where: str) -> str:
    data = b"".join(_without_binary(data[data.index(b"{") :]))
    if b"\\pict" in data or b"\\*" in data:
        data = _PICTURE.sub(b"", data)
    if len(data) > 4 * MAX_DOCUMENT_BYTES:
        raise over_limit(where, 4 * MAX_DOCUMENT_BYTES, "a document's markup")
    # The library is slow, so a text that is plainly too long is not left for it to find.
    if len(data) - _LONG_WORD * data.count(b"\\") > MAX_DOCUMENT_BYTES:
        raise over_limit(where, MAX_DOCUMENT_BYTES, "a text")
    source = "".join(_shown(_decoded(data)))
    with naming_damage(where, "an .rtf file"):
        text: str = rtf_to_text(source, errors="replace")  # type: ignore[no-untyped-call]
        # RTF writes an emoji as its two UTF-16 halves.
        return text.encode("utf-16", "surrogatepass").decode("utf-16")


def _without_binary(data: bytes) -> Iterator[bytes]:
    """Yield the parts around each run of raw bytes, in which a brace means nothing."""
    start = 0
    for mark in _BINARY.finditer(data):
        if mark[1] and mark.start() >= start:
            yield data[start : mark.start()]
            start = mark.end() + int(mark[1])
    yield data[start:]


def _decoded(data: bytes) -> str:
    """Decode a file. Word processors write ASCII alone, and scripts UTF-8 or the file's code page."""
    with suppress(UnicodeDecodeError):
        return data.decode()
    return re.sub(r"[\x80-\xff]", lambda byte: f"\\'{ord(byte[0]):x}", data.decode("latin-1"))


def _shown(source: str) -> Iterator[str]:
    """Yield a file's tokens, less the text that is hidden, deleted or made by the program."""
    hiding: frozenset[str] = frozenset()
    outer = []
    for token in _TOKEN.finditer(source):
        word = token[1] or token[3]
        if token[0] == "{":
            outer.append(hiding)
        elif token[0] == "}":
            hiding = outer.pop() if outer else hiding
        elif word in _HIDING:
            hiding = hiding - {word} if token[2] == "0" else hiding | {word}
        elif word == "plain":
            hiding = frozenset()
        elif word == "field" and _GENERATED.match(source, token.end()):
            yield r"\*"
        elif hiding and (word in (None, "u") or word in specialchars):
            continue
        yield _REPLACED.get(word, token[0])
