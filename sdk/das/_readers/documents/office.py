"""The writer's words in a .docx or an .odt, with a line for each paragraph or table cell.

Tracked changes count as accepted. Comments, notes, page headers, list bullets, hidden text and what
the program generated are left out. Each library is imported late, so that it loads only for its format.
"""

import io
import re
from collections.abc import Collection, Iterator
from typing import Any

from das._readers.documents.archives import check_document, open_archive
from das._readers.files import naming_damage, over_limit
from das._readers.text import not_text
from das.limits import MAX_DOCUMENT_BYTES

_ODT_UNSEEN = (
    "text:note",
    "office:annotation",
    "text:tracked-changes",
    "text:ruby-text",
    "text:number",
    "text:placeholder",
    # It holds the entries of a table of contents, or of any other generated index.
    "text:index-body",
    "text:table-of-content",
)
_ODT_PARAGRAPHS = "descendant::*[self::text:p or self::text:h][not({})]".format(
    " or ".join(f"ancestor::{tag}" for tag in (*_ODT_UNSEEN, "text:section[@text:display='none']"))
)
_ODT_HIDING_STYLES = "//style:style[style:text-properties/@text:display='none']"
_ODT_SPACING = {"text:tab": "\t", "text:line-break": "\n"}


def zipped_text(data: bytes, where: str) -> str:
    """Read the text of a .docx or an .odt. Any other zip file is refused."""
    parts = check_document(data, where)
    if any(name.startswith("word/") for name in parts):
        from das._readers.documents.docx import docx_text

        with open_archive(data, where) as archive, naming_damage(where, "a .docx file"):
            return docx_text(archive)
    if "content.xml" in parts:
        with naming_damage(where, "an .odt file"):
            return _odt_text(data, where)
    raise not_text(where)


def _odt_text(data: bytes, where: str) -> str:
    import odfdo

    document = odfdo.Document(io.BytesIO(data))
    if not document.get_type().startswith("text"):
        raise not_text(where)
    hiding = {
        style.get_attribute("style:name")
        for style in document.body.get_elements(_ODT_HIDING_STYLES)
    }
    text = io.StringIO()
    for paragraph in document.body.get_elements(_ODT_PARAGRAPHS):
        for piece in _odt_pieces(paragraph, hiding):
            text.write(piece)
            if text.tell() > MAX_DOCUMENT_BYTES:
                raise over_limit(where, MAX_DOCUMENT_BYTES, "a text")
        text.write("\n")
    return text.getvalue()


def _odt_pieces(element: Any, hiding: Collection[object]) -> Iterator[str]:
    """Collect an element's text. `inner_text` would add Markdown links, and put notes in sentences."""
    if hiding and element.get_attribute("text:style-name") in hiding:
        return
    yield _without_layout(element.text)
    for child in element.children:
        if child.tag == "text:s":
            yield " " * min(int(child.get_attribute("text:c") or 1), MAX_DOCUMENT_BYTES + 1)
        elif child.tag in _ODT_SPACING:
            yield _ODT_SPACING[child.tag]
        elif child.tag not in _ODT_UNSEEN and child.tag.startswith("text:"):
            yield from _odt_pieces(child, hiding)
        yield _without_layout(child.tail)


def _without_layout(text: str | None) -> str:
    """Undo the XML's layout: a line break there is none in the text."""
    return re.sub(r"\n\s*", " ", text or "")
