"""Tells the files that describe a corpus from those that are part of it."""

import re
from collections.abc import Sequence
from pathlib import Path

from das._readers.files import read_opening, suffix_of
from das._readers.formats import DOCUMENT_SUFFIXES, TABLE_SUFFIXES
from das._readers.listing import Entry
from das._readers.table import Row

# An essay may well be called Notice.txt, so some names count only in capitals.
_NOTICE = re.compile(
    r"(?i:read[_ -]?me(?:[_.-].*)?|licen[cs]e(?:[.-].*)?|changelog|code[_-]of[_-]conduct"
    r"|ground[_-]truth|stylo_config|table_with_frequencies|wordlist)"
    r"|COPYING|COPYRIGHT|NOTICE|MANIFEST|CITATION|AUTHORS|CONTRIBUTING|CHANGES|VERSION"
    r"|manifest|metadata|truth"
)
_LIST_OF_FILES = re.compile(
    r"(?:.*[_-])?(?:manifest|meta|metadata|info|index|contents|labels|truth)", re.IGNORECASE
)
# Every report that DAS has written has this line, and one may have been saved beside its corpus.
_REPORT_MARK = b"""content="default-src 'none'; style-src 'unsafe-inline'">\n<title>"""


class SideFiles:
    """Judges the files that were found in folders. One that the user named is never a side file."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        texts = [
            entry.path
            for entry in entries
            if suffix_of(entry.path) in (*DOCUMENT_SUFFIXES, ".eml") and not _is_notice(entry.path)
        ]
        tables = sum(suffix_of(entry.path) in TABLE_SUFFIXES for entry in entries)
        self._text_names = {path.name for path in texts}
        #: Whether the corpus is made of whole files, so that a table among them is the odd one.
        self.among_texts = len(texts) > tables

    def is_side_file(self, entry: Entry) -> bool:
        """Say whether its name or its opening shows that it is one."""
        if entry.is_named:
            return False
        if suffix_of(entry.path) in (".html", ".htm") and entry.path.is_file():
            return _is_notice(entry.path) or _REPORT_MARK in read_opening(entry.path, 1000)
        if suffix_of(entry.path) in TABLE_SUFFIXES:
            return self.among_texts and bool(_LIST_OF_FILES.fullmatch(_stem(entry.path)))
        return _is_notice(entry.path)

    def lists_the_texts(self, entry: Entry, sample: Sequence[Row]) -> bool:
        """Say whether most rows name one of the text files, as a manifest's do."""
        if entry.is_named or not self._text_names:
            return False
        naming = sum(any(map(self._names_a_text, row.cells.values())) for row in sample)
        return 2 * naming > len(sample)

    def _names_a_text(self, cell: object) -> bool:
        return isinstance(cell, str) and re.split(r"[/\\]", cell[-300:])[-1] in self._text_names


def _is_notice(path: Path) -> bool:
    return bool(_NOTICE.fullmatch(_stem(path)))


def _stem(path: Path) -> str:
    return Path(path.name.removesuffix(".gz")).stem
