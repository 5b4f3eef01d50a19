"""Makes a table of any app's messages. Each is a text, and its sender is the label."""

import hashlib
from collections.abc import Callable, Iterator
from typing import Any

from das._readers.source import Tally
from das._readers.table import ChatFields, Row, Table
from das._readers.tables.names import key
from das._readers.tables.nesting import find_layout, flatten

NOTICE = "notice of the chat app"
FORWARDED = "forwarded message"
MEDIA = "message without text"
DELETED = "deleted message"

#: A message's fields, or the reason why it is passed over.
Message = dict[str, Any] | str
#: Each message with its number in its file.
Messages = Iterator[tuple[int, Message]]


def chat_table(
    name: str,
    unit: str,
    read: Callable[[], Messages],
    fields: ChatFields,
    sender: str,
    tally: Tally,
) -> Table:
    """Make a table of messages. With a `sender`, it has that person's alone.

    `read` is called twice, since even the last message may bring a new field.
    """
    place = f"{name}, {unit}"
    layout = find_layout(message for _, message in read() if isinstance(message, dict))

    def rows() -> Iterator[Row]:
        for number, message in read():
            if isinstance(message, str):
                tally.skipped[message] += 1
            elif sender and key(sender) != key(message[fields.sender]):
                tally.skipped["message of another sender"] += 1
            else:
                tally.senders.add(message[fields.sender])
                yield Row(place, number, flatten(message))

    return Table(name, layout.columns, rows(), lists=layout.lists, chat=fields)


def chat_code(*place: object) -> str:
    """Make a code for a conversation. Its title would not do, as that is often a person's name."""
    return hashlib.sha256(ascii(place).encode()).hexdigest()[:12]
