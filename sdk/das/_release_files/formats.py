"""Which writer a release goes to. A new format is a function and a row of `WRITERS`."""

import json
from collections.abc import Callable

from das._release_files.parquet import to_parquet
from das._release_files.table import ReleaseTable, as_json, as_text
from das._release_files.xlsx import to_xlsx
from das.spreadsheets import to_excel_csv

# JSON may hold these as they are, but some programs end a line at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def _to_jsonl(table: ReleaseTable) -> bytes:
    records = (as_json(dict(zip(table.columns, row, strict=True))) for row in table.rows)
    lines = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    return lines.translate(_LINE_BREAKS).encode()


def _to_csv(table: ReleaseTable) -> bytes:
    rows = ([as_text(value) for value in row] for row in table.rows)
    return to_excel_csv([table.columns, *rows]).encode()


#: What makes a file's bytes, by the suffix of its name.
WRITERS: dict[str, Callable[[ReleaseTable], bytes]] = {
    ".jsonl": _to_jsonl,
    ".csv": _to_csv,
    ".xlsx": to_xlsx,
    ".parquet": to_parquet,
}
