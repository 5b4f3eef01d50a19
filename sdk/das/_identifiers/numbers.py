"""Recognisers of telephone, bank, card, ORCID and reference numbers.

They go by shape and cue, not by check digit or numbering plan: a mistyped number still gives its
owner away.
"""

import re
from collections.abc import Iterator

from das._identifiers.draft import Draft, Stretch
from das._identifiers.quantities import is_date, is_quantity, without_dates
from das._identifiers.vocabulary import words

_ORCID = re.compile(
    r"(?:(?:https?://)?(?:www\.)?orcid\.org/|(?<!\d))000[09]([- ]?)\d{4}\1\d{4}\1\d{3}[\dXx](?!\d)"
)
_IBAN = re.compile(
    r"(?<![A-Za-z0-9])(?:[A-Z]{2}\d\d(?:[ -]?[A-Z0-9]{4}){2,7}(?:[ -]?(?:\d[A-Z0-9]{0,2}))?"
    r"|[a-z]{2}\d\d ?[a-z0-9]{4}(?: ?\d{4}){2,6}(?: ?\d{1,3})?)(?![A-Za-z0-9])"
)
_WALLET = re.compile(r"\b(?:bc1[a-z0-9]{25,60}|0x[0-9a-fA-F]{40})\b")
_BANK_CODE = re.compile(
    r"\b(?i:bic|swift)(?: code)?(?: is|:)? ([A-Z]{6}[A-Z0-9]{2,5})\b"
    r"|\b(?i:sort code|routing(?: number)?|bank account(?: number)?|blz|bsb|konto(?:nummer)?)"
    r"(?: is|:)? (\d(?:[ -]?\d){5,19})"
)
_BANK_CUES = words("bic swift sort routing bank blz bsb konto kontonummer")
_CARD = re.compile(
    r"(?<![\d+])(?<!\d[ .,-])(?:\d{4}([ .-])\d{4}\1\d{4}\1\d{4}(?:\1\d{3}\b)?|3\d{3}[ -]\d{6}[ -]\d{4,5}"
    r"|[2-6]\d{14,15})(?!\d)|(?<![*xX])(?:[*xX]{4}[ -]?){1,3}\d{4}\b"
)
_CARD_ENDING = re.compile(
    r"\b(?:card|visa|mastercard|amex)\b[^.\n\d]{0,20}(?:end\w{1,3}|digits)\D{1,9}(\d{4})\b"
)

_GROUPS = re.compile(
    r"(?:\(?\+ ?\(?|\()?\d++(?:(?:\) ?[.-]? ?| ?-? ?\(| ?[-/] ?\n?|[.·]| {1,2})\d++){0,11}"
    r"(?P<extension>,? ?(?:x|ext\.?|extension) ?\d{1,5}\b)?"
)
_FIGURE_AFTER_NUMBER = re.compile(r"(?:-\d{4}|\d{6})( \d\d?)$")
_PHONE_CUE = re.compile(
    r"(?:\b(?:t[eé]l\w{0,7}|phoned?|ph|mobile?|cell|fax|call|ring|dial|text|sms|whatsapp|signal|pager"
    r"|reach(?:ed)?|handy|(?:my|his|her|our) number|тел\w{0,6}|τηλ\w{0,6})\b|电话|手机|電話|전화|هاتف)"
    r"[^\d\n]{0,16}$"
)
_SHORT_PHONE = re.compile(
    r"\b(?:(?:ext|extn|extension|tel|phone|fax|pager|bleep|durchwahl|poste|anexo|ramal)"
    r"(?:\.|:|\.:| is)? ?|x(?=[\d-]{5})(?<!\d x))"
    r"((?!(?:19|20)\d\d\b)\d(?:[ -]?\d){2,5})(?![\d%]|[ .,-]?\d)"
    r"|\b(1-8\d\d-[a-z\d]{3,4}-?[a-z]{3,7})\b"
)
_EXTENSION_CUES = words(
    "ext extn extension tel phone fax pager bleep durchwahl poste anexo ramal x"
)
_DIGIT_WORDS = words("zero oh one two three four five six seven eight nine")
_DIGIT_WORD = f"(?:{'|'.join(sorted(_DIGIT_WORDS))})"
_SPELT_PHONE = re.compile(rf"\b{_DIGIT_WORD}(?:[ ,-]{{1,2}}(?:double )?{_DIGIT_WORD}\b){{6,15}}")
_CHINESE_DIGITS = re.compile("[\u3007零幺一二三四五六七八九]{8,15}")

_NUMBERED_THINGS = """
    order staff student employee personnel payroll ticket case customer client account acct invoice
    booking reservation confirmation reference ref tracking badge member membership patient passport
    licence license policy claim serial matriculation registration enrolment enrollment receipt
    transaction deal contract parcel incident complaint submission application candidate participant
    user id ssn nhs mrn pin security insurance tax vat plate rma po commande dossier matricule pedido
    bestellung ordine matricola matrícula empleado expediente encomenda factura facture fattura rechnung
    zamówienia indeksu objednávky sipariş sicil öğrenci заказ\\w{0,2}""".split()  # noqa: SIM905
_CODE = r"(?P<code>(?:[a-z]{1,6}[-/]?)?\d[a-z\d]{0,24}+(?:[-/.][a-z\d]{1,12}+| \d{2,6}+\b){0,5})"
_CUED_NUMBER = re.compile(
    rf"(?:\b(?:{'|'.join(_NUMBERED_THINGS)})[ _-]?(?P<noun>number|num|no|nr|id|code|ref|reference)?\b"
    r"|(?P<word>(?:nummer|nr(?<=[\w-]{3}nr)|\bn[uú]m[eé]ro|(?<!\w)номер)\b|[学工单证编]号码?|番号|[사학]번|번호))"
    rf"(?P<link>(?: ist| is| was| lautet|[是为は은는]|[ .:=#№°\"'(]){{0,5}}+){_CODE}"
)
_NUMBER_CUES = words("nr numero numéro número номер заказ заказа").union(
    thing + ending for thing in _NUMBERED_THINGS for ending in ("", "id", "no", "number")
)
_NUMBER_PLATE = re.compile(
    r"(?i:licen[cs]e|number|registration) plate(?: is| was|:)? ((?:[A-Z\d]{1,7}\b[ -]?){0,2}[A-Z\d]{2,8})\b"
)
_REFERENCE_PREFIXES = "INC|ORD|TKT|TICKET|CASE|REF|EMP|INV|STU|REQ|RMA|CUST|ACC|ID|PO|SR|HR"
_REFERENCE = re.compile(
    rf"(?<![A-Za-z0-9])(?:(?:{_REFERENCE_PREFIXES})-?\d{{3}}[A-Z\d-]{{0,20}}"
    r"|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
    r"|[A-Z]{2} \d\d \d\d \d\d [A-D]|#\d{4,20}"
    r"|(?P<mixed>(?:[A-Z\d]{1,24}+[-/]){0,4}[A-Z\d]{1,30}+|[a-z]{1,3}\d{6,12}))(?![A-Za-z0-9])"
)
_CODE_SIGN = re.compile(r"[0-9](?:(?<=[A-Za-z#/-].)|(?<=[A-Z]{2} .)|[/-]?[A-Z])")
_STANDARD = re.compile(r"(?:CVE|ISO|IEC|RFC|ISBN|ISSN|DIN|EN|KB|RTX|GTX|FY|USD|EUR|GBP|0X)[-\d]")


def orcids(draft: Draft) -> Iterator[Stretch]:
    """Find ORCID iDs, with their web address if they have one."""
    if "000" in draft.text:
        yield from (match.span() for match in _ORCID.finditer(draft.text))


def bank_accounts(draft: Draft) -> Iterator[Stretch]:
    """Find IBANs and wallets, and bank codes and account numbers after a cue."""
    if draft.most_digits >= 6:
        yield from (m.span() for m in _IBAN.finditer(draft.text) if _count_digits(m[0]) >= 11)
    if "bc1" in draft.text or "0x" in draft.text:
        yield from (match.span() for match in _WALLET.finditer(draft.text))
    if draft.words & _BANK_CUES:
        yield from (match.span(match.lastindex or 0) for match in _BANK_CODE.finditer(draft.text))


def cards(draft: Draft) -> Iterator[Stretch]:
    """Find the numbers of payment cards, and their last four digits."""
    if draft.most_digits < 4:
        return
    is_masked = "****" in draft.text or "xxxx" in draft.lower
    for match in _CARD.finditer(draft.text) if is_masked or draft.most_digits >= 14 else ():
        if not re.fullmatch(r"(?:(?:19|20)\d\d\D?){4}", match[0]):
            yield match.span()
    if draft.words & {"ending", "ends", "digits"}:
        yield from (match.span(1) for match in _CARD_ENDING.finditer(draft.lower))


def cued_numbers(draft: Draft) -> Iterator[Stretch]:
    """Find numbers after words such as "order" or "staff number"."""
    is_compound = "nummer" in draft.lower or "nr." in draft.lower
    if draft.most_digits < 2 or not (
        draft.words & _NUMBER_CUES or draft.has_caseless_letters or is_compound
    ):
        return
    if "plate" in draft.words:
        yield from (match.span(1) for match in _NUMBER_PLATE.finditer(draft.text))
    for match in _CUED_NUMBER.finditer(draft.lower):
        code, (start, end) = match["code"], match.span("code")
        if match["noun"] or match["word"] or "#" in match["link"]:
            is_identifier = _count_digits(code) >= 3 or (len(code) >= 5 and not code.isdigit())
        else:
            is_identifier = (
                _count_digits(code) >= 4
                and not re.fullmatch(r"(?:19|20)\d\d", code)
                and not match["link"].startswith(". ")
                and (code[0].isalpha() or not is_quantity(draft.lower, start, end))
            )
        if is_identifier and (code.isdigit() or not is_date(code)):
            yield start, end


def references(draft: Draft) -> Iterator[Stretch]:
    """Find codes with no cue that have more digits than a product's model number does."""
    if draft.most_digits < 3 or not _CODE_SIGN.search(draft.text):
        return
    for match in _REFERENCE.finditer(draft.text):
        mixed = match["mixed"]
        if not mixed or _is_reference(mixed, draft.text[max(0, match.start() - 2) : match.start()]):
            yield match.span()


def _is_reference(code: str, before: str) -> bool:
    if not re.search("[A-Za-z]", code) or _STANDARD.match(code) or re.fullmatch(r"\w[-.]", before):
        return False
    if re.match(r"\d{4}-\d\d-\d\dT|\d\d?-[A-Z]{3}-\d{2,4}$|[\d/-]+[A-Z]{2,3}$", code):
        return False  # A date, or a figure with its unit.
    return bool(re.search(r"\d{5}", code)) or (_count_digits(code) >= 7 and len(code) >= 10)


def phones(draft: Draft) -> Iterator[Stretch]:
    """Find telephone numbers of any country and grouping."""
    if draft.most_digits >= 7:
        yield from (stretch for stretch, is_phone in _long_numbers(draft) if is_phone)
    if len(draft.words & _DIGIT_WORDS) > 2:
        spelt = _SPELT_PHONE.finditer(draft.lower)
        yield from (match.span() for match in spelt if "three four five six" not in match[0])
    if draft.has_caseless_letters:
        yield from (match.span() for match in _CHINESE_DIGITS.finditer(draft.text))


def extensions(draft: Draft) -> Iterator[Stretch]:
    """Find short telephone numbers after a cue, and numbers that are spelt with letters."""
    if draft.most_digits >= 3 and (draft.words & _EXTENSION_CUES or "1-8" in draft.text):
        yield from (
            match.span(match.lastindex or 0) for match in _SHORT_PHONE.finditer(draft.lower)
        )


def long_numbers(draft: Draft) -> Iterator[Stretch]:
    """Find any other number of seven digits or more that is no quantity."""
    if draft.most_digits >= 7:
        yield from (stretch for stretch, _ in _long_numbers(draft))


def _long_numbers(draft: Draft) -> Iterator[tuple[Stretch, bool]]:
    """Give each long number that is no quantity, and whether it looks like a telephone's."""
    text = without_dates(draft.lower)
    for match in _GROUPS.finditer(text):
        start, end = match.span()
        if figure := _FIGURE_AFTER_NUMBER.search(match[0][:60]):
            end = start + figure.start(1)
        if end - start < 7:
            continue
        if match[0].startswith("(") and ")" not in match[0]:
            start += 1
        number = text[start : match.start("extension") if match["extension"] else end]
        digits = _count_digits(number)
        if digits < 7 or is_date(number) or text.endswith(("cve-", "iso-", "iso ", "0x"), 0, start):
            continue
        cued = _PHONE_CUE.search(text, max(0, start - 32), start) is not None
        international = "+" in number and digits >= 9 and not re.fullmatch(r"\+\d+\.\d+", number)
        if international or not is_quantity(text, start, start + len(number), dialled=cued):
            grouped = not number.isdigit() and not re.fullmatch(r"\d{3}-\d\d-\d{4}", number)
            looks_dialled = cued or grouped or number[0] == "0" or digits in (10, 11)
            yield (start, end), international or (looks_dialled and digits <= 15)


def _count_digits(text: str) -> int:
    return sum(map(str.isdigit, text))
