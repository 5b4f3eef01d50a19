"""Extracts the text of a message as its sender typed it, before quotations are taken out."""

import re
from collections.abc import Callable, Iterator
from email.message import Message
from typing import cast

from das._readers.files import over_limit
from das._readers.text import Encoding
from das.limits import MAX_DOCUMENT_BYTES

# A list's footer is a rule, one of these openings, and a few more lines.
_FOOTER = re.compile(
    r"^(?:(?:[-_]{2,}|(?:-=){3,}-?) ?\n+"
    r"(?:\S+ mailing list(?: -- .*| *<.*| +\S+@\S+)? *$"
    r"|You received this message because you are subscribed"
    r"|To unsubscribe(?: from this list|, e-?mail| send an email)"
    r"|Sent via \S+ mailing list|Groups\.io Links|Links: You receive all messages)"
    r"|\S+(?:@| at )\S+ mailing list(?: -- .*)? *$)",
    re.MULTILINE | re.IGNORECASE,
)
_FOOTER_CHARACTERS = 2000
# Pipermail puts this rule, and a notice, in the place of each attachment.
_SCRUBBED = re.compile(
    r"^-{14} (?:next part|n.chster Teil|section suivante|pr.xima parte) -{14}$", re.MULTILINE
)
# What a program writes as the plain form of a message that it sends as HTML.
_STAND_IN = re.compile(r"html|browser|mime|plain.?text", re.IGNORECASE)
_STAND_IN_CHARACTERS = 300
_UNSEEN = 'head, style, script, [hidden], [style*="display:none" i], [style*="display: none" i]'

_ReadPart = Callable[[Message], str]


def body_of(message: Message, encoding: Encoding, where: str) -> str:
    texts = _body_texts(message, lambda part: _without_footer(_text(part, encoding, where)))
    if len(texts) == 1:
        return texts[0]
    return "\n\n".join(text.lstrip("\n").rstrip() for text in texts if text.strip())


def _body_texts(part: Message, read: _ReadPart) -> list[str]:
    """Return the texts that a mail program shows as the message, in their order."""
    if part.get_content_disposition() == "attachment":
        return []
    if part.get_content_type() in ("text/plain", "text/html"):
        return [read(part)]
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        return []
    parts = cast("list[Message]", part.get_payload())
    if part.get_content_subtype() == "alternative":
        return _best_form(parts, read)
    if part.get_content_subtype() == "related":
        start = part.get_param("start")
        parts = [child for child in parts if start and child["content-id"] == start] or parts
        return _body_texts(parts[0], read) if parts else []
    return list(_in_sequence(parts, read))


def _best_form(forms: list[Message], read: _ReadPart) -> list[str]:
    """Choose the plain form of a message, unless it is empty or only stands in for the HTML."""
    best: list[str] = []
    for form in sorted(forms, key=lambda form: _first_subtype(form) != "plain"):
        texts = _body_texts(form, read)
        text = "".join(texts).strip()
        has_words = bool(re.search(r"\w", text))
        if has_words and (len(text) > _STAND_IN_CHARACTERS or not _STAND_IN.search(text)):
            return texts
        if has_words or not "".join(best).strip():
            best = texts or best
    return best


def _first_subtype(form: Message) -> str:
    texts = (part for part in form.walk() if part.get_content_maintype() == "text")
    return next(texts, form).get_content_subtype()


def _in_sequence(parts: list[Message], read: _ReadPart) -> Iterator[str]:
    """Yield the first text, and each that goes on after a picture, a file or an empty text.

    Any other was attached.
    """
    has_begun = False
    is_interrupted = False
    for part in parts:
        is_body = not has_begun or (is_interrupted and not part.get_filename())
        # An attached text is not decoded, so its charset cannot fail the read.
        texts = _body_texts(part, read if is_body else lambda _: "attached")
        if is_body:
            yield from texts
        has_begun |= bool(texts)
        is_interrupted = not "".join(texts).strip() and part.get_content_maintype() != "message"


def _text(part: Message, encoding: Encoding, where: str) -> str:
    data = part.get_payload(decode=True)
    assert isinstance(data, bytes)
    if len(data) > 4 * MAX_DOCUMENT_BYTES:
        raise over_limit(where, MAX_DOCUMENT_BYTES, "a text")
    text = encoding.decode(data, where, part.get_content_charset(""))
    if part.get_content_subtype() == "html":
        return _plain(text)
    if str(part.get_param("format", "")).lower() == "flowed":
        return _unwrap(text, delete_space=str(part.get_param("delsp", "")).lower() == "yes")
    return text


def _unwrap(text: str, *, delete_space: bool) -> str:
    """Join flowed lines (RFC 3676): one that ends in a space goes on, if the next is quoted as deeply."""
    pieces = []
    open_depth = None
    for line in text.split("\n"):
        depth = len(line) - len(line.lstrip(">"))
        words = line[depth:].removeprefix(" ")
        if depth != open_depth or words == "-- ":
            pieces.append("\n" + (">" * depth + " " if depth else ""))
        flows = words.endswith(" ") and words != "-- "
        pieces.append(words[:-1] if flows and delete_space else words)
        open_depth = depth if flows else None
    return "".join(pieces)[1:]


def _without_footer(text: str) -> str:
    if scrubbed := _SCRUBBED.search(text):
        text = text[: scrubbed.start()]
    footer = _FOOTER.search(text, max(0, len(text) - _FOOTER_CHARACTERS))
    if footer is None:
        return text
    return re.sub(r"(?:\A|\n)[-_]{2,} ?\n*\Z", "", text[: footer.start()])


def _plain(html: str) -> str:
    # Imported late: it is slow to load, and only HTML mail needs it.
    from bs4 import BeautifulSoup

    page = BeautifulSoup(re.sub(r"[ \t\n]+", " ", html), "html.parser")
    for quotation in page.select("blockquote"):
        quotation.replace_with("\n>\n")
    for element in page.select(_UNSEEN):
        element.extract()
    for element in page.select("br"):
        element.replace_with("\n")
    for element in page.select("p, div, li, tr, td, th, pre, h1, h2, h3, h4, h5, h6"):
        element.insert_before("\f")
        element.insert_after("\n\n" if element.name == "p" else "\f")
    # The edges of blocks that meet make one line break between them.
    return re.sub(r" ?\n ?", "\n", re.sub(r"\n?[ \f]*\f ?", "\n", page.get_text()))
