"""Splits WhatsApp's export into messages: Android's and the iPhone's, with any region's dates."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from das._readers.chats.messages import NOTICE, Messages, chat_code, chat_table
from das._readers.chats.whatsapp_bodies import MARKS, typed_text
from das._readers.source import Tally
from das._readers.table import ChatFields, Table

#: How much of a file it takes to tell whether it may be a chat.
OPENING_BYTES = 4096

_FIELDS = ChatFields(text="text", sender="sender")
_PLAIN = str.maketrans("\u00a0\u202f", "  ", MARKS)
# Dates are only recognised, never parsed, so 03/02 may be in March or in February.
_DATE = (
    r"(?:\d{1,4}(?P<mark>[-/.年]) ?\d{1,2}[-/.月] ?\d{1,4}"
    r"|\d{1,2}[-. ]{1,2}[^\W\d]{3,10}[-. ]{1,2}\d{2,4}|[^\W\d]{3,10}\.? \d{1,2}, \d{4})"
)
_TIME = r"\d{1,2}(?:[:.]|\sh\s)\d\d(?P<seconds>[:.]\d\d)?"
# Such as "à", "klo", "下午", "p. m." and "in the evening".
_WORDS = r"[^\d\n\[\]:-]{0,20}?"
_SENDER = r"(?:(?P<sender>[^\n]{1,100}?):(?: |$))?"
_HEADS = [
    re.compile(
        rf"(?P<open>\[)?(?P<date>{stamp}{_WORDS})(?P<close>(?(open)\] |(?:\s[-\u2013]\s|: ))){_SENDER}"
    )
    for stamp in (f"{_DATE}[^\\d\\n]{_WORDS}{_TIME}", f"{_TIME}[^\\d\\n]{_WORDS}{_DATE}")
]
_MAY_BE_HEAD = re.compile(rf"^[{MARKS}\[]*(?:\d|[^\W\d]{{3,10}}\.? \d).*", re.MULTILINE)
_HEAD_CHARACTERS = 200
_NAMED_SO = re.compile(r"whatsapp|^_chat\b", re.IGNORECASE)
# A title may stand above the first message.
_TITLE_LINES = 3
# Fewer messages in another form than the first were pasted or typed. More are another export.
_FEWEST_OF_A_FORM = 10


@dataclass(frozen=True, slots=True)
class _Head:
    """The date and the sender that open a message, and where they start and end in the file."""

    start: int
    end: int
    date: str
    sender: str
    #: How it is punctuated, which is the same throughout one export.
    form: tuple[object, ...]


def may_be_chat(opening: str) -> bool:
    """Say whether one of a text's first lines has WhatsApp's date."""
    lines = opening[:OPENING_BYTES].lstrip().split("\n")[: _TITLE_LINES + 1]
    return next(_heads("\n".join(lines)), None) is not None


def read_chat(path: Path, text: str, sender: str, tally: Tally) -> Table | None:
    """Read a text's messages, if it is a chat. A diary has dates too, but no senders."""
    if not may_be_chat(text):
        return None
    heads = list(_heads(text))
    forms = Counter(head.form for head in heads if head.sender)
    first = heads[0]
    heads = [one for one in heads if one.form == first.form or forms[one.form] >= _FEWEST_OF_A_FORM]
    sent = sum(bool(head.sender) for head in heads)
    title = text[: first.start].strip()
    notice = "" if title else text[first.end : first.end + _HEAD_CHARACTERS].partition("\n")[0]
    is_named = _NAMED_SO.search(path.name) or "WhatsApp" in notice
    # Under a title, a few such lines are more likely a quotation in somebody's text.
    least = _FEWEST_OF_A_FORM if len(title) > _HEAD_CHARACTERS else 2 if title else 1
    if not (sent and is_named) and (2 * sent < len(heads) or sent < least):
        return None
    tally.skipped["title above a chat"] += bool(title)
    chat = chat_code(str(path))

    def read() -> Messages:
        line, counted = 1, 0
        for head, end in zip(heads, [*(one.start for one in heads[1:]), len(text)], strict=True):
            line += text.count("\n", counted, head.start)
            counted = head.start
            if not head.sender:
                yield line, NOTICE
                continue
            typed, reason = typed_text(
                text[head.end : end],
                is_iphone=head.form[0] != "-",
                has_media=text[head.start] == "\u200e",
            )
            fields = {"date": head.date, "sender": head.sender, "text": typed, "chat": chat}
            yield line, reason or fields

    return chat_table(str(path), "line", read, _FIELDS, sender, tally)


def _heads(text: str) -> Iterator[_Head]:
    for line in _MAY_BE_HEAD.finditer(text):
        opening = line[0][:_HEAD_CHARACTERS]
        plain = opening.translate(_PLAIN)
        for order, pattern in enumerate(_HEADS):
            if found := pattern.match(plain):
                end = line.start() + _marked_length(opening, found.end())
                close = found["close"].strip().replace("\u2013", "-")
                form = (close, order, found["mark"], bool(found["seconds"]))
                date = " ".join(found["date"].split())
                yield _Head(line.start(), end, date, _name(found["sender"] or ""), form)
                break


def _marked_length(line: str, length: int) -> int:
    """Count the characters that a line's first `length` take, with the marks among them."""
    end = length
    while missing := length - len(line[:end].translate(_PLAIN)):
        end += missing
    return end


def _name(sender: str) -> str:
    """Tidy a sender's name. It is empty for a notice whose colon lies in a quoted group name."""
    if len(re.findall(r'["“”„«»「」]', sender)) % 2:
        return ""
    # A tilde marks somebody who is not among the contacts.
    return " ".join(sender.removeprefix("~").replace("\u2011", "-").split())
