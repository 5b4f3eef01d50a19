"""The built-in defence, and how much of a text a defence leaves."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

_GREETING = re.compile(
    r"\A\W*(?:(?:hi|hello|hey|dear|greetings|good (?:morning|afternoon|evening))\b(?: [\w.'&]+){0,3} ?[\n,:!]"
    r"|(?:[\w.'&/]+ ?){1,3}[,:-]+[^\S\n]*\n)"
)
_SIGN_OFF = re.compile(
    r"(?:\n|(?<=[.!?]) )[^\S\n]*(?:(?:(?:best|kind|warm|warmest|many|sincere) )?"
    r"(?:regards|wishes|thanks|thank you|thx|cheers|sincerely|yours(?: "
    r"truly| sincerely)?|best|love|take care)"
    # On its own line, or with no more than a name after it.
    r"[,.!]*(?:(?: [\w.']+){0,2}[^\S\n]*(?:\n|\Z))|-- ?\n)"
)
_NAME_LINES = re.compile(r"(?:\n\W*(?:[\w.']+ ?){0,2}\w+[^\S\n]*)+\Z")
# A signature is looked for this far from the end, and never takes over half of a text.
_ENDING_CHARACTERS = 250
_WORD = re.compile(r"\w+")


def normalise(text: str) -> str:
    """Lower case, single spaces, no punctuation but full stops, and no greeting or sign-off."""
    text = unicodedata.normalize("NFKC", text).casefold().strip()
    if greeting := _GREETING.match(text[:60]):
        text = text[greeting.end() :]
    ending = max(len(text) - _ENDING_CHARACTERS, len(text) // 2)
    if sign_off := _SIGN_OFF.search(text, ending) or _NAME_LINES.search(
        text, max(ending, len(text) - 40)
    ):
        text = text[: sign_off.start()]
    text = re.sub(r"[.!?\u3002]+(?=\W|\Z)|\u3002", "\0", re.sub("['\u2019\0]", "", text))
    text = "".join(
        " " if unicodedata.category(character)[0] in "PS" else character for character in text
    )
    return ". ".join(filter(None, (" ".join(part.split()) for part in text.split("\0")))) + "."


def survival(pairs: Iterable[tuple[str, str]]) -> tuple[float, float]:
    """Of originals and their rewritings: the share of words kept, and the ratio of lengths."""
    kept = 0
    words = 0
    before = 0
    after = 0
    for original, rewritten in pairs:
        old, new = (
            Counter(_WORD.findall(re.sub("['\u2019]", "", text.casefold())))
            for text in (original, rewritten)
        )
        kept += (old & new).total()
        words += old.total()
        before += len(original)
        after += len(rewritten)
    return kept / max(words, 1), after / max(before, 1)
