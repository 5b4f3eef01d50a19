"""Put the evidence about names together."""

import re
from collections.abc import Iterator

from das._identifiers.draft import NAME, Draft, Stretch
from das._identifiers.names.capitalised import capitalised_names
from das._identifiers.names.caseless import caseless_names
from das._identifiers.names.labels import label_names
from das._identifiers.names.uncapitalised import (
    further_mentions,
    introduced_names,
    uncapitalised_names,
    unknown_pairs,
)

_SOURCES = (
    label_names,
    capitalised_names,
    uncapitalised_names,
    unknown_pairs,
    introduced_names,
    caseless_names,
)
_ADJACENT = re.compile(rf"(?:\b[A-Z]\. ?){{0,3}}{NAME}(?:(?:[ _-]| [A-Z]\.? ){NAME})*+")
_TOUCHING = re.compile(rf"{NAME}(?:[ _-](?:{NAME}|[A-Z]\b)|(?<=[A-Z]\..)|(?<=[A-Z]\. .))")
_MAX_REPEATED = 200


def names(draft: Draft) -> Iterator[Stretch]:
    """Find people's names, and then every other mention of them in the same text."""
    found = [stretch for source in _SOURCES for stretch in source(draft)]
    yield from found
    written = {draft.text[start:end] for start, end in found}
    if written:
        yield from further_mentions(draft, written)
    for name in sorted(name for name in written if len(name) > 1 and name >= "\u3041")[
        :_MAX_REPEATED
    ]:
        yield from (match.span() for match in re.finditer(re.escape(name), draft.text))


def joined_names(draft: Draft) -> Iterator[Stretch]:
    """Make one finding of a name whose words were found one by one."""
    if _TOUCHING.search(draft.text):
        yield from (match.span() for match in _ADJACENT.finditer(draft.text) if len(match[0]) > 1)
