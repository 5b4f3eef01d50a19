"""A release and its key as files. None is ever half written, and no key is lost."""

import os
from collections import defaultdict
from contextlib import ExitStack
from itertools import count
from pathlib import Path

from das._audit.settings import ReleasedTexts
from das._protect.outcome import Protected, passed_table
from das._readers.corpus import Dataset, read_corpus
from das._readers.files import suffix_of
from das._readers.options import ReadOptions
from das._release_files.formats import WRITERS
from das._release_files.key import Key, cell_reader, key_to_csv, read_key
from das._release_files.table import ReleaseTable
from das._release_files.xlsx import check_fits_sheet
from das._types import Document
from das.errors import InvalidInput
from das.files import private_path, writing
from das.spreadsheets import to_excel_cell


def check_release_paths(out: Path, key: Path | None) -> None:
    """Refuse names that a release and its key cannot have."""
    if out.suffix.lower() not in WRITERS or out.is_dir():
        *others, last = WRITERS
        raise InvalidInput(
            f"{out}: the release goes in a file whose name ends in {', '.join(others)} or {last}."
        )
    if key is None:
        return
    if key.suffix.lower() != ".csv" or key.is_dir():
        raise InvalidInput(f"{key}: the key goes in a file whose name ends in .csv.")
    if key.resolve() == out.resolve():
        raise InvalidInput(f"{key}: the key and the release need a file each.")


def check_release_fits(out: Path, dataset: Dataset) -> None:
    """Refuse, before the long work, a dataset that is too large for the release's format."""
    if out.suffix.lower() == ".xlsx":
        records = [
            {**one.metadata, **dataset.texts.get(one.id, {"text": one.text})} for one in dataset
        ]
        check_fits_sheet(ReleaseTable.from_records(records, ()))


def write_release(
    protected: Protected,
    out: str | os.PathLike[str],
    key: str | os.PathLike[str] | None = None,
    *,
    replace: bool = False,
) -> Path | None:
    """Write the release as .jsonl, .csv, .xlsx or .parquet, and the key as CSV.

    A protection that was refused raises `Refused`, and no file is touched. Only their owner can read
    the files. Without `replace`, a file that exists is refused. With it, an earlier key is still
    kept, as the only way back from an earlier release: its new name is returned.
    """
    table = passed_table(protected)
    out_path = Path(out)
    key_path = None if key is None else Path(key)
    check_release_paths(out_path, key_path)
    for path in (out_path, key_path):
        if path and path.exists() and not replace:
            raise InvalidInput(f"{path} exists. Write somewhere else, or say replace=True.")

    release = WRITERS[out_path.suffix.lower()](table)
    kept = None
    # The key takes its name first, so that no release is ever without it.
    with ExitStack() as files:
        files.enter_context(private_path(out_path)).write_bytes(release)
        if key_path:
            lines = key_to_csv(Key.of(protected.key, protected.text_columns, protected.authors))
            files.enter_context(private_path(key_path)).write_bytes(lines.encode())
            kept = _keep_aside(key_path)
    return kept


def read_release(release: str | os.PathLike[str], key: str | os.PathLike[str]) -> dict[str, str]:
    """Read the released texts, by their original ids. An audit takes them as `rewritten`.

    Several text columns, and several rows of one original, are joined by a blank line.
    """
    return _texts(release, key, read_key(Path(key)))


def read_previous(
    release: str | os.PathLike[str], key: str | os.PathLike[str], *corpora: Dataset
) -> Dataset:
    """Read an earlier release for `protect`, with its original ids and the labels of `corpora`.

    Its authors come from its key. Where that has none, the corpora must hold the original rows.
    """
    way_back = read_key(Path(key))
    texts = _texts(release, key, way_back)
    labels = {name: own for corpus in corpora for name, own in corpus.authors.items()}
    by_new_id = way_back.labels(set().union(*labels.values()))
    if any(by_new_id.values()):
        labels = {way_back.originals[new]: own for new, own in by_new_id.items()}
    elif labels and not texts.keys() <= labels.keys():
        raise InvalidInput(
            f"{key} does not say who wrote each row, and the corpus lacks some of its rows. Give the "
            "file that the earlier release was made from as one more input: its rows are left out."
        )
    documents = [Document(name, text) for name, text in texts.items()]
    return Dataset(documents, {name: labels[name] for name in texts if labels.get(name)})


def _texts(
    release: str | os.PathLike[str], key: str | os.PathLike[str], way_back: Key
) -> ReleasedTexts:
    is_csv = suffix_of(Path(release)) == ".csv"
    columns = [to_excel_cell(name) if is_csv else name for name in way_back.text_columns]
    rows = read_corpus(
        release, options=ReadOptions(id_field="id", text_fields=columns), labelled=False
    )
    if strangers := sum(row.id not in way_back.originals for row in rows):
        raise InvalidInput(f"{key} is not the key of {release}: it lacks {strangers:,} of its ids.")
    unguard = cell_reader(Path(release)) if is_csv else str
    texts: dict[str, list[str]] = defaultdict(list)
    for row in rows:
        texts[way_back.originals[row.id]].append(unguard(row.text))
    return ReleasedTexts({original: "\n\n".join(parts) for original, parts in texts.items()})


def _keep_aside(path: Path) -> Path | None:
    if not path.exists():
        return None
    names = (path.with_stem(f"{path.stem}.{number}") for number in count(1))
    free = next(name for name in names if not name.exists())
    with writing(path):
        return path.rename(free)
