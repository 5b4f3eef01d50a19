"""Writing to a terminal. Users' text is shown as text, never obeyed as markup or escape codes.

Libraries that are slow to load are imported where they are used, so that `das` starts quickly.
"""

import json
import sys
import threading
import time
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from das import Progress
from das.wording import count, duration

if TYPE_CHECKING:
    from rich.console import Console

    from das import CorpusStream, Dataset
    from das.forecasts import Forecast

_NAMES_SHOWN = 10
_DIRECTION_CONTROLS = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}
# A log gets a line after the first of these, and then ever more seldom, up to the second.
_LOG_SECONDS = (15, 300)

#: Takes the latest progress, its line, whether its pace is known, and the seconds since the start.
_Draw = Callable[[Progress, str, bool, float], None]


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
def progress_display() -> Iterator["Display"]:
    """Show how far long work is, and the time left: as a bar on a terminal, or a few lines in a log."""
    with _bar() if sys.stderr.isatty() else _log() as draw, closing(Display(draw)) as display:
        yield display


class Display:
    """Words each report of progress. The time left follows from its pace, or else from a forecast."""

    def __init__(self, draw: _Draw) -> None:
        self._draw = draw
        self._started = time.monotonic()
        self._last = Progress("starting", 0)
        #: Where the pace is taken from, and when that was.
        self._first = (self._last, self._started)
        #: When the latest progress came.
        self._moved = self._started
        #: When the forecast was made, and its seconds.
        self._forecast: tuple[float, float] | None = None
        self._lock = threading.Lock()
        self._closed = threading.Event()

    def __call__(self, progress: Progress) -> None:
        with self._lock:
            now = time.monotonic()
            last = self._last
            # Stages that share a total are steps of one count.
            goes_on = progress.stage == last.stage or 0 < progress.total == last.total
            # The pace counts from the first finished unit: before it, a model may have been loading.
            if not goes_on or progress.done < last.done or not last.done:
                self._first = (progress, now)
            self._last = progress
            self._moved = now
            self._show(now)

    def expect(self, forecast: "Forecast") -> None:
        """Print a forecast, and count it down through the stages that have no pace of their own."""
        note(str(forecast))
        self._forecast = (time.monotonic(), forecast.seconds)
        threading.Thread(target=self._tick, daemon=True).start()

    def close(self) -> None:
        with self._lock:
            self._closed.set()

    def _tick(self) -> None:
        while not self._closed.wait(1):
            with self._lock:
                if not self._closed.is_set():
                    self._show(time.monotonic())

    def _show(self, now: float) -> None:
        last = self._last
        first, since = self._first
        parts = []
        if last.total >= max(last.done, 1):
            parts.append(f"{last.done:,} of {last.total:,}")
        elif last.done:
            parts.append(f"{last.done:,}")
        has_pace = last.done > first.done and self._moved - since >= 2
        if has_pace and last.done < last.total:
            left = (self._moved - since) * (last.total - last.done) / (last.done - first.done)
            parts.append(f"about {duration(left)} left")
        elif self._forecast:
            made, seconds = self._forecast
            left = made + seconds - now
            late = f"{duration(-left)} later than expected"
            parts.append(
                f"about {duration(left)} of {duration(seconds)} left" if left > 0 else late
            )
        line = f"{last.stage}: {', '.join(parts)}" if parts else last.stage
        self._draw(last, line, has_pace, now - self._started)


@contextmanager
def _log() -> Iterator[_Draw]:
    due: float = _LOG_SECONDS[0]

    def draw(_: Progress, line: str, has_pace: bool, elapsed: float) -> None:
        nonlocal due
        # It waits a little for a pace, and then says at least where the work stands.
        if elapsed >= due + (0 if has_pace else _LOG_SECONDS[0]):
            note(line)
            due = elapsed + min(elapsed, _LOG_SECONDS[1])

    yield draw


@contextmanager
def _bar() -> Iterator[_Draw]:
    from rich import progress as bars

    columns = (
        bars.SpinnerColumn(),
        bars.BarColumn(bar_width=20),
        bars.TimeElapsedColumn(),
        bars.TextColumn("{task.description}", markup=False),
    )
    # Results printed meanwhile go above the bar, unless stdout is a file or a pipe.
    with bars.Progress(
        *columns, console=console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()
    ) as display:
        display.add_task("starting", total=None)

        def draw(progress: Progress, line: str, *_: object) -> None:
            (task,) = display.tasks
            # `update` cannot take a total away, nor restart a task that has reached one.
            task.total = progress.total or None
            task.finished_time = None
            display.update(task.id, description=printable(line), completed=progress.done)

        yield draw
