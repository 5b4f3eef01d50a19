"""Reads the writer's words in HTML and TEI. Each paragraph is a line, as in a word processor."""

import re
from collections.abc import Mapping
from typing import Any

from das._readers.files import over_limit
from das._readers.table import NotTei
from das._readers.text import Encoding, decode_prose
from das.errors import InvalidInput
from das.limits import MAX_DOCUMENT_BYTES

_HTML_BLOCKS = frozenset((
    "address", "article", "aside", "blockquote", "caption", "dd", "details", "div", "dl", "dt",
    "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr",
    "li", "main", "ol", "p", "pre", "section", "summary", "table", "td", "th", "tr", "ul",
))  # fmt: skip
_HTML_UNSEEN = frozenset((
    "title", "script", "style", "template", "noscript", "nav", "svg", "select", "button", "iframe",
    "rt", "rp", "xml", "del", "annotation",
))  # fmt: skip
_HTML_UNSEEN_ROLES = ("navigation", "doc-noteref", "doc-footnote", "doc-endnotes")
# Word marks bullets and footnotes by styles of its own.
_HTML_UNSEEN_STYLES = ("display:none", "mso-list:ignore", "mso-footnote-id", "mso-element:footnote")
_TEI_ROOTS = ("TEI", "TEI.2")
_TEI_BLOCKS = frozenset((
    "ab", "byline", "cell", "closer", "dateline", "div", "epigraph", "head", "item", "l", "lg",
    "list", "opener", "p", "postscript", "row", "salute", "signed", "sp", "speaker", "trailer", "u",
))  # fmt: skip
# What the editor or the printer added, and what the writer struck out.
_TEI_UNSEEN = frozenset(
    ("teiHeader", "front", "back", "note", "fw", "del", "figDesc", "desc", "rdg", "index")
)
# Inside a choice, these are the editor's form of what the writer wrote.
_TEI_EDITED = ("corr", "reg", "expan")
_DECLARED = re.compile(
    rb"""(?:<meta[^<>]{0,300}charset|<\?xml[^<>]{0,99}encoding)\s*=\s*["']?([\w.:-]+)""", re.I
)
# White space that holds a line break only lays out the source. Any other is the writer's.
_SPACE = re.compile(r"[ \t\n]+")
_MAX_ELEMENTS = 1_000_000
_BLOCK_CHARACTERS = 1 << 16


def html_text(data: bytes, encoding: Encoding, where: str) -> str:
    # Imported late, so that the other formats do not wait for it to load.
    from lxml import etree

    page = _decode(data, encoding, where)
    if not page.strip():
        return ""
    lines = _Html(where)
    return _feed(etree.HTMLParser(target=lines, huge_tree=True), page, lines)


def tei_text(data: bytes, encoding: Encoding, where: str) -> str:
    from lxml import etree

    if not re.search(rb"<(?:\w+:)?(?:TEI|teiCorpus)", data[: 1 << 16].replace(b"\0", b"")):
        raise _not_tei(where)
    source = re.sub(r"\A\s*<\?xml[^>]*>", "", _decode(data, encoding, where))
    lines = _Tei(where)
    parser = etree.XMLParser(target=lines, resolve_entities="internal", no_network=True)
    try:
        return _feed(parser, source, lines)
    except etree.XMLSyntaxError as error:
        raise InvalidInput(f"{where}: not well-formed XML ({error.msg}).") from None


def _decode(data: bytes, encoding: Encoding, where: str) -> str:
    declared = _DECLARED.search(data[:4096])
    label = declared[1].decode() if declared else ""
    # A declaration that could be found in ASCII is not written in UTF-16, whatever it says.
    return decode_prose(data, encoding, where, "" if "utf-16" in label.lower() else label)


def _feed(parser: Any, source: str, lines: "_Lines") -> str:
    """Feed the parser in pieces, so that a text past the limit stops it soon."""
    for start in range(0, len(source), _BLOCK_CHARACTERS):
        parser.feed(source[start : start + _BLOCK_CHARACTERS])
    parser.close()
    return "\n".join(lines.lines)


def _not_tei(where: str) -> NotTei:
    return NotTei(f"{where}: XML that is not TEI. Save its texts as .txt, .jsonl or .csv.")


class _Lines:
    """Collects a text's lines from a parser's events, without building a tree."""

    blocks: frozenset[str]

    def __init__(self, where: str) -> None:
        self.lines: list[str] = []
        self._where = where
        self._open: list[str] = []
        self._pieces: list[str] = []
        # How many of the open elements are, or lie in, one that is left out.
        self._unseen = 0
        self._preformatted = 0
        self._characters = 0
        self._elements = 0

    def is_unseen(self, name: str, attributes: Mapping[str, str]) -> bool:
        raise NotImplementedError

    def on_start(self, name: str, attributes: Mapping[str, str]) -> None:
        raise NotImplementedError

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._elements += 1
        if self._elements > _MAX_ELEMENTS:
            raise InvalidInput(
                f"{self._where}: over the limit of {_MAX_ELEMENTS:,} elements for a text. Split it."
            )
        name = tag.rpartition("}")[2]
        if self._unseen or self.is_unseen(name, attributes):
            self._unseen += 1
        else:
            if name in self.blocks:
                self._end_line()
            self._preformatted += name == "pre"
            self.on_start(name, attributes)
        self._open.append(name)

    def end(self, tag: str) -> None:
        name = self._open.pop() if self._open else ""
        if self._unseen:
            self._unseen -= 1
        elif name in self.blocks:
            self._end_line()
            self._preformatted -= name == "pre"

    def data(self, text: str) -> None:
        if self._unseen:
            return
        self._pieces.append(text)
        self._characters += len(text.strip())
        if self._characters > MAX_DOCUMENT_BYTES:
            raise over_limit(self._where, MAX_DOCUMENT_BYTES, "a text")

    def close(self) -> None:
        self._end_line()

    def _end_line(self, *, even_if_empty: bool = False) -> None:
        line = "".join(self._pieces)
        self._pieces.clear()
        if self._preformatted:
            line = line.removeprefix("\n").removesuffix("\n")
        else:
            line = _SPACE.sub(lambda run: " " if "\n" in run[0] else run[0], line).strip(" \t")
        if line or even_if_empty:
            # A paragraph of one no-break space is how editors write an empty one.
            self.lines.append(line if line.strip() else "")


class _Html(_Lines):
    blocks = _HTML_BLOCKS

    def is_unseen(self, name: str, attributes: Mapping[str, str]) -> bool:
        style = attributes.get("style", "").replace(" ", "").lower()
        return (
            name in _HTML_UNSEEN
            or "hidden" in attributes
            or attributes.get("role") in _HTML_UNSEEN_ROLES
            or any(mark in style for mark in _HTML_UNSEEN_STYLES)
        )

    def on_start(self, name: str, attributes: Mapping[str, str]) -> None:
        if name == "br":
            self._end_line(even_if_empty=True)


class _Tei(_Lines):
    blocks = _TEI_BLOCKS

    def __init__(self, where: str) -> None:
        super().__init__(where)
        self._is_in_word = False

    def is_unseen(self, name: str, attributes: Mapping[str, str]) -> bool:
        if not self._open:
            self._check_root(name)
            return False
        if len(self._open) == 1:
            return name != "text"
        return name in _TEI_UNSEEN or (name in _TEI_EDITED and self._open[-1] == "choice")

    def on_start(self, name: str, attributes: Mapping[str, str]) -> None:
        if name in ("lb", "pb", "cb") and attributes.get("break") == "no":
            while self._pieces and not self._pieces[-1].strip():
                self._pieces.pop()
            self._pieces[-1:] = [piece.rstrip() for piece in self._pieces[-1:]]
            self._is_in_word = True
        elif name == "lb":
            self._end_line()

    def data(self, text: str) -> None:
        if self._is_in_word:
            text = text.lstrip()
            self._is_in_word = not text
        # Between the forms of a choice, white space is never the writer's.
        if self._open[-1:] not in (["choice"], ["subst"], ["app"]):
            super().data(text)

    def _check_root(self, name: str) -> None:
        if name == "teiCorpus":
            raise InvalidInput(
                f"{self._where}: a teiCorpus holds several texts. Save each TEI element as a file."
            )
        if name not in _TEI_ROOTS:
            raise _not_tei(self._where)
