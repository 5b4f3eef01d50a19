"""Mail: single messages and mbox files. The sender is the label."""

import email
import email.policy
import mailbox
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from email.message import EmailMessage
from pathlib import Path

from das._readers.files import read_bytes
from das._readers.options import ReadOptions
from das._readers.quotations import own_words
from das._readers.table import Row, Table, locate
from das._readers.text import decode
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


def read_message(path: Path, options: ReadOptions, skipped: Counter[str]) -> Iterator[Table]:
    data = read_bytes(path).removeprefix(b"\xef\xbb\xbf")
    rows = _rows(str(path), [(0, data)], options, skipped)
    yield Table(str(path), _COLUMNS, rows, fixed=True)


def read_mbox(path: Path, options: ReadOptions, skipped: Counter[str]) -> Iterator[Table]:
    if path.stat().st_size and not looks_like_mbox(path):
        raise InvalidInput(
            f"{path}: not an mbox file, which starts with a `From ` line. If it is compressed, unpack it."
        )
    with closing(mailbox.mbox(path, create=False)) as box:
        messages = (
            re.sub(rb"(?m)^>(>*From )", rb"\1", box.get_bytes(key)) for key in box.iterkeys()
        )
        rows = _rows(f"{path}, message", enumerate(messages, start=1), options, skipped)
        yield Table(str(path), _COLUMNS, rows, fixed=True)


def _rows(
    place: str, messages: Iterable[tuple[int, bytes]], options: ReadOptions, skipped: Counter[str]
) -> Iterator[Row]:
    wordless = 0
    for number, data in messages:
        try:
            cells = _cells(locate(place, number), data, options)
        except (IndexError, AttributeError, ValueError, RecursionError):
            # The library's header parsers raise these on malformed input.
            skipped["malformed mail"] += 1
            continue
        if cells["text"]:
            yield Row(place, number, cells)
        else:
            wordless += 1
    skipped["mail without words of its sender"] += wordless


def _cells(where: str, data: bytes, options: ReadOptions) -> dict[str, str]:
    message = email.message_from_bytes(data, EmailMessage, policy=email.policy.default)
    # Raw, since the library's parsers for addresses and ids raise on malformed ones.
    raw = {name.lower(): " ".join(value.split()) for name, value in message.raw_items()}
    if not raw.keys() & {"from", "to", "subject", "date", "content-type"}:
        raise InvalidInput(f"{where}: not a mail message, since it has none of the usual headers.")
    subject = str(message.get("subject", ""))
    return {
        "id": raw.get("message-id", "").strip("<>"),
        "text": own_words(_body(where, message, options)),
        "author": _sender(raw.get("from", "")),
        "subject": subject,
        "thread": _REPLY_MARKS.sub("", subject).casefold(),
        "date": raw.get("date", ""),
    }


def _sender(header: str) -> str:
    """Not `parseaddr`, which takes `Smith, Mary <ms@example.org>` for two people."""
    addresses = re.findall(r"[^\s<>()\[\]\":,;]{1,200}@[^\s<>()\[\]\",;]+", header)
    return (addresses[-1] if addresses else header).lower()


def _body(where: str, message: EmailMessage, options: ReadOptions) -> str:
    part = message.get_body(("plain", "html"))
    if part is None:
        return ""
    data = part.get_payload(decode=True)
    assert isinstance(data, bytes)
    try:
        text = decode(data, part.get_content_charset("us-ascii"), where)
    except InvalidInput:
        # Old mail programs call everything ASCII. Where the label is wrong, the user's word counts.
        text = decode(data, options.encoding, where)
    return _plain(text) if part.get_content_subtype() == "html" else text


def _plain(html: str) -> str:
    # Imported late: it is slow to load, and only HTML mail needs it.
    from bs4 import BeautifulSoup

    page = BeautifulSoup(re.sub(r"[ \t\n]+", " ", html), "html.parser")
    for quotation in page.select("blockquote"):
        quotation.replace_with("\n>\n")
    for element in page.select("head, style, script"):
        element.extract()
    for element in page.select("br"):
        element.replace_with("\n")
    for element in page.select("p, div, li, tr, td, th, pre, h1, h2, h3, h4, h5, h6"):
        element.insert_before("\f")
        element.insert_after("\n\n" if element.name == "p" else "\f")
    # The edges of blocks that meet make one line break between them.
    return re.sub(r" ?\n ?", "\n", re.sub(r"\n?[ \f]*\f ?", "\n", page.get_text()))
