"""Mail: single messages and mbox files. The sender is the label."""

import email
import email.policy
import mailbox
import re
from collections import Counter
from contextlib import closing
from email.message import EmailMessage
from email.utils import parseaddr
from pathlib import Path

from das._readers.options import ReadOptions
from das._readers.quotations import own_words
from das._readers.table import Row, Table
from das._readers.text import decode, read_bytes
from das.errors import InvalidInput

_COLUMNS = ("id", "text", "author", "subject", "thread", "date")
_REPLY_MARKS = re.compile(r"^(?:\s*(?:re|fwd?|aw|wg|tr|sv)\s*:)*\s*", re.IGNORECASE)
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?[A-Za-z][\w-]*:")


def looks_like_mail(path: Path) -> bool:
    """The files of a maildir have no suffix to tell by."""
    with path.open("rb") as file:
        opening = file.read(1 << 16)
    headers = re.split(rb"\r?\n\r?\n", opening, maxsplit=1)[0]
    return bool(_HEADER.match(headers) and re.search(rb"(?im)^(?:\xef\xbb\xbf)?from:", headers))


def looks_like_mbox(path: Path) -> bool:
    with path.open("rb") as file:
        return file.readline(1000).startswith(b"From ") and bool(_HEADER.match(file.readline(1000)))


def read_message(path: Path, options: ReadOptions, skipped: Counter[str]) -> Table:
    return _table(
        path, [(str(path), read_bytes(path).removeprefix(b"\xef\xbb\xbf"))], options, skipped
    )


def read_mbox(path: Path, options: ReadOptions, skipped: Counter[str]) -> Table:
    if path.stat().st_size and not looks_like_mbox(path):
        raise InvalidInput(
            f"{path}: not an mbox file, which starts with a `From ` line. If it is compressed, unpack it."
        )
    with closing(mailbox.mbox(path, create=False)) as box:
        messages = [
            (f"{path}, message {number}", re.sub(rb"(?m)^>(>*From )", rb"\1", box.get_bytes(key)))
            for number, key in enumerate(box.keys(), start=1)
        ]
    return _table(path, messages, options, skipped)


def _table(
    path: Path, messages: list[tuple[str, bytes]], options: ReadOptions, skipped: Counter[str]
) -> Table:
    rows = [Row(where, _cells(where, data, options)) for where, data in messages]
    own = [row for row in rows if row.cells["text"]]
    skipped["mail without words of its sender"] += len(rows) - len(own)
    return Table(str(path), _COLUMNS, own, fixed=True)


def _cells(where: str, data: bytes, options: ReadOptions) -> dict[str, str]:
    message = email.message_from_bytes(data, EmailMessage, policy=email.policy.default)
    # Raw, since the library's parsers for addresses and ids raise on malformed ones.
    raw = {name.lower(): " ".join(value.split()) for name, value in message.raw_items()}
    if "from" not in raw:
        raise InvalidInput(f"{where}: not a mail message, since it has no From header.")
    subject = str(message.get("subject", ""))
    return {
        "id": raw.get("message-id", "").strip("<>"),
        "text": own_words(_body(where, message, options)),
        "author": (parseaddr(raw["from"])[1] or raw["from"]).lower(),
        "subject": subject,
        "thread": _REPLY_MARKS.sub("", subject).casefold(),
        "date": raw.get("date", ""),
    }


def _body(where: str, message: EmailMessage, options: ReadOptions) -> str:
    part = message.get_body(("plain", "html"))
    if part is None:
        return ""
    data = part.get_payload(decode=True)
    assert isinstance(data, bytes)
    charset = part.get_content_charset("us-ascii")
    # Old mail programs call everything ASCII, so that label says nothing.
    text = decode(
        data, options.encoding if charset in ("us-ascii", "ansi_x3.4-1968") else charset, where
    )
    return _plain(text) if part.get_content_subtype() == "html" else text


def _plain(html: str) -> str:
    from bs4 import BeautifulSoup

    page = BeautifulSoup(re.sub(r"[ \t\n]+", " ", html), "html.parser")
    for quotation in page.select("blockquote"):
        quotation.replace_with("\n>\n")
    for element in page.select("head, style, script"):
        element.extract()
    for element in page.select("br, p, div, li, tr"):
        element.insert_after("\n\n" if element.name == "p" else "\n")
    return re.sub(r" *\n *", "\n", page.get_text())
