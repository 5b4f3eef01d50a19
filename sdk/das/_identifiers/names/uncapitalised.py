"""Find names in lower case or in capitals, and further mentions of names that are known."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from das._identifiers.draft import NAME, Draft, Stretch
from das._identifiers.gazetteer import gazetteer
from das._identifiers.lexicon import Lexicon, Sort
from das._identifiers.vocabulary import (
    DETERMINERS,
    FUNCTION_WORDS,
    LINKING_WORDS,
    PARTICLES,
    PERSON_OBJECT_VERBS,
    PERSON_VERBS,
    ROLES,
    TITLES,
    WORD,
    words,
)

_CUE_WORDS = (TITLES - {"ms"}) | ROLES | PERSON_OBJECT_VERBS
_NEVER_REPEATED = PARTICLES | FUNCTION_WORDS | LINKING_WORDS | TITLES
_INTRODUCTION = re.compile(
    r"(?:\b(?:(?:my|his|her|first|last|full) name(?: is| was|'s|:)|surname is|signed(?: by)?|heiße"
    r"|(?:reviewed|written|submitted|prepared) by(?=:)"
    r"|mein name ist|m'appelle|me llamo|mi chiamo|jag heter|меня зовут|με λένε)|(?m:^)name:)[ :]{1,3}"
)
_INTRODUCING_WORDS = words("""
    name surname signed reviewed written submitted prepared heiße appelle llamo chiamo heter зовут
    λένε""")
_NEXT_WORD = re.compile(rf"[ _.]({WORD.pattern}(?:-{WORD.pattern})?)")
_AFTER_CUE = re.compile(rf"\.? ({WORD.pattern})")
_AS_SUBJECT = re.compile(
    rf"'s | (?:is|was|has|never|always|[a-z]{{3,12}}ed|{'|'.join(sorted(PERSON_VERBS))})\b"
)
_JARGON_ENDINGS = ("s", "ing", "ed", "ual", "nal", "zer", "tion", "ity", "ly", "ive", "ble", "ic")
_SENTENCE_START = re.compile(r"(?:^|[.!?\n])\W{0,3}$")


def uncapitalised_names(draft: Draft) -> Iterator[Stretch]:
    """Find listed given names that are no words, and unknown words after a cue such as "dr"."""
    lexicon, given = draft.lexicon, gazetteer().given
    candidates = [
        word for word in draft.words & given if len(word) > 2 and lexicon[word].sort is Sort.NAME
    ]
    for start, end in draft.places_of(candidates):
        word = draft.text[start:end]
        is_part = draft.text[max(0, start - 1) : start] == "'" or draft.text[end : end + 2] == "'t"
        if is_part or (word[0].isupper() and not word.isupper()):
            continue
        whole_end = _with_family_name(draft, end)
        if (
            whole_end > end and not (lexicon[word].has_meaning and lexicon[word].frequency > 4.5)
        ) or (_stands_alone(word, lexicon) and not _is_one_of_many(draft, start)):
            yield start, whole_end
    yield from _family_names(draft)
    for start, end in draft.places_of(_CUE_WORDS):
        match = _AFTER_CUE.match(draft.text, end)
        if match and not match[1].istitle() and _fits_cue(draft, draft.lower[start:end], match):
            yield match.start(1), _with_family_name(draft, match.end())


def _family_names(draft: Draft) -> Iterator[Stretch]:
    """Find listed family names that are no words, where they act as people do."""
    lists, lexicon = gazetteer(), draft.lexicon
    candidates = (
        word
        for word in (draft.words & lists.family) - lists.given
        if len(word) > 4 and lexicon[word].sort is Sort.NAME and not lexicon[word].has_meaning
    )
    for start, end in draft.places_of(candidates):
        if not draft.text[start:end].istitle() and _AS_SUBJECT.match(draft.lower, end):
            before = draft.lower[max(0, start - 8) : start].split()
            if not before or before[-1] not in DETERMINERS:
                yield start, end


def _is_one_of_many(draft: Draft, start: int) -> bool:
    """Say whether "a" comes before a word, as in "a marshall stack"."""
    return draft.text.endswith((" a ", " an "), 0, start)


def unknown_pairs(draft: Draft) -> Iterator[Stretch]:
    """Find two words in a row that no list has ever seen, as a name in lower case would be."""
    unknown = {
        word
        for word in draft.lexicon.unheard_of(draft.words)
        if len(word) > 3 and not word.endswith(_JARGON_ENDINGS)
    }
    if len(unknown) < 2:
        return
    places = draft.places_of(word for word in unknown if draft.lexicon[word].sort is Sort.RARE)
    for (start, gap), (resumes, end) in pairwise(places):
        if (
            draft.text[gap:resumes] == " "
            and draft.text[start:end].isascii()
            and _is_one_case(draft.text[start:end])
        ):
            yield start, end


def _is_one_case(words: str) -> bool:
    return words.islower() or words.isupper()


def _stands_alone(word: str, lexicon: Lexicon) -> bool:
    entry = lexicon[word]
    # In English, the common words that are still classed as names are those such as "mike".
    if entry.has_meaning and not (
        lexicon.language == "en" and entry.familiar and entry.frequency > 3.9
    ):
        return False
    if word.isupper():
        return entry.familiar and len(word) > 4  # Shorter ones are acronyms: ADAM, ELMO, BERT.
    return entry.familiar or (len(word) > 4 and entry.frequency < 3.5)


def _fits_cue(draft: Draft, cue: str, match: re.Match[str]) -> bool:
    entry = draft.lexicon[match[1]]
    if cue in ("mr", "mrs", "dr", "prof") and entry.sort is Sort.WORD_OR_NAME:
        return entry.familiar and entry.frequency < 5.6
    if cue in TITLES:
        return entry.namelike
    is_unknown = entry.sort is Sort.NAME or (entry.sort is Sort.RARE and entry.frequency < 2.5)
    return is_unknown and match[0][0] == " " and len(match[1]) > 3 and match[1].islower()


def introduced_names(draft: Draft) -> Iterator[Stretch]:
    """Find what follows "my name is", even where it is an ordinary word."""
    if not draft.words & _INTRODUCING_WORDS:
        return
    for cue in _INTRODUCTION.finditer(draft.lower):
        first = WORD.match(draft.text, cue.end())
        if not first or first[0].lower() in FUNCTION_WORDS | LINKING_WORDS | TITLES:
            continue
        entry, is_weak = draft.lexicon[first[0]], "signed" in cue[0]
        if entry.namelike or (not is_weak and (first[0].istitle() or entry.given)):
            end = _with_family_name(draft, first.end())
            second = _NEXT_WORD.match(draft.text, end)
            if second and second[0][0] == " " and _is_cased_like(second[1], first[0]):
                end = second.end()
            yield first.start(), end


def _is_cased_like(family: str, given: str) -> bool:
    is_shouted = family.isupper() and given.isupper() and family.lower() not in _NEVER_REPEATED
    return len(family) > 1 and (family.istitle() or is_shouted)


def _with_family_name(draft: Draft, end: int) -> int:
    """Move a name's end over up to two more words that are no ordinary ones."""
    position = end
    for _ in range(3):
        match = _NEXT_WORD.match(draft.text, position)
        if not match:
            break
        entry, position = draft.lexicon[match[1]], match.end()
        is_surname = entry.sort is Sort.WORD_OR_NAME and entry.familiar and entry.frequency < 5.1
        if entry.sort is Sort.NAME or (entry.sort is Sort.RARE and entry.frequency < 3.1):
            end = position
        elif is_surname and not match[1].endswith("s"):
            return position
        elif match[1] not in PARTICLES:
            break
    return end


def further_mentions(draft: Draft, names: Iterable[str]) -> Iterator[Stretch]:
    """Find the words of names that are known to be in a text, such as a bare surname."""
    known = {word.lower() for name in names for word in WORD.findall(name) if len(word) > 1}
    for start, end in draft.places_of(known - _NEVER_REPEATED):
        word = draft.text[start:end]
        entry = draft.lexicon[word]
        if entry.sort is Sort.WORD and entry.frequency > 5.3:
            continue
        in_any_case = entry.namelike and len(word) > 2 and not entry.has_meaning
        if in_any_case or (word.istitle() and not _reads_as_word(draft, start, end)):
            yield start, end


def _reads_as_word(draft: Draft, start: int, end: int) -> bool:
    """Tell "Long waits annoyed us" from "Long was late", and "May 5" from "May"."""
    following = draft.lower[end : end + 16]
    if re.match(r" \d", following):
        return True
    if draft.lexicon[draft.text[start:end]].frequency < 5.3:
        return False
    next_word = following.split()[0] if following[:1] == " " and following.strip() else ""
    is_subject = next_word in PERSON_VERBS | FUNCTION_WORDS | {"", "and", "also", "then", NAME}
    opens = _SENTENCE_START.search(draft.text, max(0, start - 4), start) or not start
    return bool(opens) and not is_subject and not next_word.endswith("ed")
