"""The writer's words in a word processor's file, with a line for each paragraph or table cell.

Tracked changes count as accepted. Comments, notes, page headers and list bullets are left out.
Each library is imported late, so that it loads only for its own format.
"""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from das._readers.documents.archives import check_document
from das._readers.files import naming_damage, over_limit
from das._readers.text import not_text
from das.limits import MAX_DOCUMENT_BYTES

_WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
# A text box is stored twice, and the second copy is the fallback.
_DOCX_UNSEEN = (f"{_WORD}del", f"{_WORD}moveFrom", f"{_WORD}rt", "{*}Fallback")
_ODT_UNSEEN = (
    "text:note",
    "office:annotation",
    "text:tracked-changes",
    "text:table-of-content",
    "text:ruby-text",
    "text:number",
)
_ODT_PARAGRAPHS = "descendant::*[self::text:p or self::text:h][not({})]".format(
    " or ".join(f"ancestor::{tag}" for tag in _ODT_UNSEEN)
)
_ODT_SPACING = {"text:tab": "\t", "text:line-break": "\n"}
# The library writes a bar after each cell, and keeps bullets and deleted or hidden text.
# `\*` makes it pass over the rest of a group.
_RTF_REPLACED = {
    "cell": r"\par ",
    "nestcell": r"\par ",
    "row": "",
    "page": "",
    "sect": r"\par ",
    "listtext": r"\* ",
    "deleted": r"\* ",
    "v": r"\* ",
    # With this name in a field, it would add a link's address.
    "fldinst": r"\fldtype ",
    # It shows only where a word was broken at a line's end.
    "-": "",
}
_RTF_WORD = re.compile(r"\\(?:([a-z]+)(?![a-z]|-?\d) ?|([^a-z]))")
_RTF_LONG_WORD = 20
_RTF_PICTURE = re.compile(rb"[0-9a-fA-F\r\n]{1000,}")


def zipped_text(data: bytes, where: str) -> str:
    """Read the text of a .docx or an .odt. Any other zip file is refused."""
    parts = check_document(data, where)
    if any(name.startswith("word/") for name in parts):
        with naming_damage(where, "a .docx file"):
            return "\n".join(_docx_paragraphs(data))
    if "content.xml" in parts:
        with naming_damage(where, "an .odt file"):
            return _odt_text(data, where)
    raise not_text(where)


def rtf_text(data: bytes, where: str) -> str:
    from striprtf.striprtf import rtf_to_text

    data = data[data.index(b"{") :]
    if b"\\pict" in data or b"\\*" in data:
        data = _RTF_PICTURE.sub(b"", data)
    if len(data) > 4 * MAX_DOCUMENT_BYTES:
        raise over_limit(where, 4 * MAX_DOCUMENT_BYTES, "a document's markup")
    # The library is slow, so a text that is plainly too long is not left for it to find.
    if len(data) - _RTF_LONG_WORD * data.count(b"\\") > MAX_DOCUMENT_BYTES and b"\\bin" not in data:
        raise over_limit(where, MAX_DOCUMENT_BYTES, "a text")
    source = _rtf_source(data)
    source = _RTF_WORD.sub(lambda word: _RTF_REPLACED.get(word[1] or word[2], word[0]), source)
    with naming_damage(where, "an .rtf file"):
        text: str = rtf_to_text(source, errors="replace")  # type: ignore[no-untyped-call]
        # RTF writes an emoji as its two UTF-16 halves.
        return text.encode("utf-16", "surrogatepass").decode("utf-16")


def _rtf_source(data: bytes) -> str:
    """Word processors write ASCII alone. Scripts write UTF-8, or the file's own code page."""
    with suppress(UnicodeDecodeError):
        return data.decode()
    source = data.decode("latin-1")
    if "\\bin" in source:
        # The library skips a binary picture by its length, which escapes would change.
        return source
    return re.sub(r"[\x80-\xff]", lambda byte: f"\\'{ord(byte[0]):x}", source)


def _docx_paragraphs(data: bytes) -> Iterator[str]:
    import docx

    # Not `Document.paragraphs`, which misses tables, form fields and tracked insertions.
    for paragraph in docx.Document(io.BytesIO(data)).element.body.iter(f"{_WORD}p"):
        if next(paragraph.iterancestors(*_DOCX_UNSEEN), None) is None:
            yield "".join(run.text for run in paragraph.iter(f"{_WORD}r") if _shows(run, paragraph))


def _shows(run: Any, paragraph: Any) -> bool:
    """Say whether a run is visible, and the paragraph's own and not that of a text box in it."""
    hidden = run.find(f"{_WORD}rPr/{_WORD}vanish")
    if hidden is not None and hidden.val:
        return False
    return next(run.iterancestors(f"{_WORD}p", *_DOCX_UNSEEN)) is paragraph


def _odt_text(data: bytes, where: str) -> str:
    import odfdo

    document = odfdo.Document(io.BytesIO(data))
    if not document.get_type().startswith("text"):
        raise not_text(where)
    text = io.StringIO()
    for paragraph in document.body.get_elements(_ODT_PARAGRAPHS):
        for piece in _odt_pieces(paragraph):
            text.write(piece)
            if text.tell() > MAX_DOCUMENT_BYTES:
                raise over_limit(where, MAX_DOCUMENT_BYTES, "a text")
        text.write("\n")
    return text.getvalue()


def _odt_pieces(element: Any) -> Iterator[str]:
    """Collect an element's text. `inner_text` would add Markdown links, and put notes in sentences."""
    yield _without_layout(element.text)
    for child in element.children:
        if child.tag == "text:s":
            yield " " * min(int(child.get_attribute("text:c") or 1), MAX_DOCUMENT_BYTES + 1)
        elif child.tag in _ODT_SPACING:
            yield _ODT_SPACING[child.tag]
        elif child.tag not in _ODT_UNSEEN and child.tag.startswith("text:"):
            yield from _odt_pieces(child)
        yield _without_layout(child.tail)


def _without_layout(text: str | None) -> str:
    """Undo the XML's layout: a line break there is none in the text."""
    return re.sub(r"\n\s*", " ", text or "")
