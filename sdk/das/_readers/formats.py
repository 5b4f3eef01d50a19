"""Chooses the reader for a file. A reader's library loads only when the reader is called."""

from collections.abc import Callable, Iterator
from pathlib import Path

from das._readers.chats.zipped import holds_chat, read_zipped_chat
from das._readers.documents.whole_files import MARKED_UP_SUFFIXES, PLAIN_SUFFIXES, read_whole_file
from das._readers.files import is_gzipped, read_opening, suffix_of
from das._readers.mail import mailboxes
from das._readers.options import ReadOptions
from das._readers.source import Tally
from das._readers.table import Table
from das._readers.tables.delimited import read_delimited
from das._readers.tables.json_files import read_json
from das._readers.tables.parquet import read_parquet
from das._readers.tables.workbooks import read_workbook
from das.errors import InvalidInput

#: A reader yields one table, and keeps the file open while that table's rows are read.
Reader = Callable[[Path, ReadOptions, Tally], Iterator[Table]]

_TABLES: dict[str, Reader] = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), read_json),
    **dict.fromkeys((".csv", ".tsv"), read_delimited),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), read_workbook),
    ".parquet": read_parquet,
}
TABLE_SUFFIXES = tuple(_TABLES)
DOCUMENT_SUFFIXES = (*PLAIN_SUFFIXES, *MARKED_UP_SUFFIXES)
READERS: dict[str, Reader] = {
    **_TABLES,
    ".eml": mailboxes.read_message,
    ".mbox": mailboxes.read_mbox,
    **dict.fromkeys(DOCUMENT_SUFFIXES, read_whole_file),
}


def find_reader(path: Path) -> Reader | None:
    suffix = suffix_of(path)
    if suffix == ".zip" and path.is_file() and holds_chat(path):
        return read_zipped_chat
    # Pipermail calls its mailboxes .txt, and the files of a maildir have no suffix to tell by.
    if path.is_file() and (suffix == ".txt" or suffix not in READERS):
        opening = _opening(path, is_known=suffix in READERS)
        if mailboxes.looks_like_mbox(opening, strictly=suffix == ".txt"):
            return mailboxes.read_mbox
        if suffix not in READERS and mailboxes.looks_like_mail(opening):
            return mailboxes.read_message
    return READERS.get(suffix)


def _opening(path: Path, *, is_known: bool) -> bytes:
    try:
        return read_opening(path, mailboxes.OPENING_BYTES)
    except InvalidInput:
        # A damaged archive of some other kind is no reason to refuse the folder that it lies in.
        if is_known or not is_gzipped(path):
            raise
        return b""
