"""Reads the writer's words in a .docx, in its usual and its Strict form, with changes accepted."""

import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from typing import Any

from lxml import etree

from das._readers.documents.archives import related_parts

# Word fills these fields and building blocks itself: contents, indexes and lists of sources.
GENERATED_FIELD = r"\s*(?:TOC|INDEX|TOA|BIBLIOGRAPHY)\b"
_GALLERIES = ("Table of Contents", "Bibliographies")
# Styles' names are English in every language. Their ids are not.
_GENERATED_STYLE = re.compile(r"toc \d|toc heading|table of figures|placeholder text", re.I)
# A text box is stored twice, and the second copy is the fallback.
_UNSEEN = ("del", "moveFrom", "rt", "Fallback", "pPr", "rPr", "sdtPr")
_DEEPEST_FIELD = 20
_CHARACTERS = {"tab": "\t", "ptab": "\t", "cr": "\n", "br": "\n", "noBreakHyphen": "-"}


def docx_text(archive: zipfile.ZipFile) -> str:
    (main,) = related_parts(archive, "", "officeDocument").values()
    styles = related_parts(archive, main, "/styles").values()
    root = _parse(archive, main)
    body = _Body(root, [style for part in styles for style in _parse(archive, part)])
    return "".join(body.pieces(root))


def _parse(archive: zipfile.ZipFile, part: str) -> Any:
    if not part.endswith(".xml"):
        raise ValueError("Only parts of that name were measured against the limits.")
    options = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    return etree.fromstring(archive.read(part), options)


class _Body:
    """Goes through a document in its order. The two forms differ in their namespace alone."""

    def __init__(self, root: Any, styles: list[Any]) -> None:
        self._names = {"w": etree.QName(root).namespace or ""}
        self._prefix = f"{{{self._names['w']}}}"
        self._unseen_styles = self._find_unseen(styles)
        # A field that never ends would hide the rest of the document.
        marks = Counter(
            root.xpath("//w:fldChar[not(ancestor::w:del)]/@w:fldCharType", namespaces=self._names)
        )
        self._follows_fields = marks["begin"] == marks["end"]
        #: The code of each field that is open, and whether its result has begun.
        self._fields: list[tuple[str, bool]] = []
        #: The text boxes of the open paragraph. Their text follows its own.
        self._boxes: list[Any] = []

    def pieces(self, parent: Any) -> Iterator[str]:
        for element in parent.iterchildren(etree.Element):
            name = element.tag.rpartition("}")[2]
            if name in _UNSEEN or self._is_left_out(name, element):
                continue
            if element.tag == f"{self._prefix}p":
                yield from self._paragraph(element)
            elif element.tag == f"{self._prefix}r":
                yield from self._run(element)
            elif name == "txbxContent":
                self._boxes.append(element)
            else:
                yield from self.pieces(element)

    def _paragraph(self, paragraph: Any) -> Iterator[str]:
        text = "".join(self.pieces(paragraph))
        if self._value(paragraph, "w:pPr/w:pStyle") not in self._unseen_styles:
            yield text
            # Where its mark is deleted or hidden, a paragraph goes on in the next.
            marks = (f"w:pPr/w:rPr/w:{name}" for name in ("del", "moveFrom", "vanish"))
            is_joined = any(self._is_on(paragraph, mark) for mark in marks)
            if not is_joined or paragraph.getnext() is None:
                yield "\n" if text or self._fields_show() else ""
        boxes, self._boxes = self._boxes, []
        for box in boxes:
            yield from self.pieces(box)

    def _run(self, run: Any) -> Iterator[str]:
        is_hidden = self._is_on(run, "w:rPr/w:vanish") or (
            self._value(run, "w:rPr/w:rStyle") in self._unseen_styles
        )
        for child in run.iterchildren(etree.Element):
            name = child.tag.removeprefix(self._prefix)
            if name in ("fldChar", "instrText"):
                self._follow_field(child)
            elif is_hidden or name == "rPr" or not self._fields_show():
                continue
            elif name == "t":
                yield child.text or ""
            elif name in _CHARACTERS:
                yield _CHARACTERS[name]
            else:
                yield from self.pieces(child)

    def _follow_field(self, mark: Any) -> None:
        """Note a field's begin, code, result or end. They lie in runs, over any number of paragraphs."""
        kind = mark.get(f"{self._prefix}fldCharType")
        if kind == "begin":
            self._fields.append(("", False))
        elif self._fields:
            code, has_result = self._fields.pop()
            if kind != "end":
                code = (code + (mark.text or "")).lstrip()[:40]
                self._fields.append((code, has_result or kind == "separate"))

    def _fields_show(self) -> bool:
        return not self._follows_fields or all(
            has_result and not re.match(GENERATED_FIELD, code)
            for code, has_result in self._fields[:_DEEPEST_FIELD]
        )

    def _is_left_out(self, name: str, element: Any) -> bool:
        if name == "sdt":
            gallery = self._value(element, "w:sdtPr/w:docPartObj/w:docPartGallery")
            return gallery in _GALLERIES or self._is_on(element, "w:sdtPr/w:showingPlcHdr")
        if name == "fldSimple":
            return bool(re.match(GENERATED_FIELD, element.get(f"{self._prefix}instr", "")))
        if name == "tr":
            return self._is_on(element, "w:trPr/w:del")
        return name == "tc" and self._is_on(element, "w:tcPr/w:cellDel")

    def _find_unseen(self, styles: list[Any]) -> set[str]:
        return {
            style.get(f"{self._prefix}styleId", "")
            for style in styles
            if _GENERATED_STYLE.fullmatch(self._value(style, "w:name") or "")
            or self._is_on(style, "w:rPr/w:vanish")
        }

    def _value(self, element: Any, path: str) -> str | None:
        found = element.find(path, self._names)
        return None if found is None else str(found.get(f"{self._prefix}val", ""))

    def _is_on(self, element: Any, path: str) -> bool:
        return self._value(element, path) not in (None, "0", "false", "off")
