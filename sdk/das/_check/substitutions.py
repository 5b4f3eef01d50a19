"""Turns a form into its equivalent, everywhere in a text but in quotations, code and names."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from das._check.equivalents import EQUIVALENTS, Equivalent
from das._editing.verbatim import set_aside
from das._rewriting.facts import QUOTATION
from das_linking import Span

_SENTENCE_START = re.compile(r"(?:^|[.!?\u2026][\"')]? |\n)$")
# A filler that most of the background's texts have gives no one away.
_USUAL_SHARE = 0.5


def commoner_forms(text: str, background: Sequence[str]) -> list[Equivalent]:
    """List the text's forms whose equivalent more of the background's texts use."""
    lowered = [other.lower() for other in background]

    def users(form: str) -> int:
        pattern = _pattern(Equivalent(form, ""))
        return sum(form.lower() in other and bool(pattern.search(other)) for other in lowered)

    return [
        one
        for one in EQUIVALENTS
        if places(one, text)
        and users(one.old) < (users(one.new) if one.new else _USUAL_SHARE * len(background))
    ]


def places(equivalent: Equivalent, text: str) -> list[Span]:
    """Find where the old form can be replaced."""
    if equivalent.old.lower() not in text.lower():
        return []
    fixed = list(_fixed(text))
    return [
        Span(*found.span())
        for found in _pattern(equivalent).finditer(text)
        if not any(start < found.end() and found.start() < end for start, end in fixed)
        and not (equivalent.new and _is_name(found))
    ]


def substitute(text: str, equivalents: Iterable[Equivalent]) -> str:
    for equivalent in equivalents:
        for span in reversed(places(equivalent, text)):
            rest = equivalent.new + text[span.end :]
            if _starts_sentence(text, span.start):
                rest = rest[:1].upper() + rest[1:]
            text = text[: span.start] + rest
    return text.strip()


@cache
def _pattern(equivalent: Equivalent) -> re.Pattern[str]:
    form = rf"(?<![\w'\[/@.-]){re.escape(equivalent.old)}(?![\w'\]/@-]|\.\w)"
    return re.compile(equivalent.before + form + equivalent.after, re.IGNORECASE)


def _fixed(text: str) -> Iterator[tuple[int, int]]:
    for found in QUOTATION.finditer(text):
        yield found.span()
    for line in re.finditer(r"^(?:>|&gt;).*", text, re.MULTILINE):
        yield line.span()
    for code in set(set_aside(text)[1]):
        yield from (found.span() for found in re.finditer(re.escape(code), text))


def _is_name(found: re.Match[str]) -> bool:
    """Say whether it has a capital in mid-sentence, as in "the Labour Party"."""
    has_capital = found[0][0].isupper() and not re.match(r"I\b", found[0])
    return has_capital and not _starts_sentence(found.string, found.start())


def _starts_sentence(text: str, place: int) -> bool:
    return place == 0 or bool(_SENTENCE_START.search(text, max(place - 3, 0), place))
