"""The recogniser of self-citations. It runs after names have become marks."""

import re
from collections.abc import Iterator

from das._identifiers.draft import MARKS, NAME, Draft, Stretch
from das._identifiers.vocabulary import CALENDAR, words

_WORKS = words("""
    paper papers work works study studies article articles preprint thesis dissertation book
    monograph chapter publication publications report survey results findings research analysis method
    approach dataset benchmark manuscript submission review arbeit studie aufsatz artikel étude
    travaux trabajo artículo estudio""")
_VERBS = words("""
    showed shown show argued argue proved proven demonstrated proposed introduced reported described
    published presented wrote written found discussed noted established developed did studied
    explored observed derived addressed authored coauthored""")
_OTHER_CUES = words("""
    mine ours myself ourselves self author authors coauthors colleague colleagues student students
    our gezeigt montré mostrado mostramos""")
_CUE_WORDS = _WORKS | _VERBS | _OTHER_CUES
_SCHOLARLY_WORDS = words(
    "paper papers book article preprint thesis dissertation study titled al showed cite forthcoming press"
)
_SIGNS = (MARKS["url"], '"', "“", "„", "«", "《")
_CUE = re.compile(
    r"\b(?:(?:my|our|unsere[mnr]?|meine[mnr]?|notre|nos|mon|nuestro|mi|(?:this|the) reviewer's)"
    rf"(?: [\w'{NAME}-]{{1,20}}+){{0,4}}? (?:{'|'.join(sorted(_WORKS))})"
    rf"|(?:i|we)(?:'ve| have| had| also| first| already| \w{{3,12}}ly){{0,2}}"
    rf" (?:co-)?(?:{'|'.join(sorted(_VERBS))})"
    r"|(?:paper|work|study|article|result)s? (?:of (?:mine|ours)|(?:from|by) (?:my|our) (?:lab|group|team))"
    r"|(?:i|we) have an? (?:paper|article|preprint)|study (?:that )?(?:i|we) (?:ran|conducted)"
    rf"|(?:i|we) (?!read|s(?:aw|ee))\w{{3,12}} (?:this|the same)(?: \w{{2,12}})? in(?= {NAME})"
    r"|my (?:co-?author|colleague|student)s? and i"
    r"|(?:earlier|previous|prior|joint) work with(?=[^.\n]{1,60}, (?:i|we) )"
    r"|by (?:myself|ourselves)|(?:is|are) (?:mine|ours)"
    r"|we(?= \()|(?:my|our) (?:group|lab|team) (?:has )?(?:show|publish|report|prov)\w{1,2}"
    r"|self-cit\w{1,6}|my own|i(?: am|'m| was) (?:an?|the|one of the) (?:first |co-?)?authors?)\b"
    r"|our(?= [\w-]{2,24} \([a-z]{2,10} ?(?:'|20)\d\d\))|(?:ich|wir)(?= [^.\n]{0,60}gezeigt)"
    r"|(?:nous (?:l')?avons|je l'ai|j'ai) montré|(?:hemos|he) mostrado|mostramos"
    r"|(?:我们?|本人|笔者)[\u4e00-\u9fff]{0,6}(?:论文|研究|工作|文章)"
)
_SCHOLARLY = re.compile(
    r"paper|article|preprint|thesis|dissertation|monograph|publi|author|earlier|previous|prior|recent"
    r"|^our$|study|论文|arbeit|artículo"
)
_YEAR = r"(?:19|20)\d\d[a-z]?(?!\d)"
_DATE = rf"(?:{_YEAR}|forthcoming|in press|to appear|under review)"
_AUTHOR = rf"(?:{NAME}|(?<!\w)(?!My |Our )[A-Z][\w-]{{1,24}}+)"
_AUTHORS = (
    rf"{_AUTHOR}(?:(?:,? (?:and|&|und|et) |, ){_AUTHOR}){{0,5}}(?:,? et\.? al\.?| and colleagues)?"
)
_MORE_TITLE = (
    r"(?: (?:(?:of|for|in|on|and|the|with|without|to|a|an|via|from|by|under|over|through) ){0,2}"
    rf"{_AUTHOR}:?)"
)
_REFERENCE = re.compile(
    rf"(?P<journal>(?:[A-Z][a-z]{{0,8}}\. ){{2,4}}[^\n()]{{0,24}}\({_YEAR}\)"
    rf"|(?<=\bour )[A-Z][\w-]{{1,24}}+(?= \())"
    rf"|(?P<dated>{_AUTHORS}(?:(?: \d{{1,3}}(?:\(\d\d?\))?,)?,? ?{_YEAR}"
    rf"| ?[(\[]{_DATE}[^()\[\]\n]{{0,20}}[)\]]| ?'\d\d\b)"
    r"(?:(?:,? |; ?)(?:pp?\. ?)?\d{1,4}(?:\(\d\d?\)|[-:]\d{1,4}\b){1,3})?"
    r"(?:,(?: [A-Z][A-Za-z.]{1,24}+){1,5}(?=[)\]]))?)"  # The venue, at the end of a bracket.
    rf"|(?P<bracket>(?<=[(\[])[^()\[\]\n]{{0,120}}?(?:{_YEAR}|et al|{MARKS['url']})"
    r"[^()\[\]\n]{0,80}+(?=[)\]]))"
    rf"|(?P<key>{NAME} et\.? al\.?|\[(?:\d{{1,3}}(?:[,-] ?\d{{1,3}}){{0,5}}|[A-Za-z+]{{2,12}}\d\d)\]"
    r"|\\cite\w{0,2}\{[^{}\n]{1,80}\}|\b\d{4}\.\d{4,5}(?:v\d)?\b)"
    rf"|(?P<link>{MARKS['url']})"
    r"""|(?P<title>["“„«][^"“”«»\n]{8,200}+["”“»]|《[^《》\n]{2,80}》"""
    r"""|(?<!\w)['\u2018*_][A-Z][^'*_\n]{8,200}+['*_]"""
    rf"|(?<!\w)[A-Z][\w-]{{1,24}}+:?{_MORE_TITLE}{{2,14}})"
)
# Two capitalised words are a title or a journal only straight after the word for the work.
_SHORT_TITLE = re.compile(
    rf"(?:(?<=paper)|(?<=article)|(?<=book)|(?<=thesis)),? (?:in |(?:en)?titled |called )?"
    rf"((?![A-Z]+ [A-Z]+\b)[A-Z][\w-]{{1,24}}+:?{_MORE_TITLE}{{1,14}}(?: \({_YEAR}\))?)"
)
_SENTENCE_END = re.compile(
    r"(?<!\bal)(?<!\b[A-Zp])(?<!\bpp)(?<!e\.g)(?<!\bcf)[.!?](?=\s|$)"
    r"(?! See | Cf\.| \d| [A-Z][a-z]{1,5}\. )|。|\n\s{0,3}\n"
)
_REACH_AFTER, _REACH_BEFORE = 300, 80


def self_citations(draft: Draft) -> Iterator[Stretch]:
    """Find the references in a sentence where the writer speaks of their own work.

    The words that claim the work stay, so that "as I showed in [citation]" still reads.
    """
    text = draft.text
    has_cue_words = draft.words & _CUE_WORDS or draft.has_caseless_letters or f" in {NAME}" in text
    if not has_cue_words or not (
        draft.most_digits or any(sign in text for sign in _SIGNS) or draft.words & _SCHOLARLY_WORDS
    ):
        return
    for cue in _CUE.finditer(draft.lower):
        start, end = _sentence_around(text, cue)
        scholarly = bool(_SCHOLARLY.search(cue[0]))
        if year := re.search(_YEAR, cue[0]):
            yield cue.start() + year.start(), cue.start() + year.end()
        if title := _SHORT_TITLE.match(text, cue.end()):
            yield title.span(1)
        for match in _REFERENCE.finditer(text, start, end):
            if _is_cited(match, cue, scholarly):
                yield match.span()


def _sentence_around(text: str, cue: re.Match[str]) -> Stretch:
    start = max(0, cue.start() - _REACH_BEFORE)
    for earlier in _SENTENCE_END.finditer(text, start, cue.start()):
        start = earlier.end()
    limit = min(len(text), cue.end() + _REACH_AFTER)
    end = _SENTENCE_END.search(text, cue.end(), limit)
    # A title's closing quotation mark may follow the stop.
    return start, min(end.end() + 1, len(text)) if end else limit


def _is_cited(match: re.Match[str], cue: re.Match[str], scholarly: bool) -> bool:
    if match["dated"] or match["bracket"]:
        is_date = match[0].split(maxsplit=1)[0].lower().strip(",") in CALENDAR | {"in", "since"}
        names_someone = NAME in match[0] or "et al" in match[0]
        follows_title = MARKS["citation"] in match.string[cue.end() : match.start()]
        return not is_date and (
            scholarly or names_someone or follows_title or match.start() - cue.end() in range(12)
        )
    if match["key"] or match["journal"]:
        return True
    between = match.string[cue.end() : match.start()]
    # An aside such as "(my paper)" claims what stands before it.
    is_aside = match.string[cue.start() - 1 : cue.end() + 1].lower() == f"({cue[0]})"
    is_after = match.start() >= cue.start() or is_aside
    if match["title"] and match[0].isupper():  # Shouted words.
        return False
    if match["title"] and not scholarly:
        is_named = not between.strip(" ,:(") and cue[0].endswith(("work", "method"))
        is_quoted = not match[0][0].isalpha()
        is_introduced = between.strip(" ,:(") in ("in", "titled", "entitled")
        return is_after and (is_introduced or (is_named and is_quoted))
    return is_after and scholarly and (len(between) <= 40 or NAME in between or bool(match["link"]))
