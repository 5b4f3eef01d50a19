"""The text of a PDF. The library finds the printed lines, and `printed_lines` joins them again."""

import io
import logging
import re
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from das._readers.documents.printed_lines import Line, join_lines
from das._readers.files import expands_too_far, naming_damage, over_expansion, over_limit
from das.errors import InvalidInput
from das.limits import MAX_DOCUMENT_BYTES

# The library takes about a kilobyte for each character of a page. A dense page has 10,000.
_MAX_PAGE_CHARACTERS = 100_000
_UNKNOWN = "\N{REPLACEMENT CHARACTER}"
_STREAM = re.compile(rb"(?<!end)stream\r?\n")
_BLOCK_BYTES = 1 << 12


def pdf_text(data: bytes, where: str) -> str:
    _check_streams(data, where)
    # Its warnings are about fonts and colours, and would fill the terminal.
    logging.getLogger("pdfminer").setLevel(logging.ERROR)
    with naming_damage(where, "a PDF"):
        pages = list(_pages(data, where))
    text = join_lines(pages)
    if 2 * text.count(_UNKNOWN) >= len("".join(text.split())):
        raise InvalidInput(
            f"{where}: this PDF has no text that can be read, and may be a scan. Use the document "
            "that it was made from, or run OCR on it. In a folder, --exclude leaves it out."
        )
    return text.replace(_UNKNOWN, "")


def _pages(data: bytes, where: str) -> Iterator[list[Line]]:
    # Imported late: it is slow to load, and only this format needs it.
    from pdfminer.converter import PDFPageAggregator
    from pdfminer.layout import LAParams
    from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
    from pdfminer.pdfpage import PDFPage

    class Device(PDFPageAggregator):
        characters = 0
        on_page = 0

        def render_char(self, *arguments: Any, **options: Any) -> float:
            self.characters += 1
            self.on_page += 1
            if self.characters > MAX_DOCUMENT_BYTES:
                raise over_limit(where, MAX_DOCUMENT_BYTES, "a text")
            if self.on_page > _MAX_PAGE_CHARACTERS:
                raise InvalidInput(
                    f"{where}: over the limit of {_MAX_PAGE_CHARACTERS:,} characters for a page."
                )
            return super().render_char(*arguments, **options)

        def handle_undefined_char(self, font: Any, cid: int) -> str:
            return _UNKNOWN

        def paint_path(self, *arguments: Any, **options: Any) -> None:
            """Skip a drawing: it has no text, and a chart has thousands of strokes."""

    resources = PDFResourceManager()
    device = Device(resources, laparams=LAParams(all_texts=True))
    interpreter = PDFPageInterpreter(resources, device)
    for page in PDFPage.get_pages(io.BytesIO(data)):
        device.on_page = 0
        interpreter.process_page(page)
        layout = device.get_result()
        yield list(_lines(layout, layout.width, layout.height))


def _lines(items: Iterable[Any], width: float, height: float) -> Iterator[Line]:
    from pdfminer.layout import LTContainer, LTTextLine

    for item in items:
        if isinstance(item, LTTextLine):
            if text := item.get_text().strip():
                yield Line(text, item.x0, item.x1, item.y0, item.height, width, height)
        elif isinstance(item, LTContainer):
            yield from _lines(item, width, height)


def _check_streams(data: bytes, where: str) -> None:
    """Refuse a stream that unpacks too far, as the library unpacks it whole. Pictures stay packed."""
    total = 0
    view = memoryview(data)
    for found in _STREAM.finditer(data):
        header = data[max(0, found.start() - 1000) : found.start()].rpartition(b" obj")[2]
        if re.search(rb"/Subtype\s*/Image", header):
            continue
        for size in _unpacking(view[found.end() :]):
            total += size
            if expands_too_far(total, len(data), MAX_DOCUMENT_BYTES):
                raise over_expansion(where, "Save its text as .txt.")


def _unpacking(stream: memoryview) -> Iterator[int]:
    """Return the sizes of the blocks that a stream unpacks to."""
    unpacker = zlib.decompressobj()
    for start in range(0, len(stream), _BLOCK_BYTES):
        try:
            yield len(unpacker.decompress(stream[start : start + _BLOCK_BYTES]))
        except zlib.error:
            return
        if unpacker.eof:
            return
