"""The one rule for capitals: a word takes the form that most texts give it in mid-sentence."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping

from das._editing.languages import per_million
from das._editing.vocabulary import ACRONYMS, HOMOGRAPHS

# With fewer texts behind it, a form may be one author's quirk.
_ENOUGH_TEXTS = 3
#: Uses in a million words, from which a word is surely no name.
EVERYDAY = 500

_IN_MID_SENTENCE = re.compile(r" (?<=[\w,] )([^\W\d_]++)")
_SHOUT = re.compile(r" [^\W\d_a-z]{2,}+(?:[ ,']{1,2}+[^\W\d_a-z]++\b){2,}+")
_LOWER_START = re.compile(r"[.!?](?<!\..) ++[a-z]")
_UPPER_START = re.compile(r"[.!?] ++[^\Wa-z]")
_DOTLESS_LANGUAGES = ("tr", "az", "crh")
_ROMAN = re.compile(r"[IVX]{2,5}")


def forms_in(text: str) -> set[str]:
    """The forms that a text votes for. A shout, or a text typed in lower case, casts no vote."""
    if text.islower() or len(_LOWER_START.findall(text)) > len(_UPPER_START.findall(text)):
        return set()
    return set(
        _IN_MID_SENTENCE.findall(_SHOUT.sub(lambda run: "." if run[0].isupper() else run[0], text))
    )


def usual_forms(votes: Counter[str], language: str) -> dict[str, str]:
    """The winning form of each word, by its lower case."""
    rivals = defaultdict(list)
    for form in votes:
        rivals[lower(form, language)].append(form)
    usual = {}
    for word, forms in rivals.items():
        # A tie goes to lower case, and then to a single capital.
        best = max(forms, key=lambda form: (votes[form], form.islower(), form.istitle(), form))
        is_settled = votes[best] >= _ENOUGH_TEXTS or best == word
        usual[word] = best if is_settled else _without_evidence(best, language)
    return usual


def usual_form(word: str, usual: Mapping[str, str], language: str) -> str:
    """How a word is written in mid-sentence."""
    key = lower(word, language)
    if key == "i" and language == "en":
        return "I"
    if len(word) == 1:
        return word
    is_everyday = per_million(key, language) >= EVERYDAY
    is_mixed = not (word.islower() or word.isupper() or word.istitle())
    if (is_mixed and len(word) <= 3 and not is_everyday) or _ROMAN.fullmatch(word):
        return word
    if key in ACRONYMS:
        return key if is_everyday and not word.isupper() else word
    if key in HOMOGRAPHS and not word.isupper():
        return word
    return usual.get(key) or _without_evidence(word, language)


def _without_evidence(form: str, language: str) -> str:
    """A form stays as written, unless it is a common word in capitals that it cannot need."""
    word = lower(form, language)
    # The shorter a word in capitals, the likelier it is an acronym.
    if form.isupper():
        least = 1 if len(form) >= 5 else 40 if len(form) == 4 else 200
    else:
        least = EVERYDAY if language != "de" else 4 * EVERYDAY
    return word if per_million(word, language) >= least else form


def lower(word: str, language: str) -> str:
    """Lower case that keeps the dotted and the dotless i apart."""
    if language in _DOTLESS_LANGUAGES:
        return word.replace("I", "\u0131").replace("\u0130", "i").lower()
    return word if "\u0130" in word else word.lower()


def _is_turkish(word: str, language: str) -> bool:
    """Whether a word's i keeps its dot as a capital. A text may mix Turkish with another language."""
    if language in _DOTLESS_LANGUAGES:
        return per_million(word, "tr") >= per_million(word, "en")
    return (
        language in ("en", "de", "")
        and per_million(word, "tr") > 20 * per_million(word, language or "en") + 5
    )


def capitalise(word: str, language: str) -> str:
    """The word as a sentence's first. Names such as iPhone, and letters without a capital, stay."""
    first = word[0]
    if not word.partition("-")[0].partition("'")[0].islower():
        return word
    if first == "i" and _is_turkish(word, language):
        return "\u0130" + word[1:]
    if language == "nl" and word.startswith("ij"):
        return "IJ" + word[2:]
    is_symbol = len(word) <= 2 and "\u03b1" <= first <= "\u03c9" and language != "el"
    if is_symbol or lower(first.title(), language) != first:
        return word
    return first.title() + word[1:]
