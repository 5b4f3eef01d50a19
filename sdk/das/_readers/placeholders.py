"""Tells the labels that stand for nobody, such as "n/a" and "[deleted]", from people's."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

#: The labels of the documents that have any, by id.
Labels = Mapping[str, frozenset[str]]

# It matches a label's letters and digits alone, in lower case.
_PLACEHOLDER = re.compile(
    r"an?anonymous\w*|anon|anonym(?:e|o|us|ous)?|an[oóô]nimo|匿名(?:用户)?|аноним"
    r"|anon(?:ymous)?(?:user|author|reviewer|referee|coward|customer|poster)"
    r"|unknown(?:user|author|reviewer|sender)?|unbekannt|inconnu|desconocido"
    r"|na|nan|none|null|nil|undefined|missing|blank|empty|unspecified|unsigned|nobody"
    r"|not(?:available|applicable|given|known|provided|specified)|no(?:name|author)"
    r"|(?:deleted|removed)(?:user|account)?|(?:user|account)(?:deleted|removed)|redacted|withheld"
    r"|guest|(?:amazon|kindle)customer|agoogleuser"
)
_GIVEN_NAMES = ("Na", "Nan", "Nil", "Blank")


def without_placeholders(labels: Labels) -> dict[str, frozenset[str]]:
    placeholders = set(filter(_is_placeholder, texts_by_label(labels)))
    people = {name: own - placeholders if placeholders else own for name, own in labels.items()}
    return {name: own for name, own in people.items() if own}


def count_authors(labels: Labels) -> int:
    return sum(not _is_placeholder(label) for label in texts_by_label(labels))


def texts_by_label(labels: Labels) -> Counter[str]:
    return Counter(label for own in labels.values() for label in own)


def letters_and_digits(label: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", label).casefold())


@lru_cache(maxsize=1 << 15)
def _is_placeholder(label: str) -> bool:
    if label in _GIVEN_NAMES:
        return False
    # Databases write \N for a null.
    is_mark = label == "\\N" or not label.strip("-?._*/()[]<> \N{EN DASH}\N{EM DASH}")
    return is_mark or bool(_PLACEHOLDER.fullmatch(letters_and_digits(label)))
