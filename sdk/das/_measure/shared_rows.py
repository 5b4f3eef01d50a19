"""Finds the rows that many authors share word for word, such as a form's default answer.

They name no one. Counted as safe, thousands of them would hide a hundred posts that are all linked.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence

MIN_SHARING_AUTHORS = 3

# Numbers are passed over too, since a template is filled in with an order's number or a date.
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_ASCII_NOT_LETTERS = bytes(code for code in range(128) if not chr(code).isalpha())


def shared_rows(texts: Sequence[str], authors: Sequence[Hashable]) -> list[list[int]]:
    """Group the places of the texts that are shared. One without an author counts as another's."""

    def people(places: Sequence[int]) -> int:
        return len({authors[place] or place for place in places})

    copies: dict[str, list[int]] = defaultdict(list)
    for place, text in enumerate(texts):
        copies[text].append(place)
    groups: dict[str, list[int]] = defaultdict(list)
    for text, places in copies.items():
        # A variant that one author alone repeats, with their own number or emoji, links them.
        if len(places) == 1 or people(places) > 1:
            groups[_letters(text) or text] += places
    return [sorted(group) for group in groups.values() if people(group) >= MIN_SHARING_AUTHORS]


def _letters(text: str) -> str:
    # The pattern takes its time for each match, and this leaves it few.
    fewer = text.casefold().encode().translate(None, _ASCII_NOT_LETTERS).decode()
    return fewer if fewer.isascii() else _NOT_LETTERS.sub("", fewer)
