"""Finds who sent a message, also where a mailing list has disguised or replaced the address."""

import re
from collections.abc import Mapping
from email.errors import HeaderParseError
from email.header import decode_header, make_header

# Not `parseaddr`, which takes `Smith, Mary <ms@example.org>` for two people.
_ADDRESS = re.compile(r"[^\s<>()\[\]\":,;]{1,200}@[^\s<>()\[\]\",;]+")
# Pipermail writes "ann at example.org (Ann)", with "at" in the list's language.
_SPELLED_OUT = re.compile(
    r"(?:^|<)([^\s<>()]+) (?:at|AT|en|em|a|à|bei|op|på) ([^\s<>()]+\.[^\s<>()]+)"
)
_VIA = re.compile(r"([^<>()]+) via \S")
_ORIGINALS = ("x-original-from", "x-original-sender", "x-mailfrom", "reply-to")
_MAX_HEADER = 1000


def sender_of(headers: Mapping[str, str]) -> str:
    """Name the sender by an address in lower case, or else a name. `headers` has lower-case keys."""
    header = headers.get("from", "")
    shown = (_addresses(header) or [header.lower()])[-1]
    via = _VIA.search(_decoded(header[:_MAX_HEADER]))
    if not via:
        return shown
    # A list that sends in its own name keeps the writer's address in another header.
    name = via[1].strip("\"' ").lower()
    lists = {shown, *_addresses(headers.get("list-post", "")), *_addresses(headers.get("to", ""))}
    places = [headers.get(original, "") for original in _ORIGINALS]
    copied = _decoded(headers.get("cc", "")).lower()
    places += re.findall(rf"(?:^|, ?)\"?{re.escape(name)}\"? ?(<[^<>]*>)", copied)
    own = (address for place in places for address in _addresses(place) if address not in lists)
    return next(own, name)


def _addresses(header: str) -> list[str]:
    # The R project's archives spell "at" like this, and use @ for some letters.
    plain = header[:_MAX_HEADER].replace(" @end|ng |rom ", "@")
    if "@" in plain.partition("(")[0] or not (spelled := _SPELLED_OUT.findall(plain)):
        return [address.lower() for address in _ADDRESS.findall(plain)]
    return [f"{name}@{host}".lower() for name, host in spelled]


def _decoded(header: str) -> str:
    try:
        return str(make_header(decode_header(header)))
    except (HeaderParseError, LookupError, ValueError):
        return header
