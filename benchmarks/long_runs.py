"""Whether scrubbing and evening take time in step with the length of a text that repeats one thing."""

import time
from collections.abc import Callable
from timeit import repeat

from benchmarks.common import report
from das._editing.conventions import Conventions
from das._editing.drafts import Draft
from das._editing.sentences import split_sentences
from das._identifiers import find_identifiers

#: Each could open an identifier, or a stretch that evening keeps.
UNITS = [
    *'a1A([@%&! \n"林不🇫',
    *("a.", "a-", "a@", "a at ", "1 ", "1-", "1.", "A ", "A. ", "Odile ", "Thanks, ", "my paper ("),
    *("user='", "$a ", "`a ", "<a b=", "<code>", "\\(", '"(', "[1,", ". ", "\n ", "\n\n\ta."),
]
GROWTH = 8
_SHORT = 3000
_CONVENTIONS = Conventions.of(["It was late, and we left."])


def scrub(run: str) -> None:
    find_identifiers([f"Odile @ 2025550147 dot {run} x"])


def even(run: str) -> None:
    draft = Draft.of("row", [f"{run} the end"], _CONVENTIONS)
    split_sentences(draft.pieces)
    assert "end" in draft.text


def _seconds(work: Callable[[str], None], unit: str, length: int) -> float:
    run = unit * (length // len(unit))
    return min(repeat(lambda: work(run), timer=time.process_time, repeat=3, number=1))


def main() -> None:
    for what, work in (("Scrubbing", scrub), ("Evening", even)):
        ratio, unit = max(
            (_seconds(work, unit, GROWTH * _SHORT) / _seconds(work, unit, _SHORT), unit)
            for unit in UNITS
        )
        figures = f"at most {ratio:.1f} times as long, for {unit!r}"
        report(f"{what}, {GROWTH} times the length", figures, str(2 * GROWTH), ratio <= 2 * GROWTH)


if __name__ == "__main__":
    main()
