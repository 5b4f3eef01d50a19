"""Sets aside what must stay letter for letter: code, formulas, tags and addresses."""

import re
from collections.abc import Iterator

#: These stand in the prose for a span within a line, and for one that fills lines of its own.
#: Unicode reserves them for a program's inner use.
INLINE = "\ufdd0"
BLOCK = "\ufdd1"

# Every repeat that can fail has a bound, so that reading stays linear in a text's length.
_START = re.compile(
    r"""
    (?P<ticks>`++) | (?P<tildes>~{3,}+) | (?P<dollars>\$\$?) | (?P<math>\\[(\[])
  | \\begin\{(?P<environment>[a-zA-Z*]{1,30}+)\}
  | <(?P<element>(?i:code|pre|kbd|samp|tt|math|script|style))(?:\s[^<>]{0,500}+)?>
  | \[(?P<bracketed>(?i:code|math))(?:=[^\[\]\n]{0,50}+)?\]
  | (?P<indented>(?:\A\n?|\n[ \t\r]{0,80}+\n)(?=(?:\ {4}|\ {0,3}\t)[ \t]{0,200}+\S))
  | \\[a-zA-Z]{2,30}+(?:\{[^{}\n]{0,200}+\}){0,4}
  | </?[a-zA-Z][a-zA-Z0-9]{0,20}+(?:\s[\w:-]{1,30}+=[^<>]{1,1000}+)?\s?/?>
  | \[(?i:/?quote(?:[=\ ][^\[\]\n]{0,300}+|=\[[a-z]{1,20}\]|="[^"\n]{0,300}+")?|/[a-z]{1,10})\]
  | \[\d{1,4}+(?:[,\u2013-]\ ?\d{1,4}+){0,20}\]
  | (?:https?://|www\.)(?:[.,:;!?']{0,3}+[\w/\#%&=+~@-])++
    """,
    re.VERBOSE | re.ASCII,
)
_HINT = re.compile(r"[`~$\\<\[\n\t]")
_INDENTED_LINES = re.compile(
    r"[^\r\n]++(?:(?:[ \t\r]*+\n)++(?:\ {4}|\ {0,3}\t)[ \t]*+\S[^\r\n]*+)*+"
)
_CODE_SIGN = re.compile(r"[{}=\\|]|\w[(\[_]\w|\(\)|\s--?[a-zA-Z]|;\s*+$|^\s*+(?:#|//|\$ )")
_SENTENCE_END = re.compile(r"[.!?\u2026\u3002\uff01\uff1f][\"'\u201d)]?\s*+$")
_PLAIN_WORD = re.compile(r"(?<!\S)[^\W\d_]{3,}+[,.]?(?!\S)|[\u3040-\u9fff]{2}")
_NAME = re.compile(r"(?:(?:[A-Z][a-z]++|\[[a-z]++\]),? ?){1,4}+")
_MATH_SIGN = re.compile(r"[\\^_=]")
_LATIN_LETTER = re.compile(r"[a-zA-Z\u00c0-\u024f]")


def set_aside(text: str) -> tuple[str, list[str]]:
    """The prose with one stand-in for each verbatim span, and those spans in order."""
    text = text.replace(INLINE, "").replace(BLOCK, "")
    if not (_HINT.search(text) or "://" in text or "www." in text or text.startswith("    ")):
        return text, []
    prose, spans = [], []
    done = 0
    for start, end in _Scanner(text).spans():
        span = text[start:end]
        starts_line = text[max(start - 4, 0) : start].rstrip(" ")[-1:] in ("", "\n")
        is_block = span[0] in " \t" or (starts_line and ("\n" in span or span[:2] == "$$"))
        prose += [text[done:start], BLOCK if is_block else INLINE]
        spans.append(span)
        done = end
    return "".join([*prose, text[done:]]), spans


class _Scanner:
    """Reads one text from left to right. An opening mark that never closes is prose."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._next: dict[str, re.Match[str] | None] = {}

    def spans(self) -> Iterator[tuple[int, int]]:
        place = 0
        while found := _START.search(self._text, place):
            start = found.end() if found.lastgroup == "indented" else found.start()
            end = self._end(found)
            if end:
                yield start, end
            place = end or max(found.end(), place + 1)

    def _end(self, opening: re.Match[str]) -> int | None:
        mark, place = opening[0], opening.end()
        match opening.lastgroup:
            case "ticks":
                return self._end_of_ticks(opening)
            case "dollars":
                return self._end_of_dollars(opening)
            case "indented":
                return self._end_of_indent(place)
            case "tildes":
                # Within a line, tildes are decoration.
                if (
                    self._text[max(opening.start() - 4, 0) : opening.start()].rstrip(" ")[-1:]
                    in "\n"
                ):
                    return self._find(rf"\n {{0,3}}{mark[:50]}~*+", place)
                return None
            case None:
                return place
        return self._find(_closing(opening), place)

    def _find(self, pattern: str, place: int) -> int | None:
        """Where the next match ends. It is remembered, so that many openings cost one search."""
        known = self._next.get(pattern)
        if pattern not in self._next or (known and known.start() < place):
            known = self._next[pattern] = re.compile(pattern, re.I).search(self._text, place)
        return known.end() if known else None

    def _in_one_paragraph(self, start: int, end: int) -> bool:
        return (self._find(r"\n[ \t\r]{0,80}+\n", start) or end) >= end

    def _end_of_ticks(self, opening: re.Match[str]) -> int | None:
        ticks, start = len(opening[0]), opening.end()
        if ticks >= 3:
            return self._find(f"`{{{min(ticks, 50)},}}+", start)
        # Some type an apostrophe so, and some open a quotation with two.
        if _LATIN_LETTER.match(self._text[max(opening.start() - 1, 0) : opening.start()]):
            return None
        end = self._find(f"(?<!`){opening[0]}(?!`)", start)
        return end if end and self._in_one_paragraph(start, end) else None

    def _end_of_dollars(self, opening: re.Match[str]) -> int | None:
        start = opening.end()
        end = self._find(re.escape(opening[0]), start)
        if not end or not (inside := self._text[start : end - len(opening[0])]).strip():
            return None
        if opening[0] == "$":
            is_price = (
                self._text[end : end + 1].isdigit() or self._text[start - 2 : start - 1].isdigit()
            )
            is_loose = inside != inside.strip() and not _MATH_SIGN.search(inside)
            if is_price or is_loose or not self._in_one_paragraph(start, end):
                return None
        words = len(_PLAIN_WORD.findall(inside))
        is_prose = words > 2 * len(_MATH_SIGN.findall(inside)) and len(inside) > 3
        return None if is_prose else end

    def _end_of_indent(self, start: int) -> int | None:
        first = self._text[start : start + 300].partition("\n")[0].strip()
        # Many indent a paragraph's first line, or their signature.
        is_prose = _SENTENCE_END.search(first) or len(_PLAIN_WORD.findall(first)) >= 7
        is_plain = len(first) > 200 or not _CODE_SIGN.search(first)
        if (is_prose and is_plain) or _NAME.fullmatch(first):
            return None
        lines = _INDENTED_LINES.match(self._text, start)
        return start + len(lines[0].rstrip()) if lines else None


def _closing(opening: re.Match[str]) -> str:
    """The pattern that closes a formula or an element of code."""
    if opening["environment"]:
        return r"\\end\{[a-z*]{1,30}+\}(?!\s{0,20}+\\end)"
    if opening["element"]:
        return f"</{opening['element'].lower()}>"
    if opening["bracketed"]:
        return rf"\[/{opening['bracketed'].lower()}\]"
    return r"\\\)" if opening[0] == "\\(" else r"\\\]"
