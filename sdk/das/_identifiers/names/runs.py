"""Cut a text into runs of capitalised words, each with the words around it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import regex

from das._identifiers.draft import NAME, Draft
from das._identifiers.lexicon import Entry, Sort
from das._identifiers.vocabulary import PARTICLES, TITLES

_CASED = r"[\p{Lu}\p{Ll}]"
_CAPITALISED = regex.compile(
    rf"\p{{Lu}}(?<!{_CASED}.)(?<![0-9].)(?!(?<=I)(?: \p{{Ll}}|')){_CASED}*+"
    rf"(?:-\p{{Lu}}{_CASED}++|-\p{{Ll}}{{2,4}}+(?!{_CASED})|'(?!(?:s|S|ll|d|ve|re|m)\b){_CASED}++){{0,3}}"
    r"(?![0-9])"
)
_PARTICLE = "|".join(sorted(PARTICLES))
_GAP = re.compile(rf"(?: {{1,2}}| \n|_)(?:(?:{_PARTICLE})[ -]){{0,2}}(?:d')?")
_LEADING_PARTICLES = re.compile(
    r"\b(?:(?:van|von|ter|bin|ibn) (?:de[rn]? )?|(?:de|de la|d[aiu]|del) |[ae]l-)$"
)
_BEFORE = re.compile(rf"([^\w{NAME}]*)([\w'{NAME}]*)")
_AFTER = re.compile(rf"([^\w{NAME}]{{0,4}})([\w{NAME}]*)")
_SENTENCE_BREAK = re.compile(r"""[.!?:;\n"“„«*>•…(\[|]|- |--|—|  """)
_NAME_WITH_INNER_CAPITAL = regex.compile(
    r"(?:(?:Ma?c|De|Di|Du|La|Le|Van|Fitz|\p{Lu}')?\p{Lu}\p{Ll}++(?:['-]\p{Ll}++)?(?:-|$))++"
)


@dataclass(slots=True, repr=False)
class Token:
    """One capitalised word."""

    word: str
    start: int
    end: int
    entry: Entry
    #: The word in lower case.
    key: str

    @property
    def is_initial(self) -> bool:
        return len(self.word) == 1

    @property
    def is_title_case(self) -> bool:
        """Say whether it has capitals where a name would: "O'Neil" does, and "ImageNet" does not."""
        return self.word[1:].islower() or bool(_NAME_WITH_INNER_CAPITAL.fullmatch(self.word))


@dataclass(slots=True, repr=False)
class Run:
    """Capitalised words in a row. The words before and after it are in lower case."""

    tokens: list[Token]
    before: str
    gap_before: str
    gap_after: str
    after: str

    @property
    def opens_sentence(self) -> bool:
        return not self.before or bool(_SENTENCE_BREAK.search(self.gap_before))

    @property
    def word_before(self) -> str:
        """The word before, unless punctuation lies between."""
        return self.before if self.gap_before in (" ", " \n") else ""

    @property
    def word_after(self) -> str:
        """The word after, unless punctuation lies between."""
        return self.after if self.gap_after in (" ", " \n") else ""


def runs(draft: Draft) -> Iterator[Run]:
    """Give the text's runs, but not a lone word such as "The" or "I", which can be no name."""
    text = draft.text
    row: list[regex.Match[str]] = []
    for match in _CAPITALISED.finditer(text):
        if row and not _continues(text, row[-1], match.start()):
            yield from _run(draft, row)
            row = []
        row.append(match)
    yield from _run(draft, row)


def with_particles(draft: Draft, start: int) -> int:
    """Move a name's start back over particles such as "van der"."""
    particles = _LEADING_PARTICLES.search(draft.text, max(0, start - 9), start)
    # In its own language a particle is a preposition: "die Vorlesung von Brack".
    is_particle = particles and draft.lexicon.frequency(particles[0].split()[0]) < 6
    return particles.start() if particles and is_particle else start


def _continues(text: str, last: regex.Match[str], start: int) -> bool:
    end = last.end()
    if start - end > 12:
        return False
    if text[end] == "." and (len(last[0]) == 1 or last[0].lower() in TITLES):
        return start == end + 1 or bool(_GAP.fullmatch(text, end + 1, start))
    return bool(_GAP.fullmatch(text, end, start))


def _is_plain_word(draft: Draft, word: regex.Match[str]) -> bool:
    """Say whether a lone word needs no closer look. Most capitals are of this sort."""
    entry = draft.lexicon[word[0]]
    if entry.sort is not Sort.WORD:
        return False
    opens = draft.text.endswith(("! ", "? ", "  ", "\n"), 0, word.start())
    return entry.frequency >= 4.8 or (opens and not draft.text.startswith(" et", word.end()))


def _run(draft: Draft, row: list[regex.Match[str]]) -> Iterator[Run]:
    if not row or (len(row) == 1 and _is_plain_word(draft, row[0])):
        return
    tokens = [
        Token(match[0], *match.span(), draft.lexicon[match[0]], match[0].lower()) for match in row
    ]
    start = tokens[0].start
    # Read backwards, since a search for a pattern that ends here would try every start.
    before = _BEFORE.match(draft.lower[max(0, start - 18) : start][::-1])
    after = _AFTER.match(draft.lower, tokens[-1].end)
    assert before
    assert after
    yield Run(tokens, before[2][::-1], before[1][::-1], after[1], after[2])
