"""Tells the JSON exports of chat apps from other JSON, and finds the messages in them."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TextIO

from das._readers.chats import meta, telegram
from das._readers.chats.messages import Message, Messages, chat_code, chat_table
from das._readers.options import ReadOptions
from das._readers.source import Tally
from das._readers.table import ChatFields, Table
from das._readers.tables.json_values import JsonCursor
from das._readers.text import rewind
from das.errors import InvalidInput

# Where the messages lie: in one chat, or in Telegram's export of a whole account.
_LISTS = ("messages", "chats.list.messages", "left_chats.list.messages")
_OPENING_CHARACTERS = 1 << 16
# Other JSON is not gone through in search of messages.
_MARK = re.compile(
    r'(?>[^\0]*?"messages"\s*:\s*\[\s*\{)[^\0]*?"(?:timestamp_ms|isUnsent|from_id|actor_id|text_entities)"'
    r'|\s*\{\s*"(?:personal_information"|about"\s*:\s*"[^"]*Telegram)'
)
# Meta cuts a long chat into message_1.json, message_2.json and so on.
_PART = re.compile(r"message_\d+\.json(?:\.gz)?$")


def read_export(path: Path, file: TextIO, sender: str, tally: Tally) -> Table | None:
    """Read the messages of a JSON file, if it is an export of Meta's or of Telegram's."""
    rewind(file)
    if not _MARK.match(file.read(_OPENING_CHARACTERS)):
        return None
    _, first = next(JsonCursor(path, file).items_in(_LISTS), (0, None))
    if not isinstance(first, dict):
        return None
    own_words: Callable[[dict[str, Any]], Message]
    if fields := meta.fields_of(first):
        own_words = partial(meta.own_words, fields=fields)
    elif telegram.is_message(first):
        fields = telegram.FIELDS
        own_words = partial(telegram.own_words, accounts=tally.accounts)
    else:
        return None
    place = _PART.sub("", str(path))

    def read() -> Messages:
        for number, (chat, record) in enumerate(JsonCursor(path, file).items_in(_LISTS), start=1):
            if not isinstance(record, dict):
                raise InvalidInput(f"{path}, message {number}: expected an object.")
            yield number, own_words(record | {"chat": chat_code(place, chat)})

    return chat_table(str(path), "message", read, fields, sender, tally)


def chat_options(fields: ChatFields, options: ReadOptions) -> ReadOptions:
    """Fill in a chat's text and sender. A field may also be named by its path, as messages.text."""

    def inner(name: str) -> str:
        return next((name[len(one) + 1 :] for one in _LISTS if name.startswith(f"{one}.")), name)

    sender = "" if options.author_pattern else fields.sender
    return replace(
        options,
        text_fields=list(map(inner, options.text_fields)) or [fields.text],
        id_field=inner(options.id_field),
        author_field=inner(options.author_field) or sender,
        metadata_fields=list(map(inner, options.metadata_fields)),
    )
