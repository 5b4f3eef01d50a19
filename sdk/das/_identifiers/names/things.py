"""Tell a product, a method or a data set from the person whose name it could be."""

import re
from itertools import islice

from das._identifiers.draft import Draft
from das._identifiers.names.runs import Run, Token
from das._identifiers.vocabulary import PERSON_VERBS, ROLES, THING_NOUNS, TITLES, words

_POINTERS = words("a an the my these those new old")
_ALSO_VERBS = words("test string strap pedal benchmark distance")
# After these, a name and a noun are two objects: "I gave Ferrow strings".
_GIVING = words(
    "give gave gives send sent lend lent show showed sold owe bought help let make made"
)
_PEOPLE = TITLES | ROLES
_JOINED_CODE = re.compile(r"-(?:[A-Z]{1,3}\d|\d{1,3}[A-Z])")
_MODEL_CODE = re.compile(r" (?:[A-Z]{1,6}-?\d|\d{1,3}-\d{1,3}[A-Z])")
_COURSE = re.compile(r" \S+ (?:class|course|module|lecture|seminar|section|lab|exam)")
_MAX_WORDS = 3


def is_product_or_method(run: Run, draft: Draft) -> bool:
    """Say whether the words around a run show that all of it names a thing."""
    named_by = (token for token in run.tokens if not _points(token, run, draft))
    tokens = list(islice(named_by, _MAX_WORDS + 1))
    if not tokens or len(tokens) > _MAX_WORDS or draft.lexicon.language != "en":
        return False
    if run.before in _PEOPLE or run.gap_after == "'" or run.word_after in PERSON_VERBS:
        return False
    if any(token.key in _PEOPLE for token in tokens):
        return False
    is_pointed_at = run.word_before in _POINTERS or tokens[0] is not run.tokens[0]
    # A letter at the end is the start of a model number, as in "Martin D-18".
    has_letter = len(tokens) > 1 and tokens[-1].is_initial
    end = tokens[-2 if has_letter else -1].end
    named = [token for token in tokens if token.is_title_case and token.key not in THING_NOUNS]
    is_one_surname = len(named) == 1 and not named[0].entry.given and len(tokens) == 1
    if _MODEL_CODE.match(draft.text, end):
        return (is_pointed_at or run.word_before.isdigit()) and not _COURSE.match(draft.text, end)
    if _JOINED_CODE.match(draft.text, end):
        return is_pointed_at or is_one_surname
    if len(named) > 1 and any(token.entry.given for token in named):
        return False  # A full name.
    if tokens[-1].key in THING_NOUNS:
        return is_pointed_at or len(named) == 1
    if run.word_after not in THING_NOUNS:
        return False
    could_be_verb = run.after in _ALSO_VERBS or run.after.endswith("s")
    is_qualifier = is_one_surname and not run.opens_sentence and not could_be_verb
    return is_pointed_at or (is_qualifier and run.word_before not in _GIVING)


def _points(token: Token, run: Run, draft: Draft) -> bool:
    """Say whether a word is one such as "The". "A" is an initial, unless it opens a sentence."""
    if token.is_initial and (token is not run.tokens[0] or not run.opens_sentence):
        return False
    return token.key in _POINTERS and draft.text[token.end : token.end + 1] != "."
