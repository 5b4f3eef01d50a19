"""A text as the recognisers see it: decoded, and with each finding shrunk to one mark."""

import html
import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cached_property
from urllib.parse import unquote

from das._identifiers.kinds import KINDS, Identifier
from das._identifiers.lexicon import Lexicon
from das._identifiers.names.forms import CASELESS, Forms
from das._identifiers.vocabulary import WORD
from das_linking import Span

#: The start and the end of a stretch of `Draft.text`.
Stretch = tuple[int, int]

#: One character stands for each kind. They are noncharacters, which Unicode keeps for such use.
MARKS = {kind: chr(0xFDD0 + index) for index, kind in enumerate(KINDS)}
ANY_MARK = "".join(MARKS.values())
NAME = MARKS["name"]

# Up to this many, a search for each word is quicker than a walk through all of the text's words.
_FEW_WORDS = 30
_NEAR_DIGITS = re.compile(r"[0-9](?:[^0-9]{0,4}[0-9])*+")

_ONLY_LETTERS = {code: chr(code) if chr(code).isalpha() else " " for code in range(128)}

_PLACEHOLDERS = {f"[{kind}]": mark for kind, mark in MARKS.items()}
_INVISIBLE = "\u00ad\u034f\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff\u20e3"
_WRITTEN_OTHERWISE = re.compile(
    rf"""(?=[\[%&<\\\r]|[^\x00-\x7f])(?:
      \[(?:{"|".join(KINDS)})\]
    | %[2-7][0-9A-Fa-f]
    | (?:%[C-Fc-f][0-9A-Fa-f])(?:%[89ABab][0-9A-Fa-f]){{1,3}}
    | &(?:amp;)?(?:\#[0-9]{{1,7}}|\#[xX][0-9A-Fa-f]{{1,6}}|[A-Za-z]{{2,8}});
    | \\u[0-9A-Fa-f]{{4}} | \r\n? | <br[ ]?/?>
    | [{_INVISIBLE}{ANY_MARK}] | [\u0300-\u036f] | \d
    | [\u00a0\u2000-\u200a\u2010-\u2013\u2019\u2024\u2028\u2029\u202f\u2212\u3000\ufe6b\uff01-\uff5e]
    | [\U0001d400-\U0001d7cb]
    )""",
    re.VERBOSE,
)
_DROPPED = re.compile(f"[{_INVISIBLE}\u0300-\u036f]")
_PLAINER = str.maketrans(
    {
        **dict.fromkeys("\u2010\u2011\u2012\u2013\u2212", "-"),
        **dict.fromkeys("\u2028\u2029", "\n"),
        **dict.fromkeys(ANY_MARK, "\ufffd"),
        "\u2019": "'",
    }
)


class Draft:
    """A text that is being scrubbed.

    A placeholder in the input becomes the same mark as a new finding. A scrubbed text thus reads
    just as its draft did at the end, and scrubbing it again finds nothing.
    """

    def __init__(
        self, original: str, lexicon: Lexicon, all_labels: Forms, own_labels: Forms
    ) -> None:
        self.lexicon = lexicon
        self.all_labels = all_labels
        self.own_labels = own_labels
        self.text = self._original = original
        self._found: list[Identifier] = []
        # Each rewrite, as (start, end, new length) in the text before it; they lead back to the original.
        self._rewrites: list[list[tuple[int, int, int]]] = []
        self._rewrite(_decoded(original))

    @cached_property
    def lower(self) -> str:
        """The text in lower case, with every character in its place."""
        return self.text.replace("İ", "i").lower()

    @cached_property
    def words(self) -> frozenset[str]:
        """The text's words in lower case, so that a recogniser can skip a text without its cues."""
        if self.lower.isascii():  # The same as below, in a third of the time.
            return frozenset(self.lower.translate(_ONLY_LETTERS).split())
        return frozenset(WORD.findall(self.lower))

    @cached_property
    def most_digits(self) -> int:
        """The most digits that stand close together, so that a recogniser can skip a text with too few."""
        return max(
            (sum(map(str.isdigit, near)) for near in _NEAR_DIGITS.findall(self.text)), default=0
        )

    @cached_property
    def has_caseless_letters(self) -> bool:
        """Whether the text has letters of a script without capitals, such as Chinese or Arabic."""
        return not self.text.isascii() and bool(CASELESS.search(self.text))

    def matches_at(self, words: Iterable[str], pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
        """Try a pattern only where one of its first words stands, which is far quicker than a search."""
        for start, _ in self.places_of(words):
            if match := pattern.match(self.text, start):
                yield match

    def places_of(self, words: Iterable[str]) -> list[Stretch]:
        """Find where some of the text's lower-case words stand, in any case."""
        wanted = self.words & frozenset(words)
        if len(wanted) > _FEW_WORDS:
            return [match.span() for match in WORD.finditer(self.lower) if match[0] in wanted]
        places = []
        for word in wanted:
            start = self.lower.find(word)
            while start >= 0:
                end = start + len(word)
                if not (start and WORD.match(self.lower, start - 1, start)) and not WORD.match(
                    self.lower, end, end + 1
                ):
                    places.append((start, end))
                start = self.lower.find(word, end)
        return sorted(places)

    def take(self, kind: str, stretches: Iterable[Stretch]) -> bool:
        """Record the stretches as findings, and shrink each to its mark. Say whether there were any."""
        merged = _merged(stretches)
        if not merged:
            return False
        starts = self._in_original([start for start, _ in merged], ends=False)
        ends = self._in_original([end for _, end in merged], ends=True)
        for start, end in zip(starts, ends, strict=True):
            self._found.append(Identifier(kind, Span(start, end), self._original[start:end]))
        self._rewrite((start, end, MARKS[kind]) for start, end in merged)
        if kind != "name":  # Names are whole words, so taking them makes no new word.
            vars(self).pop("words", None)
        return True

    def identifiers(self) -> list[Identifier]:
        """The findings in order, without those that a later and wider one swallowed."""
        outermost: list[Identifier] = []
        latest = {found.span: found for found in self._found}.values()
        for found in sorted(latest, key=lambda found: (found.span.start, -found.span.end)):
            if not outermost or found.span.start >= outermost[-1].span.end:
                outermost.append(found)
        return outermost

    def _rewrite(self, edits: Iterable[tuple[int, int, str]]) -> None:
        pieces, moves, done = [], [], 0
        for start, end, new in edits:
            pieces += [self.text[done:start], new]
            moves.append((start, end, len(new)))
            done = end
        if moves:
            self.text = "".join([*pieces, self.text[done:]])
            self._rewrites.append(moves)
            vars(self).pop("lower", None)

    def _in_original(self, positions: list[int], *, ends: bool) -> list[int]:
        for moves in reversed(self._rewrites):
            positions = list(_before(moves, positions, ends=ends))
        return positions


def _before(
    moves: list[tuple[int, int, int]], positions: list[int], *, ends: bool
) -> Iterator[int]:
    """Where rising positions lay before a rewrite. One inside an edit moves outwards."""
    index = shift = 0
    for position in positions:
        while index < len(moves) and moves[index][0] - shift + moves[index][2] <= position:
            start, end, length = moves[index]
            shift += end - start - length
            index += 1
        if index < len(moves) and moves[index][0] < position + shift:
            yield moves[index][1] if ends else moves[index][0]
        else:
            yield position + shift


def _merged(stretches: Iterable[Stretch]) -> list[Stretch]:
    merged: list[Stretch] = []
    for start, end in sorted(stretches):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        elif start < end:
            merged.append((start, end))
    return merged


def _decoded(text: str) -> Iterator[tuple[int, int, str]]:
    for match in _WRITTEN_OTHERWISE.finditer(text):
        yield match.start(), match.end(), _PLACEHOLDERS.get(match[0]) or _plain(match[0])


def _plain(written: str) -> str:
    if written.startswith("%"):
        written = unquote(written)
    elif written.startswith("&"):
        written = html.unescape(html.unescape(written))
    elif written.startswith("\\"):
        written = chr(int(written[2:], 16))
    elif written.startswith(("\r", "<br")):
        return "\n"
    if written.isdecimal():
        return str(unicodedata.decimal(written))
    return _DROPPED.sub("", unicodedata.normalize("NFKC", written)).translate(_PLAINER)
