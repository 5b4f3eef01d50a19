"""Reads a message of Telegram Desktop's JSON export."""

from collections.abc import Mapping
from typing import Any

from das._readers.chats.messages import FORWARDED, MEDIA, NOTICE, Message
from das._readers.table import ChatFields

FIELDS = ChatFields(text="text", sender="from")


def is_message(record: Mapping[str, Any]) -> bool:
    has_sender = "from_id" in record or "actor_id" in record or "text_entities" in record
    return has_sender and record.get("type") in ("message", "service") and "date" in record


def own_words(record: Mapping[str, Any], accounts: dict[str, list[str]]) -> Message:
    """Keep what the sender typed. `accounts` has the ids that were seen so far under each name."""
    if record.get("type", "message") != "message":
        return NOTICE
    # The field is null where the first sender's account is gone.
    if "forwarded_from" in record:
        return FORWARDED
    if "via_bot" in record:
        return "message written by a bot"
    if "text" not in record and "rich_message" in record:
        return "Telegram's rich message, which is not read"
    text = _joined(record.get("text"))
    if not text.strip():
        return MEDIA
    fields = {name: value for name, value in record.items() if name != "text_entities"}
    return fields | {"text": text, "from": _label(record, accounts)}


def _label(record: Mapping[str, Any], accounts: dict[str, list[str]]) -> str:
    """Name a message's sender, with a number where several accounts share the name."""
    account = str(record.get("from_id") or "")
    # A channel's post may be signed, and a deleted account has no name.
    name = str(record.get("author") or record.get("from") or account)
    namesakes = accounts.setdefault(name, [])
    if account not in namesakes:
        namesakes.append(account)
    number = namesakes.index(account) + 1
    return name if number == 1 else f"{name} #{number}"


def _joined(text: object) -> str:
    """Join a text's plain and formatted pieces. A quotation is somebody else's words."""
    if isinstance(text, list):
        return "".join(map(_joined, text)).lstrip("\n")
    if isinstance(text, dict):
        return "" if text.get("type") == "blockquote" else _joined(text.get("text"))
    return "" if text is None else str(text)
