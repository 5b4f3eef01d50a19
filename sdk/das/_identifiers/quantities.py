"""Tell the figures that a release must keep from numbers that identify."""

import re
from itertools import pairwise

_YEAR = r"(?:1[5-9]|20)\d\d"
_DAY = r"(?:0?[1-9]|[12]\d|3[01])"
_DATE = (
    rf"(?:{_YEAR}[-/.]{_DAY}[-/.]{_DAY}|{_DAY}[-/.]{_DAY}[-/.](?:{_YEAR}|\d\d)|{_DAY}/(?:{_DAY}|{_YEAR})"
    r"|(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01]))"
)
_DATES = re.compile(rf"{_DATE}(?:(?: ?- ?| {{1,2}}){_DATE})*(?:[ -]{{1,3}}\d\d?(?:\.\d\d)?)?")
_DATE_OR_TIME = re.compile(
    rf"(?<![\d./+-])(?:{_YEAR}[-/.]{_DAY}[-/.]{_DAY}|{_DAY}[-/.]{_DAY}[-/.]{_YEAR}|\d\d?:[0-5]\d)(?![./-]?\d)"
)
_FIVE_PAIRS = re.compile(r"0\d([-.])\d\d(?:\1\d\d){3}")
_YEARS = re.compile(rf"(?:\d\d?(?:-\d\d?)?[ (]+)?{_YEAR}(?:[ ()/-]{{1,3}}(?:{_YEAR}|\d\d?))*")
_DECIMAL = re.compile(r"(?<![\d.])(?:0|[1-9]\d*)\.\d+(?![\d.])")
_THOUSANDS = re.compile(r"\+?[1-9]\d{0,2}([ .])\d{3}(?:\1\d{3})+")
_RANGE_OF_THOUSANDS = re.compile(r"[1-9]\d{0,2}[ .]\d\d0 ?- ?[1-9]\d{0,2}[ .]\d\d0")
_STEPS = ({1}, {2}, {5}, {10}, {20}, {25})
_VERSION = re.compile(r"\d\d?\.\d(?:\.\d+){1,3}|\d{1,3}\.0(?:\.\d+){1,2}")
_CURRENCY_BEFORE = re.compile(r"(?:[$€£¥₹±*^]|\b(?:usd|eur|gbp|chf|rs|[nNp] ?[=<>])) ?$|\d[.,:]$")
_FIGURES_BEFORE = re.compile(
    r"\b(?:pp?|pages?|lines?|scores?|scored|ratings?|values?|seeds?|sizes?|grades?|marks|version|build"
    r"|range|between|total|population|isbn|mean|steps|epochs|layers|results|figures?|tables?)\b"
    r"(?: (?:of|were|was|are|is|from))?[ .:=(]{0,3}$"
)
_UNIT_AFTER = re.compile(
    r" ?(?:[%€$£°元円人]|(?:[kmgt]?(?:b|hz|w|wh|g|m)|ms|mmbtu|usd|eur|euros?|dollars|pounds|kr|bytes|rpm"
    r"|miles|tons|people|users|rows|words|tokens|samples|parameters|steps|views|times|years|seconds"
    r"|items|units|images|examples|records|points|inhabitants|votes|copies|iterations|[ap]m)\b(?!:))"
)


def is_date(number: str) -> bool:
    """Say whether digits and marks make a date, or a range of dates."""
    return bool(_DATES.fullmatch(number)) and not _FIVE_PAIRS.fullmatch(number)


def without_dates(text: str) -> str:
    """Blank out full dates and times of day, so that they do not run into a number beside them."""
    return _DATE_OR_TIME.sub(lambda match: "_" * len(match[0]), text)


def is_quantity(text: str, start: int, end: int, *, dialled: bool = False) -> bool:
    """Say whether `text[start:end]`, in a lower-case text, is a figure, a range or a row of figures.

    `dialled` says that a word such as "call" comes before it, which settles doubtful shapes.
    """
    number, before = text[start:end], text[max(0, start - 24) : start]
    if re.search(r"\(?\b\d{3}[-.) ]{1,2}\d{3}[-.]\d{4}\b", number):
        return False
    if _YEARS.fullmatch(number) or _VERSION.fullmatch(number) or _CURRENCY_BEFORE.search(before):
        return True
    if re.match(r"\(?0\d", number) and not re.match(r"0\d00 ?- ?\d\d[03]0$", number):
        return bool(re.match(r":\d", text[end : end + 2])) or is_date(number.split()[0])
    if _UNIT_AFTER.match(text, end):
        return True
    if dialled:
        return False
    return bool(_FIGURES_BEFORE.search(before)) or _has_shape_of_figures(number)


def _has_shape_of_figures(number: str) -> bool:
    if _DECIMAL.search(number) or any(map(is_date, number.split())):
        return not re.fullmatch(r"[2-9]\d\d\.\d{4}|\d{3}\)? \d{3}\.\d{4}", number.lstrip("("))
    if _RANGE_OF_THOUSANDS.fullmatch(number):
        return True
    groups = re.findall(r"\d+", number)
    if _THOUSANDS.fullmatch(number):
        # Spain and Poland write telephone numbers as three groups of three.
        return len(groups[0]) < 3 or groups[-1] == "000" or "." in number
    if len(groups) == 1:
        return number.endswith("0000") or int(groups[0][:40]).bit_count() == 1
    values = [int(group[:40]) for group in groups]
    if len(groups) == 2 and re.search("[-/]", number):
        low, high = values
        is_round = low % 10 == 0 and high % 10 == 0
        return is_round or (low < high and (high - low < 100 or high == 2 * low))
    steps = {after - value for value, after in pairwise(values)}
    is_series = len(groups) > 2 and (steps in _STEPS or all(v.bit_count() == 1 for v in values))
    mostly_single = sum(len(group) == 1 for group in groups) * 2 > len(groups)
    # A telephone number may be typed digit by digit. Scores on a scale have fewer values.
    if len(groups) >= 9 and groups[0] == "0" and max(values) < 10 and len(set(values)) > 6:
        return is_series
    return is_series or mostly_single or all(value % 50 == 0 for value in values)
