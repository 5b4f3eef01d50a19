"""What a reading says of itself: the columns that it chose, and what it passed over."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

_AUTHORS_FROM = {"folder": "each file's folder", "pattern": "each file's path"}


@dataclass(frozen=True)
class SkippedFile:
    """A file or folder that gave no document, and why."""

    path: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class Source:
    """Where a corpus's documents came from. Files may differ, so each choice is a list."""

    #: The files that gave a document.
    files: int = 0
    #: Every column that those files have.
    columns: Sequence[str] = ()
    text_fields: Sequence[str] = ()
    id_fields: Sequence[str] = ()
    author_fields: Sequence[str] = ()
    #: Other columns that hold prose, and were not read.
    unread_prose: Sequence[str] = ()
    #: Each of these is "column", "path", or "text" for a hash of the text.
    ids_from: Sequence[str] = ()
    #: Each of these is "column", "folder" or "pattern". It is empty where no label was read.
    authors_from: Sequence[str] = ()
    skipped_files: Sequence[SkippedFile] = ()
    #: How many people sent the chat messages that were read.
    senders: int = 0
    #: What the encoding "auto" chose, by path.
    encodings: Mapping[str, str] = field(default_factory=dict)

    def summary(self, documents: int, authors: int | None) -> "ReadSummary":
        return ReadSummary(
            documents=documents,
            authors=authors,
            text_field=", ".join(self.text_fields) or None,
            id_field=", ".join(self.id_fields) or None,
            author_field=", ".join(self.author_fields) or None,
            ids_from=self.ids_from,
            authors_from=self.authors_from,
        )


@dataclass(frozen=True, kw_only=True)
class ReadSummary:
    """What was read, without a path, an id or a label, so that a report may hold it."""

    documents: int
    #: Placeholders do not count. It is None where labels were not read.
    authors: int | None = None
    #: Each is None where no column was used. Several are joined by commas.
    text_field: str | None = None
    id_field: str | None = None
    author_field: str | None = None
    ids_from: Sequence[str] = ()
    authors_from: Sequence[str] = ()

    def choices(self) -> dict[str, str]:
        """Say in words where the texts, the ids and the authors came from."""
        texts = [_quoted(self.text_field), "whole files" if "path" in self.ids_from else ""]
        ids = [
            _quoted(self.id_field),
            "the files' paths" if "path" in self.ids_from else "",
            "a hash of the text" if "text" in self.ids_from else "",
        ]
        authors = [
            _quoted(self.author_field),
            *(_AUTHORS_FROM.get(kind, "") for kind in self.authors_from),
        ]
        places = {"text": texts, "ids": ids, "authors": authors}
        joined = {what: " and ".join(filter(None, names)) for what, names in places.items()}
        return {what: place for what, place in joined.items() if place}

    def sentence(self) -> str:
        """Put the choices in one sentence. A dataset that was not read from files has none."""
        words = ", ".join(f"{what} from {place}" for what, place in self.choices().items())
        return f"{words[0].upper()}{words[1:]}." if words else ""


class Tally:
    """Collects what the readers pass over and choose, as they go."""

    def __init__(self) -> None:
        #: Rows and files, by reason.
        self.skipped: Counter[str] = Counter()
        self.skipped_files: list[SkippedFile] = []
        self.encodings: dict[str, str] = {}
        self.files = 0
        self.senders: set[str] = set()
        #: The ids of a chat app's accounts, by the name that they go by.
        self.accounts: dict[str, list[str]] = {}
        # The inner dicts are sets that keep their order.
        self._choices: dict[str, dict[str, None]] = {}

    def skip_file(self, path: Path, reason: str) -> None:
        self.skipped[reason] += 1
        self.skipped_files.append(SkippedFile(str(path), reason))

    def chose(self, **choices: Iterable[str | None]) -> None:
        """Record what was chosen. Each keyword is one of the lists of `Source`."""
        for name, values in choices.items():
            self._choices.setdefault(name, {}).update(dict.fromkeys(filter(None, values)))

    def source(self) -> Source:
        lists = {name: tuple(values) for name, values in self._choices.items()}
        return Source(
            files=self.files,
            senders=len(self.senders),
            skipped_files=tuple(sorted(self.skipped_files, key=lambda file: file.path)),
            encodings=dict(self.encodings),
            **lists,
        )


def _quoted(columns: str | None) -> str:
    return f'"{columns}"' if columns else ""
