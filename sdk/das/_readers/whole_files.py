"""A file that is one text: plain, or a document in one of the formats that people write in."""

from collections.abc import Iterator
from pathlib import Path

from das._readers import markup, office, pdf
from das._readers.archives import ZIP_SIGNATURE
from das._readers.files import open_bytes, over_limit, read_rest, suffix_of
from das._readers.options import ReadOptions
from das._readers.source import Tally
from das._readers.table import Row, Table
from das._readers.text import Encoding, decode_prose, plain_newlines
from das.errors import InvalidInput
from das.limits import MAX_DOCUMENT_BYTES, MAX_RECORD_BYTES

PLAIN_SUFFIXES = (".txt", ".md")
MARKED_UP_SUFFIXES = (".docx", ".odt", ".pdf", ".rtf", ".html", ".htm", ".xhtml", ".xml", ".tei")

# UTF-32 takes four bytes for a letter.
_MAX_PLAIN_BYTES = 4 * MAX_DOCUMENT_BYTES
# Pictures make most of a document's size.
_MAX_FILE_BYTES = 4 * MAX_RECORD_BYTES


def read_whole_file(path: Path, options: ReadOptions, tally: Tally) -> Iterator[Table]:
    """Its one row has no id yet, since that depends on the other files."""
    data = read_file(path)
    text = to_text(data, path, Encoding(options.encoding, tally.encodings))
    yield Table(str(path), ["id", "text"], [Row(str(path), 0, {"text": text})], kind="file")


def read_file(path: Path) -> bytes:
    """The bytes of a file that is one text. One far past the limit is refused before its end."""
    with open_bytes(path, once=True) as file:
        opening = file.read(8)
        if opening.startswith((ZIP_SIGNATURE, pdf.SIGNATURE, office.RTF_SIGNATURE)):
            return opening + read_rest(file, str(path), _MAX_FILE_BYTES, "a document's file")
        if suffix_of(path) in (*MARKED_UP_SUFFIXES, ".eml"):
            return opening + read_rest(file, str(path), MAX_RECORD_BYTES, "a file of this kind")
        data = opening + file.read(_MAX_PLAIN_BYTES)
    if len(data) > _MAX_PLAIN_BYTES:
        raise over_limit(str(path), MAX_DOCUMENT_BYTES, "a text")
    return data


def to_text(data: bytes, path: Path, encoding: Encoding) -> str:
    """The first bytes outrank the name, since a draft may come through a pipe or be misnamed."""
    where = str(path)
    suffix = suffix_of(path)
    if data.startswith(ZIP_SIGNATURE):
        text = office.zipped_text(data, where)
    elif data.startswith(pdf.SIGNATURE) or suffix == ".pdf":
        text = pdf.pdf_text(data, where)
    elif data.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(office.RTF_SIGNATURE):
        text = office.rtf_text(data, where)
    elif suffix in (".docx", ".odt") and data:
        raise InvalidInput(
            f"{where}: not a {suffix} file, or one that is damaged or has a password."
        )
    elif suffix in (".xml", ".tei"):
        text = markup.tei_text(data, encoding, where)
    elif suffix in (".html", ".htm", ".xhtml") or _is_unnamed_page(data, suffix):
        text = markup.html_text(data, encoding, where)
    else:
        return decode_prose(data, encoding, where)
    return plain_newlines(text).lstrip("\n").rstrip()


def _is_unnamed_page(data: bytes, suffix: str) -> bool:
    opening = data[:200].lstrip().lower()
    return suffix not in PLAIN_SUFFIXES and opening.startswith((b"<!doctype html", b"<html"))
