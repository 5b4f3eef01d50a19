"""Run and qrels files for researchers' own tools, under the audit's random ids."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from das._audit.truth import Case
from das._types import SearchResult


def write_trec(
    folder: Path, cases: Sequence[Case], runs: Mapping[str, Sequence[SearchResult]]
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    qrels = (f"{case.target.id} 0 {name} 1\n" for case in cases for name in sorted(case.siblings))
    (folder / "qrels.txt").write_text("".join(qrels))
    for name, results in runs.items():
        # Evaluators sort by the score column, and would reorder tied points by id.
        lines = (
            f"{r.target} Q0 {m.id} {m.rank} {-m.rank} {name}\n" for r in results for m in r.matches
        )
        (folder / f"{name}.run").write_text("".join(lines))
