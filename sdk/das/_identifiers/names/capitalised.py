"""Decide which capitalised words are people's names, and which are in doubt."""

import re
from collections.abc import Iterator

from das._identifiers.draft import NAME, Draft, Stretch
from das._identifiers.lexicon import Sort
from das._identifiers.names.runs import Run, Token, runs, with_particles
from das._identifiers.names.things import is_product_or_method
from das._identifiers.vocabulary import (
    CALENDAR,
    DETERMINERS,
    FUNCTION_WORDS,
    JOB_WORDS,
    LINKING_WORDS,
    NO_PERSON,
    OFFICES,
    PERSON_OBJECT_VERBS,
    PERSON_VERBS,
    PLACE_WORDS,
    ROLES,
    TITLES,
    words,
)

_NEVER_IN_A_NAME = FUNCTION_WORDS | LINKING_WORDS | TITLES | ROLES | OFFICES | JOB_WORDS
_CALENDAR_NAMES = words("april may june august jan sun")
_BEFORE_THINGS = DETERMINERS - {"this", "her"}
_BEFORE_PEOPLE = ROLES - {"miss", "dear"}
_SHORT_NAMES = words("he do an so to my")
_OWNED = words("lab group family team paper et method study report brothers class course lecture")
_GREETINGS = words("dear hi hello hey thanks liebe lieber hallo cher chère bonjour merci danke")
_CITED = re.compile(r" et\.? al\b|,? \(?(?:19|20)\d\d[a-z]?[);]")
_BESIDE_A_NAME = re.compile(rf",? (?:and|or|nor|&) {NAME}")
_SPOKEN_TO = re.compile(
    r"\b(?:sp(?:eak|oke|oken)|talk(?:ed)?|chatted|kudos|thanks) (?:to|with) $|\bnext to $"
)
_OF_A_BODY = re.compile(r" of (?:the )?[A-Z]")
_AS_COLLEAGUE = re.compile(
    r" (?:from|in) (?:HR|IT|payroll|account(?:s|ing)|finance|sales|admin|reception|support|marketing)\b"
)
_AS_SUBJECT = re.compile(r" (?:does|did|is|was|has|wo)n't | (?:never|always|keeps|runs) ")
_TWO_HUMPS = re.compile(r"([A-Z][a-z]{3,})[A-Z][a-z]{2,}")
_MODEL_NUMBER = re.compile(r" [A-Z]{1,4}-?\d")
_GERMAN_VERBS = words("hat hatte sagt sagte meint meinte erklärt erklärte schreibt schrieb")
_GERMAN_ATTRIBUTE = re.compile(r"(?:e[mnrs]?|das|ein|[iao]m|zu[mr])$")
# Longer runs are headings, where a capital says nothing.
_MAX_NAME_WORDS = 3
# A word that is this frequent is more often a brand or a town than a person whom no list has.
_HEARD_OF = 2.3


def capitalised_names(draft: Draft) -> Iterator[Stretch]:
    """Find names by their capitals, the lists, and the words around them."""
    for run in runs(draft):
        taken = -1
        for index in range(len(run.tokens)):
            if index > taken and _is_name(run, index, draft):
                if is_product_or_method(run, draft):
                    break
                first, taken = _first(run, index, draft), _last(run, index)
                yield with_particles(draft, run.tokens[first].start), run.tokens[taken].end


def doubtful_words(draft: Draft) -> Iterator[list[Token]]:
    """Give, run by run, the words that the rules have left though they could be names."""
    for run in runs(draft):
        is_heading = len(run.tokens) > _MAX_NAME_WORDS
        doubtful = [
            token
            for index, token in enumerate(run.tokens)
            if _could_be_name(token)
            and token.key not in NO_PERSON
            and token.key not in PLACE_WORDS
            and _is_in_doubt(run, index, is_heading or draft.lexicon.capitalises_nouns)
        ]
        if doubtful:
            yield doubtful


def _is_in_doubt(run: Run, index: int, capital_is_usual: bool) -> bool:
    entry = run.tokens[index].entry
    if not entry.ordinary:
        return entry.sort is not Sort.THING or entry.frequency < 4.3
    if capital_is_usual or run.word_before in DETERMINERS:
        return False
    if index == 0 and run.opens_sentence:
        is_subject = _is_past_tense(run.word_after) or run.word_after in PERSON_VERBS
        return (is_subject or entry.sort is Sort.WORD_OR_NAME) and entry.frequency < 5.2
    return entry.sort is Sort.WORD_OR_NAME or entry.frequency < 4.3


def _could_be_name(token: Token) -> bool:
    is_date = token.key in CALENDAR and token.key not in _CALENDAR_NAMES
    return token.is_title_case and not is_date and token.key not in _NEVER_IN_A_NAME


def _is_name(run: Run, index: int, draft: Draft) -> bool:
    token = run.tokens[index]
    if _follows_title(run, index) or _is_placed_as_person(run, index, draft):
        return True
    if not token.is_title_case:
        humps = _TWO_HUMPS.fullmatch(token.word)
        return humps is not None and draft.lexicon[humps[1]].sort is Sort.NAME
    if token.key in TITLES or token.key in ROLES:
        return False
    if _opens_full_name(run, index, draft) or _is_unusual_pair(run, draft):
        return True
    if token.key in _NEVER_IN_A_NAME and token.key != "will":
        return False
    if _CITED.match(draft.text, token.end) and token.key not in CALENDAR:
        is_thing = token.entry.sort in (Sort.WORD, Sort.THING)
        if not is_thing or draft.text.startswith(" et", token.end):
            return True
    if token.entry.namelike:
        return not _names_a_thing(run, index, draft)
    if token.entry.sort is Sort.PLACE_OR_NAME and len(run.tokens) == 1:
        return run.word_before not in ("in", "near", "of", "at", "from", "visit", "visited")
    return _is_word_used_as_name(run, index, draft)


def _is_placed_as_person(run: Run, index: int, draft: Draft) -> bool:
    """Say whether a name that is also a word, a month or a place stands where a person would."""
    token, entry = run.tokens[index], run.tokens[index].entry
    is_listed = entry.familiar or entry.given or token.key in _CALENDAR_NAMES
    if not is_listed or token.key in NO_PERSON or index < len(run.tokens) - 1:
        return False
    if not token.is_title_case or token.key in _NEVER_IN_A_NAME - {"will"}:
        return False
    if _AS_COLLEAGUE.match(draft.text, token.end):
        return entry.given or not run.opens_sentence
    if entry.given and _SPOKEN_TO.search(draft.lower, max(0, token.start - 16), token.start):
        return True
    if entry.sort is not Sort.WORD_OR_NAME or not entry.familiar or run.word_before in DETERMINERS:
        return False
    in_apposition = not index and run.before in _BEFORE_PEOPLE and run.gap_before == " ("
    is_subject = entry.given and _AS_SUBJECT.match(draft.text, token.end)
    is_paired = not (run.opens_sentence and not index) and _BESIDE_A_NAME.match(
        draft.text, token.end
    )
    return bool(in_apposition or is_subject or is_paired)


def _follows_title(run: Run, index: int) -> bool:
    token = run.tokens[index]
    if index:
        title = run.tokens[index - 1].key
        has_stop = token.start - run.tokens[index - 1].end > 1
    else:
        title, has_stop = run.before if run.gap_before in (" ", ". ") else "", run.opens_sentence
    if title not in TITLES or token.key in TITLES or (title == "ms" and not token.entry.familiar):
        return title == "ms" and _is_after_ms(run, index)
    if has_stop and len(title) > 4:
        return False  # "I saw the doctor. Nothing helped."
    is_surname = token.entry.familiar or token.key in _SHORT_NAMES
    return token.word != "I" and (token.key not in _NEVER_IN_A_NAME or is_surname)


def _is_after_ms(run: Run, index: int) -> bool:
    """Tell the title from milliseconds and from "MS Word"."""
    return index > 0 and run.tokens[index - 1].word == "Ms"


def _opens_full_name(run: Run, index: int, draft: Draft) -> bool:
    """Say whether a given name and a family name begin here, though either may be a word too."""
    token, rest = run.tokens[index], run.tokens[index + 1 : index + 4]
    family = next((other for other in rest if not other.is_initial), None)
    if family is None or not _could_be_name(family) or family.key in PLACE_WORDS:
        return False
    if not token.entry.given or token.key in PLACE_WORDS or token.key in LINKING_WORDS:
        return False
    if token.entry.sort in (Sort.NAME, Sort.PLACE_OR_NAME):
        return not (index and run.tokens[index - 1].key in PLACE_WORDS)
    if (token.key in FUNCTION_WORDS and token.key != "will") or token.key in NO_PERSON:
        return False
    if family.entry.namelike or draft.text[rest[0].start + 1 : rest[0].start + 2] == ".":
        return token.entry.familiar or token.entry.frequency < 4.5
    if len(run.tokens) > _MAX_NAME_WORDS or run.word_before in DETERMINERS:
        return False
    if family.entry.sort is Sort.WORD:
        return token.entry.familiar and not run.opens_sentence and token.key not in CALENDAR
    return token.entry.familiar or (family.entry.familiar and not run.opens_sentence)


def _is_unusual_pair(run: Run, draft: Draft) -> bool:
    """Say whether two ordinary words make a name, as "Wren Hollow" does: the first is short and rare."""
    if len(run.tokens) != 2 or run.word_before in DETERMINERS or draft.lexicon.capitalises_nouns:
        return False
    first, second = run.tokens
    is_heading = run.opens_sentence and not run.word_after
    is_rare = first.entry.ordinary and first.entry.frequency < 3.6 and 2 < len(first.word) < 7
    fits = _could_be_name(first) and _could_be_name(second) and second.key not in PLACE_WORDS
    return is_rare and fits and not is_heading and not second.key.endswith("s")


def _names_a_thing(run: Run, index: int, draft: Draft) -> bool:
    """Say whether a word that could be a name stands for a place or a product here."""
    token = run.tokens[index]
    neighbours = run.tokens[max(0, index - 1) : index + 2]
    if sum(other.entry.namelike and other.is_title_case for other in neighbours) > 1:
        return False
    if token.entry.frequency < _HEARD_OF or run.gap_after == "'" or run.after in _OWNED:
        return False
    if any(other.key in PLACE_WORDS for other in neighbours):
        return True
    if index == 0 and run.word_before == "in" and token.entry.sort is Sort.RARE:
        return len(run.tokens) == 1 and token.entry.frequency >= 3
    if token.entry.given or run.word_after in PERSON_VERBS:
        return False
    has_determiner = index == 0 and run.word_before in _BEFORE_THINGS
    return has_determiner or bool(_MODEL_NUMBER.match(draft.text, token.end))


def _is_word_used_as_name(run: Run, index: int, draft: Draft) -> bool:
    """Say whether the words around an ordinary or well-known word make it a person."""
    token, entry = run.tokens[index], run.tokens[index].entry
    if len(run.tokens) > _MAX_NAME_WORDS or token.key in NO_PERSON:
        return False
    before = run.tokens[index - 1].key if index else run.word_before
    is_last, opens = index == len(run.tokens) - 1, index == 0 and run.opens_sentence
    acts = run.word_after in PERSON_VERBS and before not in DETERMINERS
    if token.key in CALENDAR:
        is_cued = before in _GREETINGS | _BEFORE_PEOPLE | PERSON_OBJECT_VERBS or acts
        return token.key in _CALENDAR_NAMES and is_cued and not run.after[:1].isdigit()
    if len(before) == 1 and index and draft.text[token.start - 2 : token.start] == ". ":
        is_listed = before != "i" and entry.sort is Sort.WORD_OR_NAME and entry.familiar
        return is_listed or run.word_before in ("by", "with") or acts
    if index and draft.text[run.tokens[index - 1].end : token.start].strip() in (
        "van",
        "von",
        "van der",
        "van den",
    ):
        return not draft.lexicon.capitalises_nouns
    if entry.sort is not Sort.WORD_OR_NAME:
        return _is_unlisted_word_a_name(run, index, draft)
    if before in ROLES or before in PERSON_OBJECT_VERBS or (acts and is_last and entry.familiar):
        return True
    if draft.lexicon.capitalises_nouns:
        return (
            is_last
            and entry.frequency < 4.9
            and not _GERMAN_ATTRIBUTE.search(before)
            and (run.word_after in _GERMAN_VERBS or before in ("von", "mit", "bei", "laut"))
        )
    if opens:
        is_addressed = not run.before and re.match(r" ?[,:-]+\s*\n", draft.text[token.end :][:8])
        is_paired = run.word_after == "and" or run.gap_after == "'"
        is_rarely_word = entry.frequency < 5.2 and run.word_after in ("is", "was", "has", "will")
        is_owner = run.gap_after == "'" and entry.frequency < 5
        is_subject = entry.frequency < 5.2 and _is_past_tense(run.word_after)
        likely = (
            is_addressed
            or is_owner
            or is_subject
            or (entry.given and (is_paired or is_rarely_word))
        )
        return is_last and entry.familiar and bool(likely)
    if not entry.given and _OF_A_BODY.match(draft.text, token.end):
        return False  # "House of Representatives"
    is_alone = len(run.tokens) == 1 or (is_last and index == 1 and run.opens_sentence and acts)
    is_listed_well = entry.familiar or acts or run.before == NAME or entry.frequency < 4.5
    return is_alone and is_listed_well and before not in DETERMINERS and before != "in"


def _is_unlisted_word_a_name(run: Run, index: int, draft: Draft) -> bool:
    entry = run.tokens[index].entry
    if index or run.opens_sentence or draft.lexicon.capitalises_nouns or entry.frequency >= 4.8:
        return False
    if run.word_before in _BEFORE_PEOPLE or run.word_before == NAME:
        return entry.ordinary or entry.frequency < 4.2
    acts = run.word_after in PERSON_VERBS and run.word_before not in DETERMINERS
    is_unusual = len(run.tokens) == 1 and entry.frequency < 3.3 and len(run.tokens[0].word) < 8
    stands_out = is_unusual and run.word_before not in DETERMINERS and not run.after[:1].isdigit()
    return entry.ordinary and (acts or stands_out or run.word_before in PERSON_OBJECT_VERBS)


def _is_past_tense(word: str) -> bool:
    return word.endswith("ed") and len(word) > 4


def _first(run: Run, index: int, draft: Draft) -> int:
    """Widen a name to the left, over initials and given names."""
    first = index
    while first and index - first < _MAX_NAME_WORDS:
        token, entry = run.tokens[first - 1], run.tokens[first - 1].entry
        opens = first == 1 and run.opens_sentence
        if token.is_initial:
            belongs = token.word not in "IA" or draft.text[token.end] == "."
        elif not _could_be_name(token) or (token.key in NO_PERSON and not entry.given):
            belongs = False
        elif opens or len(run.tokens) > _MAX_NAME_WORDS or draft.lexicon.capitalises_nouns:
            belongs = entry.namelike or (entry.given and entry.frequency < 4.8)
        else:
            belongs = entry.sort is not Sort.WORD or not run.tokens[index].entry.given
        if not belongs:
            break
        first -= 1
    return first


def _last(run: Run, index: int) -> int:
    """Widen a name to the right, over initials and family names."""
    last, full_words = index, int(not run.tokens[index].is_initial)
    for position in range(index + 1, min(index + 7, len(run.tokens))):
        token, entry = run.tokens[position], run.tokens[position].entry
        follows_initial = run.tokens[position - 1].is_initial
        if token.is_initial:
            is_word = token.word in "IA" and run.gap_after[:1] != "." and token is run.tokens[-1]
            belongs = not is_word
        elif token.word.isupper():
            belongs = entry.namelike and len(token.word) > 3
        elif not _could_be_name(token):
            belongs = token is run.tokens[-1] and token.key in _SHORT_NAMES and not follows_initial
        else:
            is_second = full_words < 2 and not (follows_initial and full_words)
            belongs = is_second or entry.sort not in (Sort.WORD, Sort.THING) or token.key == "jr"
        if not belongs:
            break
        last, full_words = position, full_words + (not token.is_initial)
    return last
