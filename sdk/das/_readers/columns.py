"""Finds which columns of a table hold the text, the id and the author."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from das._readers.options import ReadOptions
from das._readers.table import Table
from das.errors import InvalidInput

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


@dataclass(frozen=True)
class Columns:
    """The columns of a table that hold the text, the id, the author and the metadata."""

    text: Sequence[str]
    id: str | None
    author: str | None
    #: From the name asked for to the column.
    metadata: dict[str, str]
    #: A mailing list changes a message and keeps its id, and the user can do nothing about it.
    ids_may_clash: bool = False


def choose_columns(table: Table, options: ReadOptions, *, labelled: bool) -> Columns:
    if table.fixed:
        return Columns(
            text=["text"],
            id="id",
            author="author" if labelled else None,
            metadata=_metadata(table, options, {"author"}),
            ids_may_clash="thread" in table.columns,
        )
    texts = [_named(table, name, "--text-field") for name in options.text_fields]
    texts = texts or [_usual(table, TEXT_NAMES, "--text-field") or _no_text(table)]
    free = Table(table.name, [column for column in table.columns if column not in texts], ())
    if options.id_field:
        id_column: str | None = _named(table, options.id_field, "--id-field")
    else:
        id_column = _usual(free, ID_NAMES, "--id-field")
    if options.author_field:
        authors = [_named(table, options.author_field, "--author-field")]
    else:
        authors = [column for column in free.columns if is_among(column, AUTHOR_NAMES)]
    if set(authors) & set(texts):
        raise InvalidInput(f"{table.name}: the author field cannot also be a text field.")
    author_column = None
    if labelled:
        author_column = (
            authors[0] if options.author_field else _usual(free, AUTHOR_NAMES, "--author-field")
        )
    return Columns(texts, id_column, author_column, _metadata(table, options, set(authors)))


def is_among(column: str, names: Sequence[str]) -> bool:
    return _key(column) in map(_key, names)


def _key(name: str) -> str:
    """`Review Text`, `review_text` and `reviewText` are one name."""
    return re.sub(r"[\s_-]", "", name).casefold()


def _metadata(table: Table, options: ReadOptions, authors: set[str]) -> dict[str, str]:
    kept = {name: _metadata_column(table, name) for name in options.metadata_fields}
    for name, column in kept.items():
        if column in authors or is_among(column, AUTHOR_NAMES) or is_among(name, AUTHOR_NAMES):
            raise InvalidInput(
                f"{table.name}: {column} names authors, and labels are never kept as metadata."
            )
    return kept


def _metadata_column(table: Table, name: str) -> str:
    """`das corpus export` writes each field inside "metadata", and it is read back by its own name."""
    exported = f"metadata.{name}"
    is_plain = any(is_among(column, [name]) for column in table.columns)
    if exported in table.columns and not is_plain:
        return exported
    return _named(table, name, "the option")


def _named(table: Table, name: str, option: str) -> str:
    found = [column for column in table.columns if column == name]
    found = found or [column for column in table.columns if is_among(column, [name])]
    if not found:
        raise InvalidInput(
            f"{table.name}: no column {name!r} among {_listed(table.columns)}. Correct {option}."
        )
    if len(found) > 1:
        raise InvalidInput(f"{table.name}: several columns are named {name!r}. Rename all but one.")
    return found[0]


def _usual(table: Table, names: Sequence[str], option: str) -> str | None:
    found = [column for column in table.columns if is_among(column, names[:1])]
    usual = [column for column in table.columns if is_among(column, names)]
    # Beside a reviewer, "author" is likely the paper's.
    if not found or any(_key(column).startswith("reviewer") for column in usual):
        found = usual
    if len(found) > 1:
        raise InvalidInput(
            f"{table.name}: any of {_listed(found)} could be meant. Choose with {option}."
        )
    return found[0] if found else None


def _no_text(table: Table) -> str:
    raise InvalidInput(
        f"{table.name}: no text column among {_listed(table.columns)}. Name one with --text-field."
    )


def _listed(columns: Sequence[str]) -> str:
    shown = ", ".join(column[:40] for column in columns[:30] if column)
    return shown + (", ..." if len(columns) > 30 else "")
