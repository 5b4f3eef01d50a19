"""Keeps a sender's own words: greeting and signature stay, and what others wrote goes."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

# Only this much of a line is searched: the library's patterns are slow on long ones.
_LINE_CHARACTERS = 200
_FORWARD = (
    r"^(?:-{2,} ?(?:Original Message|Forwarded (?:by|message)|(?:Ursprüngliche|Weitergeleitete) "
    r"Nachricht|Message d'origine)\b|Begin "
    r"forwarded message:)"
)
# Lotus Notes opens a quotation with a name and a time, and only then has headers.
_NOTES = (
    r"^(?:(?<=\n\n).+\n)?.*\d\d/\d\d/\d{2,4}\s+\d\d:\d\d(?::\d\d)?\s+[AP]M\n"
    r"(?:(?:Please respond to|Sent by:).*\n|\n)*(?=To:)"
)
# "On page 3 you wrote:" and "From: Houston" are the sender's own. A mail program adds one of these.
_SURE = re.compile(r"@|\d:\d\d|\b(?:19|20)\d\d\b|^--|^(?:Subject|Sent):|forwarded", re.MULTILINE)
_QUOTED = re.compile(r">(?!From )")
# Right above a quotation, an attribution needs no fixed form: "Bo writes:", "Bo wrote on Monday:".
_ATTRIBUTION = re.compile(
    r"(?<!\byou )\b(?:wrote|writes|schrieb|a écrit|escribió|escreveu|ha scritto|schreef|skrev)"
    r"(?: (?:on|in|at|am) .*\d.*)? ?:$|^Quoting .*@.*:$"
)
_OWN_SENTENCE = re.compile(r"(?:As|But|And|Then|Earlier|Yet|So)\b|.*\b(?:I|we|she|he|they) wr")
_DATED = re.compile(r"(?:On|At|Am|Le|El|Em|Il|Op|Den|In article|In message) .*\d")


def own_words(body: str) -> str:
    lines = body.split("\n")
    outline = [line.strip()[:_LINE_CHARACTERS] for line in lines]
    dropped = {number for number, line in enumerate(outline) if _QUOTED.match(line)}
    for first, last in _introductions(outline):
        following = next((n for n in range(last + 1, len(lines)) if outline[n]), None)
        if following not in dropped or not outline[last].endswith((":", "\N{FULLWIDTH COLON}")):
            if not _SURE.search("\n".join(outline[first : last + 3])):
                continue
            # What follows is not marked line by line, so all the rest is the other's.
            dropped.update(range(first, len(lines)))
            break
        dropped.update(range(first, last + 1))
    dropped.update(_attributions(outline))
    kept = "\n".join(line for number, line in enumerate(lines) if number not in dropped)
    return re.sub(r"\A(?:[^\S\n]*\n)+", "", kept.rstrip().removesuffix("_" * 32).rstrip())


def _attributions(outline: list[str]) -> Iterator[int]:
    """Return the lines that say who wrote the marked quotation right under them."""
    filled = [number for number, line in enumerate(outline) if line]
    for number, following in pairwise(filled):
        line = outline[number]
        if _QUOTED.match(line) or not _QUOTED.match(outline[following]):
            continue
        if not _ATTRIBUTION.search(line) or _OWN_SENTENCE.match(line):
            continue
        # A long one is wrapped, over as many as three lines.
        above = [n for n in (number, number - 1, number - 2) if n >= 0 and all(outline[n:number])]
        yield from range(next((n for n in above if _DATED.match(outline[n])), number), number + 1)


def _introductions(outline: list[str]) -> list[tuple[int, int]]:
    """Return the first and last line of each "On ... wrote:", block of headers or forwarding mark."""
    unquoted = ["" if _QUOTED.match(line) else line for line in outline]
    for number in range(len(unquoted) - 1):
        # Mail programs wrap a long attribution.
        if unquoted[number].startswith("On ") and unquoted[number + 1].endswith("wrote:"):
            unquoted[number] = "On a day, someone wrote:"
            unquoted[number + 1] = unquoted[number]
    text = "\n".join(unquoted)
    found = []
    first = 0
    counted = 0
    for match in _introduction().finditer(text):
        start = match.end() - len(match[0].lstrip("\n"))
        first += text.count("\n", counted, start)
        counted = start
        found.append((first, first + text.count("\n", start, match.end())))
    return found


@cache
def _introduction() -> re.Pattern[str]:
    # Imported late, so that the other formats do not wait for it to load.
    from mailparser_reply.constants import MAIL_LANGUAGES

    languages = [patterns for name, patterns in MAIL_LANGUAGES.items() if len(name) == 2]
    known = [
        patterns[key]
        for patterns in languages
        for key in ("wrote_header", "from_header")
        if key in patterns
    ]
    return re.compile("|".join([_FORWARD, _NOTES, *known]), re.MULTILINE | re.IGNORECASE)
