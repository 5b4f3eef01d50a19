"""Takes an author's label from a file's path."""

import re
from collections.abc import Sequence

from das._readers.listing import Entry
from das.errors import InvalidInput


def folder_label(entry: Entry) -> str:
    folder, slash, _ = entry.name.partition("/")
    return folder if slash else entry.path.parent.resolve().name


class AuthorPattern:
    """A regular expression whose groups are the label, or whose whole match is if it has none."""

    def __init__(self, pattern: str, entries: Sequence[Entry]) -> None:
        try:
            self._pattern = re.compile(pattern)
        except (re.error, OverflowError, RecursionError) as error:
            raise InvalidInput(f"--author-pattern is no regular expression: {error}.") from None
        # The folders above the input count only where nothing inside it matches. Otherwise a
        # file that the pattern is meant to miss could take a label from them.
        self._inside = any(self._pattern.search(entry.name) for entry in entries)
        if entries and not any(map(self.label, entries)):
            raise InvalidInput(
                f"--author-pattern finds no label in any path, such as {entries[0].name}. Put the "
                "author's part in brackets, as in '([^/_]+)_[^/]*$' for Author_Title.txt."
            )

    def label(self, entry: Entry) -> str:
        found = self._pattern.search(entry.name if self._inside else entry.path.as_posix())
        if found is None:
            return ""
        if "author" in self._pattern.groupindex:
            return (found["author"] or "").strip()
        return "/".join(filter(None, found.groups() or [found[0]])).strip()
