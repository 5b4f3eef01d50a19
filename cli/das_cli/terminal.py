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
from das.wording import count

if TYPE_CHECKING:
    from rich.console import Console

    from das import CorpusStream, Dataset

_PLAIN_PROGRESS_SECONDS = 15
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
    print(printable(message))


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
    """A bar on a terminal, and a line now and then in a log."""
    if not sys.stderr.isatty():
        yield _PlainProgress()
        return
    from rich import progress as bars

    columns = (
        bars.SpinnerColumn(),
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(),
    )
    # Results printed meanwhile go above the bar, unless stdout is a file or a pipe.
    with bars.Progress(
        *columns, console=console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()
    ) as display:
        display.add_task("starting", total=None)

        def show(progress: Progress) -> None:
            (task,) = display.tasks
            stage = printable(progress.stage)
            total = progress.total or None
            if stage == task.description and progress.done >= task.completed:
                display.update(task.id, completed=progress.done, total=total)
            else:
                # A task that is only reset keeps its total, and the next stage may have none.
                display.remove_task(task.id)
                display.add_task(stage, completed=progress.done, total=total)

        yield show


class _PlainProgress:
    def __init__(self) -> None:
        self._first = Progress("", 0)
        self._last = self._first
        self._began = time.monotonic()
        self._shown = self._began

    def __call__(self, progress: Progress) -> None:
        now = time.monotonic()
        # The pace is taken from the first finished unit on: before it, a model may have been loading.
        if (
            progress.stage != self._last.stage
            or progress.done < self._last.done
            or not self._last.done
        ):
            self._first = progress
            self._began = now
        self._last = progress
        elapsed = now - self._began
        gained = progress.done - self._first.done
        if now - self._shown < _PLAIN_PROGRESS_SECONDS or elapsed < 2 or gained <= 0:
            return
        line = f"{progress.stage}: {progress.done:,}"
        if progress.total >= progress.done:
            left = elapsed * (progress.total - progress.done) / gained
            line += f" of {progress.total:,}, about {left:.0f} s left"
        note(line)
        self._shown = now
