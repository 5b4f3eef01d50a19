"""Find the names and user names that author labels give away."""

import re
from collections.abc import Collection, Iterator

from das._identifiers.draft import NAME, Draft, Stretch
from das._identifiers.gazetteer import folded
from das._identifiers.lexicon import Lexicon
from das._identifiers.names.forms import CASELESS, MIN_HANDLE, TOKEN, Forms
from das._identifiers.names.uncapitalised import further_mentions
from das._identifiers.vocabulary import DETERMINERS, PARTICLES, WORD

_SEPARATOR = re.compile(r",? (?:\w\.? )?|[_.-]")
_SPEAKS = re.compile(r" (?:says|said|wrote|writes|thinks|speaking|told|asked)\b")
_DIGITS = re.compile("[0-9]+")
_TAIL = re.compile(r"[0-9]{1,4}\b|, (?P<listed>[A-Z])\.|[_-](?P<joined>[A-Za-z])\b")
_PARTICLES_BEFORE = re.compile(rf"\b(?:(?:{'|'.join(sorted(PARTICLES))}) ){{1,2}}$")
_MAX_CASELESS = 12


def label_handles(draft: Draft) -> Iterator[Stretch]:
    """Find any author's user name, or one that is made of an author's name."""
    everyone = draft.all_labels
    if not everyone.handles:
        return
    words = draft.words if draft.text.isascii() else map(folded, draft.words)
    digits = _DIGITS.findall(draft.text) if draft.most_digits else ()
    if everyone.handle_pieces.isdisjoint(words) and everyone.handle_pieces.isdisjoint(digits):
        return
    for token in TOKEN.finditer(draft.lower):
        if (
            folded(token[0]).rstrip("0123456789") in everyone.handles
            or folded(token[0]) in everyone.handles
        ):
            yield token.span()
        elif not token[0].isalpha():
            inner = WORD.finditer(draft.lower, *token.span())
            yield from (word.span() for word in inner if folded(word[0]) in everyone.handles)


def _spellings(draft: Draft) -> dict[str, str]:
    """Give each word of a text its folded form."""
    return {word: word if word.isascii() else folded(word) for word in draft.words}


def label_names(draft: Draft) -> Iterator[Stretch]:
    """Find any author's name, and the looser forms of the name of this text's own author."""
    return (_widened(draft, start, end) for start, end in _label_words(draft))


def _widened(draft: Draft, start: int, end: int) -> Stretch:
    """Take in what clings to the author's name: "odile84", "Brack, O." and "van der berg"."""
    own = draft.own_labels
    if tail := _TAIL.match(draft.text, end):
        initial = (tail["listed"] or tail["joined"] or "").lower()
        if not initial or any(initial in initials for initials in own.initials):
            end = tail.end()
    lead = _PARTICLES_BEFORE.search(draft.lower, max(0, start - 12), start)
    if lead and own.particles.issuperset(lead[0].split()):
        start = lead.start()
    return start, end


def _label_words(draft: Draft) -> Iterator[Stretch]:
    everyone, own = draft.all_labels, draft.own_labels
    if everyone.caseless and not draft.text.isascii():
        yield from _caseless(draft.text, everyone.caseless)
    for phrase in own.phrases:
        yield from (match.span() for match in re.finditer(rf"\b{re.escape(phrase)}\b", draft.text))
    if not (everyone.words or everyone.plain_words):
        return
    spellings = _spellings(draft)
    yield from draft.places_of(
        word
        for word, key in spellings.items()
        if (key in everyone.words and (key in own.words or not draft.lexicon[word].ordinary))
        or (own.words and _overlaps_own_name(key, own, draft.lexicon))
    )
    for start, end in draft.places_of(w for w, key in spellings.items() if key in everyone.pairs):
        gap = _SEPARATOR.match(draft.text, end)
        second = WORD.match(draft.text, gap.end()) if gap else None
        if second and folded(second[0]) in everyone.pairs[folded(draft.text[start:end])]:
            yield start, second.end()
    yield from further_mentions(
        draft, (w for w, key in spellings.items() if key in own.plain_words)
    )
    for start, end in draft.places_of(own.plain_words | own.short_forms):
        if _speaks(draft, start, end):
            yield start, end
    for initials in sorted(own.initials):
        first, last = initials[0], initials[1]
        if draft.lexicon.frequency(first + last) < 4.3:
            pattern = rf"(?<![\w.]){first.upper()}(?:\. ?{last.upper()}\.|{last.upper()}\b)"
            yield from (match.span() for match in re.finditer(pattern, draft.text))


def _speaks(draft: Draft, start: int, end: int) -> bool:
    """Say whether an ordinary word is used as a name, as in "rob here" or "as mark says"."""
    before = draft.lower[max(0, start - 12) : start].rstrip(" ")
    word = draft.text[start:end]
    if before.rpartition(" ")[2] in DETERMINERS:
        return False
    if draft.lexicon[word].frequency > 6:
        return word == "Will" and draft.text.startswith((",", ".", "!", "?"), end)
    if before.endswith(NAME) and folded(word) in draft.own_labels.plain_words:
        return True
    if draft.lower.startswith(" here", end):
        return not before[-1:].isalpha()
    return bool(_SPEAKS.match(draft.lower, end))


def _overlaps_own_name(word: str, own: Forms, lexicon: Lexicon) -> bool:
    """Say whether a word is an end of the author's name, or has it at one end.

    That finds "brack" for "obrack", and an inflected "Bracka" or "#TeamBrack" for "Brack".
    """
    if len(word) < MIN_HANDLE:
        return False
    is_end = any(whole.endswith(word) or whole.startswith(word) for whole in own.words)
    ends = (word.startswith, word.endswith)
    has_name = any(has(name) for name in own.words if len(name) > MIN_HANDLE for has in ends)
    return (is_end or has_name) and lexicon[word].namelike


def _caseless(text: str, names: Collection[str]) -> Iterator[Stretch]:
    for match in CASELESS.finditer(text):
        if match[0] < "\u0e00":  # These scripts put spaces between words.
            yield from [match.span()] if match[0] in names else []
            continue
        for start in range(*match.span()):
            ends = range(start + 2, min(start + _MAX_CASELESS, match.end()) + 1)
            yield from ((start, end) for end in ends if text[start:end] in names)
