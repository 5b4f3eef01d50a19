"""Run and qrels files for researchers' own tools."""

import secrets
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from das._measure.corpus import Case
from das._types import SearchResult
from das.trec import run_lines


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
        lines = (
            f"{line}\n"
            for r in ordered
            for line in run_lines(
                fresh[r.target], [(fresh[m.id], m.score) for m in r.matches], name
            )
        )
        (folder / f"{name}.run").write_text("".join(lines))
