"""One mail message as a row. The sender is the label."""

import re

from das._readers.text import Encoding
from das.errors import InvalidInput

COLUMNS = ("id", "text", "author", "subject", "thread", "date")
#: The library's header parsers raise these on malformed input.
MALFORMED = (IndexError, AttributeError, ValueError, RecursionError)

_REPLY_MARKS = re.compile(r"^(?:\s*(?:re|fwd?|aw|wg|tr|sv)\s*:)*\s*", re.IGNORECASE)
# The largest message allowed, if it is all attachment, has under a million.
_MAX_LINES = 1_000_000


def message_cells(data: bytes, encoding: Encoding, where: str) -> dict[str, str]:
    # Imported late, so that the other formats do not wait for them to load.
    import email.policy

    from das._readers.mail.bodies import body_of
    from das._readers.mail.quotations import own_words
    from das._readers.mail.senders import sender_of

    if data.count(b"\n") > _MAX_LINES:
        raise InvalidInput(f"{where}: over the limit of {_MAX_LINES:,} lines for a message.")
    message = email.message_from_bytes(data, policy=email.policy.default)
    # Raw, since the library's parsers for addresses and ids raise on malformed ones.
    raw = {name.lower(): " ".join(value.split()) for name, value in message.raw_items()}
    if not raw.keys() & {"from", "to", "subject", "date", "content-type"}:
        raise InvalidInput(f"{where}: not a mail message, since it has none of the usual headers.")
    subject = str(message.get("subject", ""))
    return {
        "id": raw.get("message-id", "").strip("<>"),
        "text": own_words(body_of(message, encoding, where)),
        "author": sender_of(raw),
        "subject": subject,
        "thread": _REPLY_MARKS.sub("", subject).casefold(),
        "date": raw.get("date", ""),
    }
