"""Makes what a volunteer types comparable with what an editor or a website made of it."""

import unicodedata

# What stands for a quote or a dash, though Unicode does not class it as one.
_QUOTES = {
    "'",
    '"',
    "`",
    "\N{ACUTE ACCENT}",
    "\N{MODIFIER LETTER APOSTROPHE}",
    "\N{PRIME}",
    "\N{DOUBLE PRIME}",
    "\N{SINGLE LOW-9 QUOTATION MARK}",
    "\N{DOUBLE LOW-9 QUOTATION MARK}",
}
_MINUS = "\N{MINUS SIGN}"


def as_typed(value: str) -> str:
    """The value without regard to case, spacing, or the style of its quotes and dashes."""
    plain = unicodedata.normalize("NFKC", "".join(map(_on_a_keyboard, value)))
    return " ".join(plain.casefold().split())


def letters(value: str) -> str:
    """Only the value's letters and digits, without case or accents."""
    decomposed = unicodedata.normalize("NFKD", as_typed(value))
    return "".join(filter(str.isalnum, decomposed))


def _on_a_keyboard(character: str) -> str:
    category = unicodedata.category(character)
    if character in _QUOTES or category in ("Pi", "Pf"):
        return "'"
    if character == _MINUS or category == "Pd":
        return "-"
    # Such as a soft hyphen, or a mark of direction. Nobody sees them.
    return "" if category == "Cf" else character
