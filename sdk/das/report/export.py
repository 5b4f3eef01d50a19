"""An audit's tables as CSV files, and its charts as SVG files."""

import os
import re
from pathlib import Path

from das._audit.outcome import Audit
from das.files import writing
from das.report import tables
from das.report.cells import Table
from das.report.drawings import audit_charts
from das.spreadsheets import Cell, to_csv


def export_audit(audit: Audit, folder: str | os.PathLike[str]) -> list[Path]:
    """Write the files into `folder`, and return their paths. Shares run from 0 to 1."""
    all_tables = [tables.first_guesses(audit), tables.adversaries(audit), *tables.details(audit)]
    files = {f"{_file_name(table.title)}.csv": _csv(table) for table in all_tables}
    files |= {f"{_file_name(chart.title)}.svg": chart.svg for chart in audit_charts(audit)}
    with writing(Path(folder)):
        Path(folder).mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            Path(folder, name).write_text(content, encoding="utf-8", newline="")
    return [Path(folder, name) for name in files]


def _file_name(title: str) -> str:
    words = re.findall(r"\w+", title.lower().replace("@", " at ").replace("'", ""))
    return "-".join(words)


def _csv(table: Table) -> str:
    """A column with intervals is followed by their two ends. With a defence, `when` comes last."""
    by_column = zip(*(figures for _, figures in table.rows), strict=True)
    spanned = [any(one and one.interval for one in column) for column in by_column]
    header: list[Cell] = ["row"]
    for column, has_interval in zip(table.columns[1:], spanned, strict=False):
        name = _file_name(column).replace("-", "_")
        header += [name, f"{name}_low", f"{name}_high"] if has_interval else [name]
    when = [table.when] if table.when else []
    rows = [[*header, "when"] if when else header]
    for name, figures in table.rows:
        row: list[Cell] = [name]
        for figure, has_interval in zip(figures, spanned, strict=True):
            row.append(figure.value if figure else None)
            if has_interval:
                shown = figure and not figure.too_few and figure.interval
                row += shown or (None, None)
        rows.append([*row, *when])
    return to_csv(rows)
