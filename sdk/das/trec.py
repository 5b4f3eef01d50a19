"""The lines of a TREC run."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

# Evaluators read scores as 32-bit floats, which must still tell two lines apart.
_LEAST_STEP = 1e-5
_LEAST_RELATIVE_STEP = 1e-6


def run_lines(target: str, ranking: Sequence[tuple[str, float]], name: str) -> Iterator[str]:
    """`ranking` has each candidate's id and score, best first.

    Evaluators sort by the score column and would reorder ties by id, so a tie is lowered by a hair.
    """
    highest = float("inf")
    for rank, (candidate, score) in enumerate(ranking, start=1):
        written = round(min(score, highest), 6)
        highest = written - max(_LEAST_STEP, _LEAST_RELATIVE_STEP * abs(written))
        yield f"{token(target)} Q0 {token(candidate)} {rank} {written} {name}"


def token(name: str) -> str:
    """An id as a column. Columns are parted by white space."""
    return re.sub(r"[\s%\x00-\x1f\x7f-\x9f]", lambda found: quote(found[0]), name)
