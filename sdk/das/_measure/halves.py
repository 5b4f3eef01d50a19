"""Cuts a text in two, so that the risk of an author with one text can be estimated."""

import re

#: About 70 words of English. The halves of a shorter text say too little to measure.
MIN_BYTES = 400
OVERSTATES = (
    "The risk is estimated from the two halves of each text whose author has no other. That "
    "overstates it, since halves share their subject."
)

_SENTENCE_END = re.compile(r"[.!?\u061f\u06d4\u0964]\s+|[\u3002\uff01\uff1f\n]")
_SPACE = re.compile(r"\s+")


def is_long_enough(text: str) -> bool:
    return len(text.encode()) >= MIN_BYTES


def halves(text: str) -> tuple[str, str]:
    """Cut at the sentence end that is nearest to the middle, or else at a space, or else there."""
    middle = len(text) // 2
    for border in (_SENTENCE_END, _SPACE):
        cuts = [found.end() for found in border.finditer(text, middle * 2 // 3, middle * 4 // 3)]
        if cuts:
            middle = min(cuts, key=lambda cut: abs(cut - len(text) // 2))
            break
    return text[:middle].strip(), text[middle:].strip()
