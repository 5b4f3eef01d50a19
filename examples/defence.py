"""A defence to measure. From the repository's root:

    das audit CORPUS --defence examples.defence:keep_common_words

A defence takes one text and returns it rewritten, or empty to withhold it. It sees no id or label.
"""

import re

_LONG_WORD = re.compile(r"[^\W\d_]{9,}")
_FEWEST_WORDS = 10


def keep_common_words(text: str) -> str:
    """Lower the case, even the spacing, and mask long words, which tend to be the rare ones."""
    words = _LONG_WORD.sub("_", text.lower()).split()
    return " ".join(words) if len(words) >= _FEWEST_WORDS else ""
