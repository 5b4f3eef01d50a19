"""Limits on input, each well above real use. Client and services refuse the same things."""

import re

from das._types import Document
from das.errors import InvalidInput

__all__ = [
    "MAX_CORPUS_DOCUMENTS",
    "MAX_DOCUMENT_BYTES",
    "MAX_EXPANSION",
    "MAX_EXTRA_CANDIDATES",
    "MAX_GROUP_SIZE",
    "MAX_ID_BYTES",
    "MAX_MESSAGE_BYTES",
    "MAX_METADATA_BYTES",
    "MAX_PASSAGES",
    "MAX_PASSAGE_BYTES",
    "MAX_POOL",
    "MAX_RECORD_BYTES",
    "MAX_TARGETS",
    "MAX_TRIALS",
    "SHORT_TEXT_BYTES",
]

MAX_DOCUMENT_BYTES = 4 << 20
MAX_ID_BYTES = 1024
MAX_METADATA_BYTES = 64 << 10
MAX_CORPUS_DOCUMENTS = 5_000_000
MAX_MESSAGE_BYTES = 128 << 20
MAX_TARGETS = 100_000
MAX_EXTRA_CANDIDATES = 2_000
MAX_POOL = 20_000
MAX_GROUP_SIZE = 500
MAX_TRIALS = 100
#: In one request to rewrite, and in one of its passages.
MAX_PASSAGES = 10_000
MAX_PASSAGE_BYTES = 8 << 10
#: What a reader holds at once: a row or a message, with all that is in it beside the text.
MAX_RECORD_BYTES = 64 << 20
#: How many times its own size a large compressed file may unpack to. Prose reaches 3 to 10.
MAX_EXPANSION = 100

# Shorter texts are flagged: "Thanks" outscores a real match. Bytes are fair to every script.
SHORT_TEXT_BYTES = 100

_CORPUS_NAME = re.compile(r"\w[\w.-]{0,63}")


def check_corpus_name(name: str) -> None:
    if not _CORPUS_NAME.fullmatch(name):
        raise InvalidInput(
            "A corpus name is 1 to 64 letters, digits, dots, dashes and underscores, "
            "and starts with no dot or dash."
        )


def check_document(document: Document) -> None:
    if not 0 < _size(document.id, "An id") <= MAX_ID_BYTES:
        raise InvalidInput(f"A document needs an id of 1 to {MAX_ID_BYTES:,} bytes.")
    name = f"Document {document.id!r}"
    check_text(document.text, name)
    size = sum(_size(f"{key}{value}", name) for key, value in document.metadata.items())
    if size > MAX_METADATA_BYTES:
        raise InvalidInput(f"{name} has over {MAX_METADATA_BYTES:,} bytes of metadata.")


def check_text(text: str, name: str) -> None:
    size = _size(text, name)
    if size > MAX_DOCUMENT_BYTES:
        raise InvalidInput(
            f"{name} has {size:,} bytes, over the limit of {MAX_DOCUMENT_BYTES:,}. Split it."
        )


def check_range(name: str, value: int, lowest: int, highest: int) -> None:
    if not lowest <= value <= highest:
        raise InvalidInput(f"{name} must be from {lowest:,} to {highest:,}, not {value:,}.")


def _size(text: str, name: str) -> int:
    try:
        return len(text.encode())
    except UnicodeEncodeError as error:
        escape = f"\\u{ord(error.object[error.start]):04x}"
        raise InvalidInput(
            f"{name} holds {escape}, half of a surrogate pair, which is not a character. "
            "Remove it, or export the text again without cutting an emoji in two."
        ) from None
