"""Reads a file that is one text: plain, or a document in a format that people write in."""

from collections.abc import Iterator
from pathlib import Path

from das._readers.chats import whatsapp
from das._readers.files import open_bytes, read_rest, suffix_of
from das._readers.options import ReadOptions
from das._readers.source import Tally
from das._readers.table import Row, Table
from das._readers.text import Encoding, decode_prose, plain_newlines
from das.limits import MAX_DOCUMENT_BYTES, MAX_RECORD_BYTES

PLAIN_SUFFIXES = (".txt", ".md")
MARKED_UP_SUFFIXES = (".docx", ".odt", ".pdf", ".rtf", ".html", ".htm", ".xhtml", ".xml", ".tei")

_ZIP = b"PK\x03\x04"
_PDF = b"%PDF-"
_RTF = b"{\\rtf"
# Pictures make most of a document's size.
_MAX_FILE_BYTES = 4 * MAX_RECORD_BYTES


def read_whole_file(path: Path, options: ReadOptions, tally: Tally) -> Iterator[Table]:
    """Read a file as a table of one row, unless it is a chat.

    The row has no id yet, since that depends on the other files.
    """
    data = read_file(path)
    text = to_text(data, path, Encoding(options.encoding, tally.encodings))
    row = Row(str(path), 0, {"text": text})
    yield whatsapp.read_chat(path, text, options.sender, tally) or Table(
        str(path), ["id", "text"], [row], kind="file"
    )


def read_file(path: Path) -> bytes:
    """Read the bytes of a file that is one text. One far past the limit is refused before its end."""
    with open_bytes(path, once=True) as file:
        opening = file.read(whatsapp.OPENING_BYTES)
        if opening.startswith((_ZIP, _PDF, _RTF)):
            return opening + read_rest(file, str(path), _MAX_FILE_BYTES, "a document's file")
        if suffix_of(path) in (*MARKED_UP_SUFFIXES, ".eml"):
            return opening + read_rest(file, str(path), MAX_RECORD_BYTES, "a file of this kind")
        if whatsapp.may_be_chat(opening.decode(errors="ignore")):
            return opening + read_rest(file, str(path), MAX_RECORD_BYTES, "a chat")
        # UTF-32 takes four bytes for a letter.
        return opening + read_rest(file, str(path), MAX_DOCUMENT_BYTES, "a text", leeway=4)


def to_text(data: bytes, path: Path, encoding: Encoding) -> str:
    """Extract a file's text. Its first bytes outrank its name, as a draft may be piped or misnamed."""
    kind = _kind(data, suffix_of(path))
    if kind == "plain":
        return decode_prose(data, encoding, str(path))
    return plain_newlines(_document_text(kind, data, encoding, str(path))).lstrip("\n").rstrip()


def _kind(data: bytes, suffix: str) -> str:
    if data.startswith(_PDF) or (suffix == ".pdf" and not data.startswith(_ZIP)):
        return "pdf"
    if data[:200].removeprefix(b"\xef\xbb\xbf").lstrip().startswith(_RTF):
        return "rtf"
    if data.startswith(_ZIP) or (suffix in (".docx", ".odt") and data):
        return "zip"
    if suffix in (".xml", ".tei"):
        return "tei"
    if suffix in (".html", ".htm", ".xhtml") or _is_unnamed_page(data, suffix):
        return "html"
    return "plain"


def _document_text(kind: str, data: bytes, encoding: Encoding, where: str) -> str:
    # Imported late, so that a plain text does not wait for them to load.
    from das._readers.documents import markup, office, pdf, rtf

    if kind == "pdf":
        return pdf.pdf_text(data, where)
    if kind == "rtf":
        return rtf.rtf_text(data, where)
    if kind == "zip":
        return office.zipped_text(data, where)
    if kind == "tei":
        return markup.tei_text(data, encoding, where)
    return markup.html_text(data, encoding, where)


def _is_unnamed_page(data: bytes, suffix: str) -> bool:
    opening = data[:200].lstrip().lower()
    return suffix not in PLAIN_SUFFIXES and opening.startswith((b"<!doctype html", b"<html"))
