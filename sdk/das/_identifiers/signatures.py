"""The recogniser of sign-offs and signature blocks. It runs after names have become marks."""

import re
from collections.abc import Iterator

from das._identifiers.draft import ANY_MARK, MARKS, NAME, Draft, Stretch
from das._identifiers.lexicon import Sort
from das._identifiers.vocabulary import (
    FUNCTION_WORDS,
    JOB_WORDS,
    LINKING_WORDS,
    TITLES,
    WORD,
    words,
)

_FORMAL = (
    r"(?:with )?(?:(?:best|kind|kindest|warm|warmest|sincere|many) )?(?:regards|wishes)"
    r"(?: from \w{2,20}(?: \w{2,20})?(?=,))?|rgds|reviewed by|(?<=i )sign (?:my|this) reviews?"
    r"|(?:yours )?(?:sincerely|faithfully)(?: yours)?|yours truly"
    r"|respectfully(?: submitted| yours)?|cordially|signed"
    r"|(?:mit )?(?:freundlichen|viele|beste|liebe|herzliche) gr(?:ü|ue)(?:ß|ss)en?|gruß|mfg|cordialement"
    r"|atentamente|saludos|cordiali saluti|met vriendelijke groet|(?:med vänliga )?hälsningar|mvh"
    r"|bien à vous|amicalement|un saludo|atenciosamente|cumprimentos|distinti saluti|groet(?:jes|en)"
    r"|pozdrawiam|z poważaniem|s pozdravem|(?:med )?(?:ven[ln]{1,2}ig )?hilsen|terveisin|üdvözlettel"
    r"|saygılar(?:ımla)?"  # noqa: RUF001
    r"|с уважением|με εκτίμηση"  # noqa: RUF001
)
_INFORMAL = (
    r"(?:all the )?best|cheers|(?:many )?thanks(?: again| in advance| so much)?|thank you|thx|thnx|yours"
    r"|(?:much |lots of )?love|hugs|take care|warmly|ciao|bye|xoxo|talk soon|see you|lg|vg"
    r"|x{2,3}|peace|br|abraços?|un abrazo|bises|saluti|kram"
)
_TITLE = rf"(?:(?i:{'|'.join(sorted(TITLES))})\.? ){{0,3}}"
_SIGNER_WORD = rf"(?:{NAME}|{WORD.pattern}(?:[.'-]{WORD.pattern}){{0,2}}+)"
_SIGNER = rf"{_TITLE}(?P<signer>{_SIGNER_WORD}(?:\.? {_SIGNER_WORD}){{0,2}}?)"
_SIGNER_END = (
    r"(?!(?<=\b[A-Z])\. [A-Z]\.)"  # Not between two initials.
    rf"(?=\.?[ \t]{{0,40}}+(?:[^\w?!{ANY_MARK}]{{0,8}}$|\*{{0,2}}\n|[,|(/{ANY_MARK}]|-+ )|\. "
    rf"|(?<={NAME}) [A-Z][a-z])"  # A job title may run on with no mark before it.
)
_CLOSED = re.compile(
    rf"(?i:(?P<formal>{_FORMAL})|{_INFORMAL})\b"
    rf"(?P<gap>[,.!:; ]{{0,4}}+[\s>*_]{{0,60}}+[-~—]{{0,2}} ?)"
    rf"{_SIGNER}{_SIGNER_END}"
)
_CLOSING_STARTS = words("""
    with best kind kindest warm warmest sincere many regards wishes rgds yours sincerely faithfully
    respectfully cordially signed mit freundlichen viele beste liebe herzliche gruß mfg cordialement
    atentamente saludos cordiali met med hälsningar mvh \u0441 με all cheers thanks thank thx thnx
    much lots love hugs take warmly ciao bye xoxo talk see lg vg xx xxx peace br abraço abraços bises
    saluti kram bien amicalement un atenciosamente cumprimentos distinti groetjes groeten
    pozdrawiam z s reviewed sign
    hilsen terveisin üdvözlettel saygılar saygılarımla""")  # noqa: RUF001
_BOUNDARY = re.compile(r"""(?:\n|[.!?。)"”>]|  |\t)[ \t*]{0,20}$""")
# Closings are too many to list. One is a short line with a comma, above a last line with a name.
_ANY_CLOSING = re.compile(rf"\n[^\n,.]{{2,30}},[ ]{{0,9}}\n\s{{0,9}}{_SIGNER}\W{{0,9}}$")
_UNCLOSED = re.compile(
    rf"(?:(?<=\n)|(?<=[.!?。]\s)|(?<=[.!?]  )|(?<=。)|(?= -| —| ~))[ \t*]{{0,20}}+"
    rf"(?P<all>(?P<dash>(?:[-~—]{{1,2}}|/)\s{{0,3}})?{_SIGNER}){_SIGNER_END}"
)
_SEGMENT = re.compile(
    r"(?P<gap>[\s,|/;.·•*-]{0,60}+)(?P<line>(?:[^\n,|;.]|\.(?! [A-Z]\w{0,20}+ [a-z])){1,120}+)"
)
_OWN_KINDS = "".join(mark for kind, mark in MARKS.items() if kind != "name")
_PIECE = re.compile(rf"[\w{NAME}~—-](?:[^{_OWN_KINDS}]*[\w{NAME})])?")
_CONTACT_LABEL = re.compile(
    r"(?:^|[\s,|]{1,9})(?:tel|phone|fax|mobile|cell|e-?mail|ext|office|web|orcid)\)?$",
    re.IGNORECASE,
)
_PRONOUNS = re.compile(r"\(?\b(?:she|he|they)/(?:her|him|them)\w{0,2}(?:/\w{3,6})?\)?")
_SENTENCE_GOES_ON = re.compile(r", (?:I|[a-z]{1,20}+) [a-z]")
_DEVICE_FOOTER = re.compile(r"(?m)^(?:Sent from|Get Outlook for|Von meinem|Envoyé de) .{1,40}$")
_MAX_SEGMENTS = 14
# A signature with no closing is sought only this near to the end of a text.
_TAIL_CHARACTERS = 500
_SIGNER_CHARACTERS = 70


def signatures(draft: Draft) -> Iterator[Stretch]:
    """Find a signer's name with its closing, job title and affiliation.

    Contact details inside the block keep their own kinds.
    """
    for start, end in (
        *_after_closings(draft),
        *_after_any_closing(draft),
        *_without_closing(draft),
    ):
        for piece in _PIECE.finditer(draft.text, start, end):
            kept = _CONTACT_LABEL.sub("", piece[0])
            if piece.start() == start or len(kept) > 2:
                yield piece.start(), piece.start() + len(kept or piece[0])


def _after_closings(draft: Draft) -> Iterator[Stretch]:
    text = draft.text
    for match in draft.matches_at(_CLOSING_STARTS, _CLOSED):
        start, end = match.start(), _block_end(text, match.end())
        ends_text = _is_at_end(text, end)
        stands_apart = not start or _BOUNDARY.search(text, max(0, start - 22), start)
        on_own_line = "\n" in match["gap"] and text[match.end() :][:9].lstrip(" .\t")[:1] in "\n"
        is_set_off = bool(match["gap"].strip(" ")) or match[0].startswith("xx")
        is_marked = "," in match["gap"] or match[0].startswith("xx")
        if not (stands_apart or (ends_text and (match["formal"] or is_marked))):
            continue
        if not (ends_text or on_own_line or (match["formal"] and is_set_off)):
            continue
        if _is_signer(draft, match["signer"], bool(match["formal"]), is_set_off):
            yield start, end


def _after_any_closing(draft: Draft) -> Iterator[Stretch]:
    match = _ANY_CLOSING.search(draft.text, max(0, len(draft.text) - 2 * _SIGNER_CHARACTERS))
    if match and (parts := WORD.findall(match["signer"])) and match["signer"].istitle():
        entry = draft.lexicon[parts[-1]]
        if entry.sort is Sort.WORD_OR_NAME or entry.given:
            yield match.start() + 1, match.end("signer")


def _is_signer(draft: Draft, signer: str, formal: bool, is_set_off: bool) -> bool:
    """Say whether the words after a closing are a name, and not "Thanks, everyone"."""
    parts = WORD.findall(signer)
    if _are_initials(draft, signer):
        return is_set_off or formal or signer.isupper()
    if any(word.lower() in FUNCTION_WORDS - {"will"} or word in LINKING_WORDS for word in parts):
        return False
    entries = [draft.lexicon[word] for word in parts if len(word) > 1]
    if all(entry.namelike for entry in entries):
        return True
    if not is_set_off:
        return False
    is_listed = all(entry.sort is not Sort.WORD for entry in entries) and entries[0].given
    has_name = NAME in signer or any(entry.namelike for entry in entries)
    is_unusual = all(entry.frequency < 4 for entry in entries)
    return is_listed or has_name or (signer.istitle() and (formal or is_unusual))


def _are_initials(draft: Draft, signer: str) -> bool:
    letters = signer.replace(".", "").replace(" ", "")
    if not letters.isalpha() or len(letters) > 3 or letters.lower() in ("i", "x", "ok", "xx", "xd"):
        return False
    return len(letters) == 1 or draft.lexicon.frequency(letters.lower()) < 4.2 or "." in signer


def _without_closing(draft: Draft) -> Iterator[Stretch]:
    text = draft.text
    reach = _TAIL_CHARACTERS if NAME in text[-_TAIL_CHARACTERS:] else _SIGNER_CHARACTERS
    for match in _UNCLOSED.finditer(text, max(1, len(text.rstrip()) - reach)):
        signer, start = match["signer"], match.start("all")
        if signer == NAME:
            end = _block_end(text, match.end())
            block = text[match.end() : end]
            has_details = _has_job_word(block) or any(mark in block for mark in _OWN_KINDS)
            is_bare = not WORD.search(block) and NAME not in block
            is_dashed = match["dash"] and _BOUNDARY.search(text, max(0, start - 22), start)
            on_own_line = "\n" in text[max(0, start - 12) : start] and "\n" in block[:4]
            if (_is_at_end(text, end) and (has_details or is_bare or is_dashed)) or (
                on_own_line and has_details
            ):
                yield start, end
        elif _is_at_end(text, match.end()) and _signs_alone(draft, match):
            yield start, match.end()


def _signs_alone(draft: Draft, match: re.Match[str]) -> bool:
    """Say whether a text's last words are a name, where no closing and no capital says so."""
    signer, before = (
        match["signer"],
        draft.text[max(0, match.start("all") - 22) : match.start("all")],
    )
    stands_apart = before.rstrip(" \t").endswith("\n")
    has_dash = bool(match["dash"]) and (stands_apart or bool(_BOUNDARY.search(before)))
    if _are_initials(draft, signer):
        entry = draft.lexicon[signer]
        is_word = len(signer) > 1 and (entry.sort is Sort.THING or entry.frequency > 3.5)
        is_pair = len(signer) == 2 and signer.isupper() and match.end() == len(draft.text.rstrip())
        if is_pair and entry.frequency < 3.8 and _BOUNDARY.search(before):
            return True
        if has_dash or "." in signer or (stands_apart and (signer.isupper() or not is_word)):
            return True
    entries = [draft.lexicon[word] for word in WORD.findall(signer) if len(word) > 1]
    if not entries or not (has_dash or _BOUNDARY.search(before)):
        return False
    if all(entry.namelike for entry in entries):
        return has_dash or stands_apart or len(entries) > 1 or entries[0].sort is Sort.NAME
    is_rare = len(entries) == 1 and signer.istitle() and entries[0].frequency < 3.2
    if is_rare and stands_apart and not draft.text[match.end() :].strip():
        return True
    if has_dash and match["dash"] in ("/", "~") and signer.istitle() and entries[0].given:
        return True
    is_listed = all(e.sort is not Sort.WORD for e in entries) and entries[0].given
    return is_listed and entries[0].familiar and (has_dash or stands_apart)


def _block_end(text: str, end: int) -> int:
    """Move on from a signer's name over the lines that are no sentences."""
    for _ in range(_MAX_SEGMENTS):
        segment = _SEGMENT.match(text, end)
        if not segment or not _is_block_line(segment["line"], segment["gap"]):
            break
        if _SENTENCE_GOES_ON.match(text, segment.end()) and "\n" in segment["gap"]:
            break  # "Also, the lamp is broken" opens like a line of an address.
        end = segment.end()
    return end


def _is_block_line(line: str, gap: str) -> bool:
    line = _PRONOUNS.sub("", line).replace("'s", "")
    parts = [word for word in WORD.findall(line) if word.lower() not in LINKING_WORDS]
    if len(parts) > 9 or re.match(r"P\.?S\b", line) or line.rstrip().endswith(("?", "!")):
        return False
    if any(word.lower() in FUNCTION_WORDS and not word.isupper() for word in parts):
        return False
    capitalised = sum(word[0].isupper() for word in parts)
    has_details = _has_job_word(line) or any(mark in line for mark in _OWN_KINDS)
    if has_details:
        return len(parts) - capitalised <= 3
    if not parts:
        return not any(character.isalpha() for character in line)
    return capitalised == len(parts) and "." not in gap


def _has_job_word(line: str) -> bool:
    return not JOB_WORDS.isdisjoint(WORD.findall(line.lower()))


def _is_at_end(text: str, position: int) -> bool:
    if len(text) - position >= 200:
        return False
    return not re.search(rf"[\w{NAME}]", _DEVICE_FOOTER.sub("", text[position:]))
