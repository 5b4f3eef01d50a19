"""The options that every reader takes."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read a corpus's files. Fields are matched in any letter case."""

    #: Several are joined in this order. By default, the one with a usual name.
    text_fields: Sequence[str] = ()
    id_field: str = ""
    author_field: str = ""
    #: What parts several authors in one cell.
    author_separator: str = ""
    #: Whether a text file's label is the name of its folder.
    author_from_folder: bool = False
    #: Fields to keep with each document. The author field is refused.
    metadata_fields: Sequence[str] = ()
    #: With "auto", each file's encoding is guessed.
    encoding: str = "utf-8"
    #: A workbook's sheet, where several have a text column.
    sheet: str = ""
    #: A regular expression that finds the label in a file's path. Its groups are the label.
    author_pattern: str = ""
    #: Globs. With `include`, a file must match one of them. It must match none of `exclude`.
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    #: Whether a list of strings is several texts, and not the paragraphs of one.
    split_lists: bool = False
    #: With a name, a chat gives only that sender's messages. Other files give all their texts.
    sender: str = ""
