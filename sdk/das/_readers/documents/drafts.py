"""Reads one text, such as a draft or a search's target, as it would be read in a corpus."""

import os
from collections.abc import Callable
from pathlib import Path

from das._readers.chats import whatsapp
from das._readers.documents.whole_files import MARKED_UP_SUFFIXES, read_file, to_text
from das._readers.files import suffix_of
from das._readers.mail import mailboxes
from das._readers.source import Tally
from das._readers.text import Encoding
from das.errors import InvalidInput


def read_text(
    path: str | os.PathLike[str],
    encoding: str = "utf-8",
    *,
    on_guess: Callable[[str], None] | None = None,
) -> str:
    """Read a file's text, without markup or a byte-order mark, and with plain line ends.

    A document, a page or a mail message gives its writer's words, and any other binary file is
    refused. With the encoding "auto", `on_guess` is told what was chosen.
    """
    file = Path(path)
    decoder = Encoding(encoding)
    data = read_file(file)
    if _is_mail(data[: mailboxes.OPENING_BYTES], suffix_of(file)):
        text = mailboxes.only_message(data, decoder, str(file))
    else:
        text = _without_chat_marks(file, to_text(data, file, decoder))
    if on_guess:
        for chosen in decoder.chosen.values():
            on_guess(chosen)
    return text


def _without_chat_marks(file: Path, text: str) -> str:
    """Return a text as it is, or what was typed in it if it is one person's part of a chat."""
    chat = whatsapp.read_chat(file, text, "", Tally())
    if chat is None:
        return text
    messages = [row.cells for row in chat.rows]
    if (senders := len({message["sender"] for message in messages})) > 1:
        raise InvalidInput(
            f"{file}: it is a chat of {senders:,} people, where one text was expected. Save the "
            "words that you mean as a text file."
        )
    return "\n".join(str(message["text"]) for message in messages)


def _is_mail(opening: bytes, suffix: str) -> bool:
    if suffix in (".eml", ".mbox"):
        return True
    if suffix in (".md", *MARKED_UP_SUFFIXES):
        return False
    if mailboxes.looks_like_mbox(opening, strictly=True):
        return True
    # A memo opens with "From:" too, but only a mail program gives it an id.
    has_id = b"\nmessage-id:" in b"\n" + opening.lower()
    return suffix != ".txt" and has_id and mailboxes.looks_like_mail(opening)
