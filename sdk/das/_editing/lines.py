"""Joins the lines whose breaks are only layout, and keeps the breaks of lists and quotations."""

import re

import regex

from das._editing.verbatim import BLOCK
from das._editing.vocabulary import CONNECTIVES

# A line this long may have been broken by a mail program.
_WRAPPED_LENGTH = 35

_QUOTED = re.compile(r"(?:(?:>|&gt;) ?)++")
_ITEM = regex.compile(
    rf"""
    [-+*\u2013\u2014\u2022\u00b7\u25e6\u25aa]\ | --\ | [-+\u2022\u2014]\p{{L}}
  | \(?\d{{1,3}}[.)][ ] | \(?[a-zA-Z]\)[ ]
  | \[[\ xX]?\] | [\u2610-\u2612\u2705\u2713-\u2718\u274c] | \| | \#{{1,6}}\ | {BLOCK}
    """,
    regex.VERBOSE,
)
_RULE = re.compile(r"([-=_*~#.^+])(?: ?\1){5,}+|[-=_]{3,}+")
_LABEL = regex.compile(r"(?:\p{L}[\p{L}\p{M}\d']{0,30}+ ?){1,3}+[:\uff1a](?!\d|//)")
_ENDED = regex.compile(r"[\p{Sentence_Terminal}\u2026][\"')\]\u00bb\u201d\u300d\u300f]{0,3}$")
_OPEN_ENDED = regex.compile(r"(?:[\p{Ll}\p{Lu}\d]|\[(?:[a-z]+|\u2026)\])(?<![:;=]-?[DPp])$")


def join_lines(prose: str) -> str:
    """Make running text of paragraphs and hard-wrapped lines. Where in doubt, a break stays."""
    parts: list[str] = []
    last = first = ""
    blank = False
    for written in prose.split("\n"):
        line = written.strip(" ")
        if not line or _RULE.fullmatch(line):
            blank = True
            continue
        between = _between(first, last, line, blank) if last else ""
        if between == " " and (quoted := _QUOTED.match(line)):
            line = line[quoted.end() :]
        elif between != " ":
            first = line
        if "\n" in between and _ITEM.match(line) and line[0] != BLOCK:
            # The indent of an item says which item it belongs to.
            between += written[: len(written) - len(written.lstrip(" "))]
        parts += [between, line]
        last, blank = line, False
    if not parts:
        return prose.replace("\n", " ").strip(" ")
    is_open = _OPEN_ENDED.search(last[-25:]) and not _stands_apart(first)
    return "".join(parts) + ("." if is_open else "")


def _stands_apart(line: str) -> bool:
    return bool(_QUOTED.match(line) or _ITEM.match(line) or line.endswith(BLOCK))


def _quote_marks(line: str) -> str:
    quoted = _QUOTED.match(line[:100])
    return quoted[0] if quoted else ""


def _between(first: str, last: str, line: str, blank: bool) -> str:
    """What to put between `last` and `line`. `first` starts the run of joined lines that `last` ends."""
    as_written = "\n\n" if blank else "\n"
    marks = _quote_marks(line)
    body = line[len(marks) :]
    if marks != _quote_marks(first) or _stands_apart(body) or BLOCK in (first[0], last[-1]):
        return as_written
    if _stands_apart(first[:100]):
        return " " if not blank and _is_wrapped(last, body, blank) else as_written
    if _ENDED.search(last[-5:]) or _is_wrapped(last, body, blank):
        return " "
    if last[-1] in ",;:" and not _LABEL.match(body) and (blank or last[-1] != ":"):
        return " "
    return ". " if blank and _OPEN_ENDED.search(last[-25:]) else as_written


def _is_wrapped(last: str, line: str, blank: bool) -> bool:
    """Whether a sentence runs on from one line into the next."""
    if not line or _LABEL.match(line):
        return False
    is_long = len(last) >= _WRAPPED_LENGTH and not blank
    if last[-20:].rpartition(" ")[2] in CONNECTIVES:
        return is_long or line[0].islower()
    return is_long and line[0].islower()
