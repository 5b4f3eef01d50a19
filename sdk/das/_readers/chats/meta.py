"""Reads a message of Meta's JSON exports: Messenger's, Instagram's, and that of encrypted chats."""

import re
from collections.abc import Mapping
from typing import Any

from das._readers.chats.messages import DELETED, FORWARDED, MEDIA, NOTICE, Message
from das._readers.table import ChatFields

_DOWNLOAD = ChatFields(text="content", sender="sender_name")
_ENCRYPTED = ChatFields(text="text", sender="senderName")
_EVENT_TYPES = ("Call", "Subscribe", "Unsubscribe", "Plan", "Payment", "placeholder")
_ATTACHMENTS = ("photos", "videos", "audio_files", "files", "gifs", "sticker", "share", "media")
# Meta files these under the person who acted, and marks them in no way. Each follows that name.
_ACT = re.compile(
    r"sent (?:an? |\d+ )(?:attachment|photo|video|link|sticker|GIF|voice message|file"
    r"|(?:live )?location)s?(?: from \w+)?\.|unsent a message\.?|(?:un)?pinned a message\."
    r"|(?:named|created) the group(?: .+)?\.|(?:left|joined|started) (?:the|a|an) (?:group|(?:video "
    r"|audio )?(?:chat|call))\.|(?:added|removed) .+ (?:to|from) the group\."
    r"|changed the (?:group photo|group name|(?:chat )?theme|chat colou?rs)(?: to .+)?\."
    r"|(?:set|cleared) (?:the|your|his|her|their) (?:own )?(?:nickname|emoji|quick reaction)\b.*\."
    r"|(?:voted for|removed (?:\w+ )?vote for|changed (?:\w+ )?vote to|added) \".+ (?:in|to) the poll"
    r".*|created a poll: .+|missed (?:your|a) (?:video )?(?:call|chat)(?: .+)?\.|called you\."
    r"|waved (?:at|hello to) .+[.!]|shared a story\.|liked a message|reacted \S+ to your message"
)
_NOTICE = re.compile(
    r"Reacted \S+ to your message|Liked a message|The (?:video )?(?:call|chat) ended\.?"
    r"|(?:Audio call|Video chat) ended|You (?:are now connected on Messenger|can now (?:message and "
    r"call|call) each other\b.*)\.?|Say hi to your new Facebook friend, .+"
    r"|This poll is no longer available\."
)
_LONGEST_NOTICE = 300
_CAPTION_WORDS = 5


def fields_of(record: Mapping[str, Any]) -> ChatFields | None:
    """Tell the export that a message is from, if it is from one of Meta's."""
    if "sender_name" in record and "timestamp_ms" in record:
        return _DOWNLOAD
    return _ENCRYPTED if {"senderName", "timestamp", "isUnsent"} <= record.keys() else None


def own_words(record: dict[str, Any], fields: ChatFields) -> Message:
    if fields is _DOWNLOAD:
        record = _mended(record)
    sender = str(record.get(fields.sender) or "")
    text = str(record.get(fields.text) or "")
    if record.get("is_unsent") or record.get("isUnsent"):
        return DELETED
    if record.get("is_forwarded") or record.get("isForwarded"):
        return FORWARDED
    if record.get("type") in _EVENT_TYPES or "call_duration" in record:
        return NOTICE
    if not text.strip():
        return MEDIA
    if len(text) < _LONGEST_NOTICE:
        act = _after_actor(text.rstrip(), sender)
        # In any language, what stands for an attachment is a short sentence about its sender.
        is_caption = act.endswith(".") and len(act.split()) <= _CAPTION_WORDS
        if is_caption and not text.startswith("You ") and any(map(record.get, _ATTACHMENTS)):
            return MEDIA
        if _ACT.fullmatch(act) or _NOTICE.fullmatch(text.rstrip()):
            return NOTICE
    return record | {fields.text: text.removesuffix(" (edited)"), fields.sender: sender}


def _after_actor(text: str, sender: str) -> str:
    """Return what follows the sender's name, or "You", at the start of a text."""
    actors = (sender, sender.partition(" ")[0], "You")
    return next((text[len(one) + 1 :] for one in actors if text.startswith(f"{one} ")), "")


def _mended(value: Any) -> Any:
    """Undo Meta's escapes, which write each byte of UTF-8 as a character of its own."""
    if isinstance(value, dict):
        return {name: _mended(item) for name, item in value.items()}
    if isinstance(value, list):
        return list(map(_mended, value))
    try:
        return value.encode("latin-1").decode() if isinstance(value, str) else value
    except UnicodeError:
        # Another program has mended it already.
        return value
