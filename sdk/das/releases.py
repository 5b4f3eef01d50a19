"""A release and its key as files. None is ever half written, and no key is lost."""

import json
import os
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import count
from pathlib import Path

from das._audit.settings import ReleasedTexts
from das._protect.outcome import Protected
from das._readers.corpus import read_corpus
from das._readers.options import ReadOptions
from das._types import Document
from das.errors import InvalidInput
from das.files import private_file, writing
from das.spreadsheets import from_cell, to_csv

_RELEASE_SUFFIXES = (".jsonl", ".csv")


def check_release_paths(out: Path, key: Path | None) -> None:
    if out.suffix.lower() not in _RELEASE_SUFFIXES or out.is_dir():
        raise InvalidInput(f"{out}: the release goes in a file whose name ends in .jsonl or .csv.")
    if key is None:
        return
    if key.suffix.lower() != ".csv" or key.is_dir():
        raise InvalidInput(f"{key}: the key goes in a file whose name ends in .csv.")
    if key.resolve() == out.resolve():
        raise InvalidInput(f"{key}: the key and the release need a file each.")


def write_release(
    protected: Protected,
    out: str | os.PathLike[str],
    key: str | os.PathLike[str] | None = None,
    *,
    replace: bool = False,
) -> Path | None:
    """Write the documents as JSON Lines or CSV, and the key as CSV. Only their owner can read them.

    Without `replace`, a file that exists is refused. With it, an earlier key is still kept, as the
    only way back from an earlier release: its new name is returned.
    """
    out_path = Path(out)
    key_path = None if key is None else Path(key)
    check_release_paths(out_path, key_path)
    for path in (out_path, key_path):
        if path and path.exists() and not replace:
            raise InvalidInput(f"{path} exists. Write somewhere else, or say replace=True.")

    kept = None
    # The key takes its name first, so that no release is ever without it.
    with ExitStack() as files:
        release = files.enter_context(private_file(out_path))
        as_csv = out_path.suffix.lower() == ".csv"
        release.write(_csv(protected.documents) if as_csv else _jsonl(protected.documents))
        release.flush()
        if key_path:
            rows = [("id", "original_id"), *protected.key.items()]
            files.enter_context(private_file(key_path)).write(to_csv(rows))
            kept = _keep_aside(key_path)
    return kept


def read_release(release: str | os.PathLike[str], key: str | os.PathLike[str]) -> dict[str, str]:
    """The released texts by their original ids. An audit takes them as `rewritten`."""
    pairs = read_corpus(key, options=ReadOptions(id_field="id", text_fields=["original_id"]))
    originals = {pair.id: from_cell(pair.text) for pair in pairs}
    documents = read_corpus(
        release, options=ReadOptions(id_field="id", text_fields=["text"]), labelled=False
    )
    if strangers := sum(document.id not in originals for document in documents):
        raise InvalidInput(f"{key} is not the key of {release}: it lacks {strangers:,} of its ids.")
    unescape = from_cell if Path(release).suffix.lower() == ".csv" else str
    return ReleasedTexts({originals[one.id]: unescape(one.text) for one in documents})


def _jsonl(documents: Sequence[Document]) -> str:
    rows = ({"id": one.id, "text": one.text, **one.metadata} for one in documents)
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def _csv(documents: Sequence[Document]) -> str:
    fields = sorted({name for document in documents for name in document.metadata})
    rows = ([one.id, one.text, *map(one.metadata.get, fields)] for one in documents)
    return to_csv([["id", "text", *fields], *rows])


def _keep_aside(path: Path) -> Path | None:
    if not path.exists():
        return None
    names = (path.with_stem(f"{path.stem}.{number}") for number in count(1))
    free = next(name for name in names if not name.exists())
    with writing(path):
        return path.rename(free)
