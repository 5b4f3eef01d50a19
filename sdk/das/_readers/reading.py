"""Goes through a corpus's files once, and decides what each one gives."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

from das._readers.chats.attachments import Attachments
from das._readers.chats.json_exports import chat_options
from das._readers.document_maker import DocumentMaker
from das._readers.formats import READERS, find_reader
from das._readers.listing import Entry, list_files
from das._readers.options import ReadOptions
from das._readers.path_labels import AuthorPattern, folder_label
from das._readers.side_files import SideFiles
from das._readers.source import SkippedFile, Tally
from das._readers.table import NoTextColumn, NotTei, Row, Table, read_to_end
from das._readers.tables import pairs
from das._readers.tables.columns import Columns, choose_columns, fixed_columns
from das._readers.tables.kept_cells import KeptCells
from das._readers.text import ENCODING_CURE, Encoding, WrongEncoding
from das._types import Document
from das.errors import InvalidInput

_SAMPLE_ROWS = 100
_SAMPLE_CHARACTERS = 1_000_000


class Reading:
    """The documents of some paths. `documents` can be gone through once, and fills in the rest."""

    def __init__(
        self,
        paths: Sequence[str | os.PathLike[str]],
        options: ReadOptions,
        *,
        labelled: bool,
        kept: KeptCells | None = None,
    ) -> None:
        if not paths:
            raise InvalidInput("Name a file or a folder to read.")
        self.tally = Tally()
        self.maker = DocumentMaker(options, self.tally, kept)
        self._paths = list(map(Path, paths))
        self._options = options
        self._labelled = labelled
        try:
            self._entries = list_files(self._paths, options, self.tally)
        except OSError as error:
            raise InvalidInput(f"{error.filename}: {error.strerror}.") from None
        self._side_files = SideFiles(self._entries)
        self._attachments = Attachments(entry.path for entry in self._entries)
        self._pattern = None
        if labelled and options.author_pattern:
            self._pattern = AuthorPattern(options.author_pattern, self._entries)
        #: Why the first table was taken for a side file. It is the error if nothing else is read.
        self._first_without_text: NoTextColumn | None = None

    @property
    def skipped(self) -> dict[str, int]:
        return {reason: count for reason, count in self.tally.skipped.items() if count}

    def documents(self) -> Iterator[Document]:
        entries = iter(self._entries)
        for entry in entries:
            try:
                yield from self._read_file(entry)
            except WrongEncoding as error:
                raise self._with_other_failures(error, entries) from None
            except MemoryError:
                raise InvalidInput(
                    f"{entry.path}: reading it takes more memory than there is. Split the corpus."
                ) from None
        if not self.maker:
            reasons = [f" Skipped: {count:,} ({reason})." for reason, count in self.skipped.items()]
            raise self._first_without_text or InvalidInput(
                f"{', '.join(map(str, self._paths))}: no text to read.{''.join(reasons)}"
            )

    def _read_file(self, entry: Entry) -> Iterator[Document]:
        if self._side_files.is_side_file(entry):
            self.tally.skip_file(entry.path, "side file")
            return
        if not entry.is_named and entry.path in self._attachments:
            self.tally.skip_file(entry.path, "file sent in a chat")
            return
        reader = find_reader(entry.path)
        if reader is None and entry.is_named:
            raise InvalidInput(
                f"{entry.path}: the name does not tell its format. It must end in "
                f"{', '.join(READERS)}. Unpack a .zip, unless it is one WhatsApp chat."
            )
        if reader is None:
            self.tally.skip_file(entry.path, "file of another kind")
            return
        try:
            for table in reader(entry.path, self._options, self.tally):
                yield from self._read_table(entry, table)
        except NotTei:
            if entry.is_named:
                raise
            self.tally.skip_file(entry.path, "XML that is not TEI")
        except NoTextColumn as error:
            self._pass_over(entry, error)

    def _pass_over(self, entry: Entry, error: NoTextColumn) -> None:
        """Skip a table without the text column as a side file, unless texts could be lost with it."""
        if self._is_truth_of_pairs(entry.path):
            self.tally.skip_file(entry.path, "labels of the pairs")
        elif entry.is_named or (error.may_hold_texts and not self._side_files.among_texts):
            raise error
        else:
            self.tally.skip_file(entry.path, "no text column")
        self._first_without_text = self._first_without_text or error

    def _is_truth_of_pairs(self, path: Path) -> bool:
        if "truth.jsonl" not in path.name:
            return False
        beside = (e.path for e in self._entries if e.path.parent == path.parent and e.path != path)
        return path in map(pairs.truth_file, beside)

    def _read_table(self, entry: Entry, table: Table) -> Iterator[Document]:
        options = chat_options(table.chat, self._options) if table.chat else self._options
        if pairs.holds_pairs(table, options):
            encoding = Encoding(options.encoding, self.tally.encodings)
            whole = replace(table, rows=table.select(table.columns)) if table.select else table
            table = pairs.split_pairs(
                entry.path, whole, encoding, self.tally, labelled=self._labelled
            )
            options = replace(options, text_fields=["pair"])
        rows = iter(table.rows)
        sample = _sample(rows)
        if not sample:
            if table.kind == "records":
                self.tally.skip_file(entry.path, "file without rows")
            return
        if table.kind != "records":
            columns = fixed_columns(table, options, labelled=self._labelled and not self._pattern)
        elif self._side_files.lists_the_texts(entry, sample):
            self.tally.skip_file(entry.path, "side file")
            return
        else:
            columns = choose_columns(table, sample, options, labelled=self._labelled)
        if table.kind == "file":
            sample = [replace(row, cells={**row.cells, "id": entry.name}) for row in sample]
        all_rows = table.select(columns.used) if table.select else chain(sample, rows)

        label, authors_from = self._label_from_path(entry, table)
        documents = self.maker.make(
            all_rows, columns, label=label, ids_may_clash=table.kind == "mail" or bool(table.chat)
        )
        blank = len(self.maker.blank)
        if first := next(documents, None):
            self._note_choices(table, columns, authors_from)
            yield first
            yield from documents
        elif table.kind == "file" and len(self.maker.blank) > blank:
            self.tally.skipped_files.append(SkippedFile(str(entry.path), "empty text"))

    def _label_from_path(self, entry: Entry, table: Table) -> tuple[str, str]:
        """Return the label, and what `Source` calls its origin."""
        if self._pattern:
            return self._pattern.label(entry), "pattern"
        if self._labelled and self._options.author_from_folder and table.kind == "file":
            return folder_label(entry), "folder"
        return "", ""

    def _note_choices(self, table: Table, columns: Columns, authors_from: str) -> None:
        self.tally.files += 1
        self.tally.chose(authors_from=["column" if columns.author else authors_from])
        if table.kind == "file":
            self.tally.chose(ids_from=["path"])
            return
        names = columns.shown
        self.tally.chose(
            columns=[names.get(column, column) for column in table.columns],
            text_fields=[names.get(column, column) for column in columns.text],
            id_fields=[names.get(columns.id or "", columns.id)],
            author_fields=[names.get(columns.author or "", columns.author)],
            ids_from=["column" if columns.id else "text"],
            unread_prose=columns.unread_prose,
        )

    def _with_other_failures(self, first: WrongEncoding, rest: Iterator[Entry]) -> InvalidInput:
        """Name every file that fails, so that the user need not find them one run at a time."""
        places = [first.where]
        for entry in rest:
            with suppress(InvalidInput):
                try:
                    read_to_end(self._read_file(entry))
                except WrongEncoding as error:
                    places.append(error.where)
        if len(places) == 1:
            return first
        return InvalidInput(
            f"{len(places):,} files cannot be read as {self._options.encoding}: "
            f"{'; '.join(places)}. Save them {ENCODING_CURE}"
        )


def _sample(rows: Iterator[Row]) -> list[Row]:
    """Take the first rows, and fewer of them where they are long."""
    sample = []
    characters = 0
    for row in rows:
        sample.append(row)
        characters += sum(len(str(cell)) for cell in row.cells.values())
        if len(sample) >= _SAMPLE_ROWS or characters > _SAMPLE_CHARACTERS:
            break
    return sample
