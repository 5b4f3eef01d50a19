"""Writing to a terminal. Users' text is shown as text, never obeyed as markup or escape codes.

Libraries that are slow to load are imported where they are used, so that `das` starts quickly.
"""

import json
import sys
import time
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from das import Progress
from das.wording import count, duration

if TYPE_CHECKING:
    from rich.console import Console

    from das import CorpusStream, Dataset

# A log gets a line after the first of these, and then ever more seldom, up to the second.
_LOG_SECONDS = (15, 300)
_NAMES_SHOWN = 10
_DIRECTION_CONTROLS = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def printable(text: str) -> str:
    """Spell out control characters, line breaks among them."""
    return "".join(
        ascii(character)[1:-1] if _is_control(character) else character for character in text
    )


def shortened(text: str, characters: int) -> str:
    """On one line, with an ellipsis where it was cut."""
    line = " ".join(text.split())
    return f"{line[:characters]}\u2026" if len(line) > characters else line


def _is_control(character: str) -> bool:
    return (
        unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp")
        or unicodedata.bidirectional(character) in _DIRECTION_CONTROLS
    )


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    # A pipe has no width, and wrapping at 80 would cut ids in two.
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else 140
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, width=width)


def say(message: str) -> None:
    print(printable(message), flush=True)


def note(message: str) -> None:
    print(printable(message), file=sys.stderr)


def complain(message: str) -> None:
    note(f"das: {message}")


def print_json(value: object) -> None:
    print(json.dumps(value, allow_nan=False), flush=True)


def print_table(
    columns: Sequence[str], rows: Iterable[Sequence[str]], *, lines: bool = False
) -> None:
    """With `lines`, a line break in a cell is one."""
    from rich.table import Column, Table

    table = Table(*(Column(name, overflow="fold") for name in columns), box=None, pad_edge=False)
    for row in rows:
        table.add_row(
            *("\n".join(map(printable, cell.split("\n") if lines else [cell])) for cell in row)
        )
    console().print(table)


def note_reading(corpus: "Dataset | CorpusStream", noun: str = "document") -> None:
    summary = corpus.summary()
    source = corpus.source
    authors = f" by {count(summary.authors, 'author')}" if summary.authors else ""
    sentences = [f"Read {count(summary.documents, noun)}{authors}."]
    if skipped := [f"{number:,} ({reason})" for reason, number in corpus.skipped.items()]:
        sentences.append(f"Skipped {', '.join(skipped)}.")
    sentences.append(summary.sentence())
    if source.unread_prose:
        sentences.append(f"Not read, though it holds prose: {_some(source.unread_prose)}.")
    note(" ".join(filter(None, sentences)))
    if source.skipped_files:
        files = [f"{file.path} ({file.reason})" for file in source.skipped_files]
        note(f"Skipped files: {_some(files)}.")
    by_encoding: dict[str, list[str]] = {}
    for path, encoding in source.encodings.items():
        by_encoding.setdefault(encoding, []).append(path)
    for encoding, paths in by_encoding.items():
        note_encoding(_some(paths), encoding)


def note_encoding(files: object, encoding: str) -> None:
    """Say what `--encoding auto` chose."""
    note(f"Guessed the encoding {encoding} for {files}.")


def _some(names: Sequence[str]) -> str:
    shown = ", ".join(names[:_NAMES_SHOWN])
    more = len(names) - _NAMES_SHOWN
    return f"{shown}, and {more:,} more that `das inspect` lists" if more > 0 else shown


@contextmanager
def progress_display() -> Iterator[Callable[[Progress], None]]:
    """Show a total and the time left: as a bar on a terminal, and a line now and then in a log."""
    if not sys.stderr.isatty():
        yield _ProgressLog()
        return
    from rich import progress as bars

    columns = (
        bars.SpinnerColumn(),
        bars.BarColumn(bar_width=20),
        bars.TimeElapsedColumn(),
        bars.TextColumn("{task.description}", markup=False),
    )
    pace = _Pace()
    # Results printed meanwhile go above the bar, unless stdout is a file or a pipe.
    with bars.Progress(
        *columns, console=console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()
    ) as display:
        display.add_task("starting", total=None)

        def show(progress: Progress) -> None:
            (task,) = display.tasks
            # `update` cannot take a total away, nor restart a task that has reached one.
            task.total = progress.total or None
            task.finished_time = None
            line = printable(pace.describe(progress, time.monotonic()))
            display.update(task.id, description=line, completed=progress.done)

        yield show


class _Pace:
    """Estimates the time left from how fast a count has risen towards its total."""

    def __init__(self) -> None:
        self._last = Progress("", 0)
        self._first = self._last
        self._began = 0.0

    def describe(self, progress: Progress, now: float) -> str:
        last = self._last
        # Stages that share a total are steps of one count.
        goes_on = progress.stage == last.stage or 0 < progress.total == last.total
        # The pace is taken from the first finished unit on: before it, a model may have been loading.
        if not goes_on or progress.done < last.done or not last.done:
            self._first = progress
            self._began = now
        self._last = progress
        if not progress.total or progress.done > progress.total:
            return f"{progress.stage}: {progress.done:,}" if progress.done else progress.stage
        line = f"{progress.stage}: {progress.done:,} of {progress.total:,}"
        if self.is_known(now) and progress.done < progress.total:
            gained = progress.done - self._first.done
            left = (now - self._began) * (progress.total - progress.done) / gained
            line += f", about {duration(left)} left"
        return line

    def is_known(self, now: float) -> bool:
        return self._last.done > self._first.done and now - self._began >= 2


class _ProgressLog:
    def __init__(self) -> None:
        self._pace = _Pace()
        self._began = time.monotonic()
        self._due = self._began + _LOG_SECONDS[0]

    def __call__(self, progress: Progress) -> None:
        now = time.monotonic()
        line = self._pace.describe(progress, now)
        # It waits a little for a pace, and then says at least where the work stands.
        if now >= self._due + (0 if self._pace.is_known(now) else _LOG_SECONDS[0]):
            note(line)
            self._due = now + min(now - self._began, _LOG_SECONDS[1])
