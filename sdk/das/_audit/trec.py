"""Run and qrels files for researchers' own tools."""

import secrets
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from das._audit.truth import Case
from das._types import SearchResult


def write_trec(
    folder: Path, cases: Sequence[Case], runs: Mapping[str, Sequence[SearchResult]]
) -> None:
    # The audit's own ids follow from its seed, so anyone with the texts could read authors off them.
    fresh: dict[str, str] = defaultdict(lambda: secrets.token_hex(8))
    folder.mkdir(parents=True, exist_ok=True)
    qrels = (
        f"{fresh[case.target.id]} 0 {fresh[name]} 1\n" for case in cases for name in case.siblings
    )
    (folder / "qrels.txt").write_text("".join(sorted(qrels)))
    for name, results in runs.items():
        ordered = sorted(results, key=lambda result: fresh[result.target])
        # Evaluators sort by the score column, and would reorder tied points by id.
        lines = (
            f"{fresh[r.target]} Q0 {fresh[m.id]} {m.rank} {-m.rank} {name}\n"
            for r in ordered
            for m in r.matches
        )
        (folder / f"{name}.run").write_text("".join(lines))
