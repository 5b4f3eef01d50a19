"""Evens out what is surely style, and leaves everything else as it was written."""

import re

from das._editing.assembly import assemble
from das._editing.characters import clean
from das._editing.conventions import Conventions
from das._editing.lines import join_lines
from das._editing.pieces import Piece, render
from das._editing.verbatim import set_aside

# Evening can change how these are read: two lines that it joins may form a tag or a list's item.
_STRUCTURE = re.compile(r"[\n`~$\\<]|&[#\w]")
_MOST_PASSES = 4


def even_out(text: str, conventions: Conventions | None = None) -> str:
    """Even out a text's spacing, capitals, repeated marks and variant spellings.

    Commas, numbers, code, quotations and emoji stay. Without `conventions`, the text is its own
    corpus. Evening a text twice gives the same as evening it once.
    """
    return render(to_pieces(text, conventions)).text


def to_pieces(text: str, conventions: Conventions | None = None) -> list[Piece]:
    """The pieces of the text once it is evened out. Only a blank text has none."""
    pieces = _even_once(text, conventions)
    if conventions is None or _STRUCTURE.search(text):
        for _ in range(_MOST_PASSES):
            evened = render(pieces).text
            if evened == text or not (conventions is None or _STRUCTURE.search(evened)):
                break
            text = evened
            pieces = _even_once(text, conventions)
    return pieces


def _even_once(text: str, conventions: Conventions | None) -> list[Piece]:
    prose, spans = set_aside(text)
    prose = join_lines(clean(prose))
    return assemble(prose, spans, (conventions or Conventions.of([text])).lexicon(prose))
