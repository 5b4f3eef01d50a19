"""Evens out what is surely style, and leaves everything else as it was written."""

import re

from das._editing.assembly import assemble
from das._editing.characters import clean
from das._editing.conventions import Conventions
from das._editing.lines import join_lines
from das._editing.pieces import Piece, render
from das._editing.verbatim import set_aside

# Evening can change how these are read: two lines that it joins may form a tag or a list's item.
_STRUCTURE = re.compile(r"[\n`~\\<>]|&[#\w]|\$[^$]*+\$")
_MOST_PASSES = 4


def even_out(text: str, conventions: Conventions | None = None) -> str:
    """Even out a text's spacing, capitals, repeated marks and variant spellings.

    Commas, numbers, code, quotations and emoji stay. Without `conventions`, the text is its own
    corpus. Evening a text twice gives the same as evening it once.
    """
    return render(to_pieces(text, conventions)).text


def to_pieces(text: str, conventions: Conventions | None = None) -> list[Piece]:
    """The pieces of the text once it is evened out. A blank text has none."""
    return pieces_and_language(text, conventions)[0]


def pieces_and_language(text: str, conventions: Conventions | None) -> tuple[list[Piece], str]:
    """Even the text out until it no longer changes. For plain prose, one pass is known to do."""
    for _ in range(_MOST_PASSES):
        prose, spans = set_aside(text)
        prose = join_lines(clean(prose))
        lexicon = (conventions or Conventions.of([text])).lexicon(prose)
        pieces = assemble(prose, spans, lexicon)
        is_plain = not spans and not _STRUCTURE.search(prose) and len(pieces) > 20
        if (conventions and is_plain) or (evened := render(pieces).text) == text:
            break
        text = evened
    return pieces, lexicon.language
