"""The usual names of columns, and how names are compared."""

import re
from collections.abc import Sequence
from functools import lru_cache

# In each list the first name wins outright. Two of the others side by side are ambiguous.
TEXT_NAMES = (
    "text",
    "body",
    "content",
    "review",
    "review_text",
    "comment",
    "message",
    "post",
    "abstract",
)
ID_NAMES = ("id", "doc_id", "document_id", "review_id", "comment_id", "message_id", "post_id")
AUTHOR_NAMES = (
    "author", "authors", "author_id", "author_name", "reviewer", "reviewer_id", "reviewer_name",
    "user", "user_id", "username", "writer", "sender", "from", "signatures",
    "author.name", "author.id", "user.name", "user.id",
)  # fmt: skip


def is_among(column: str, names: Sequence[str]) -> bool:
    return key(column) in map(key, names)


@lru_cache(maxsize=1024)
def key(name: str) -> str:
    """Normalise a name, so that `Review Text`, `review_text` and `reviewText` are one."""
    return re.sub(r"[\s_-]", "", name).casefold()


def listed(columns: Sequence[str]) -> str:
    shown = ", ".join(column[:40] for column in columns[:30] if column)
    return shown + (", ..." if len(columns) > 30 else "")
