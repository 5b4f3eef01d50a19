"""Reads another ranker's TREC run, to be scored on an audit's own targets and candidates."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from das._audit.metrics import DEPTH, RankMetrics
from das._measure.corpus import Case, LabelledCorpus
from das._readers.corpus import Dataset
from das._readers.text import read_plain
from das.errors import InvalidInput
from das.trec import token

#: By a target's id, its candidates' scores.
OutsideRun = Mapping[str, Mapping[str, float]]

_COLUMNS = 6


def read_run(path: Path, dataset: Dataset) -> OutsideRun:
    """Its ids are the corpus's own, with any white space in them percent-encoded."""
    ids = {token(document.id): document.id for document in dataset}
    ids |= {document.id: document.id for document in dataset if document.id not in ids}
    run: dict[str, dict[str, float]] = defaultdict(dict)
    for number, line in enumerate(read_plain(path).split("\n"), start=1):
        columns = line.split()
        if not columns:
            continue
        where = f"{path}, line {number}"
        if len(columns) != _COLUMNS:
            raise InvalidInput(f"{where}: a run's line is TARGET Q0 CANDIDATE RANK SCORE NAME.")
        target, _, candidate, _, score, _ = columns
        for name in {target, candidate} - ids.keys():
            raise InvalidInput(
                f"{where}: the corpus has no document {name!r}. A run uses the corpus's own ids, "
                "and not the random ones that --trec writes."
            )
        if ids[candidate] in run[ids[target]]:
            raise InvalidInput(f"{where}: {candidate!r} is listed twice for {target!r}.")
        run[ids[target]][ids[candidate]] = _number(score, where)
    return run


def covered(run: OutsideRun, corpus: LabelledCorpus, cases: Sequence[Case]) -> list[int]:
    """The places in `cases` of the targets that the run has."""
    places = [n for n, case in enumerate(cases) if corpus.originals[case.position].id in run]
    if not places:
        raise InvalidInput(
            "The run has none of the audit's targets. Rank for every text, or give --queries all."
        )
    return places


def score_run(run: OutsideRun, corpus: LabelledCorpus, cases: Sequence[Case]) -> RankMetrics:
    """Candidates that the audit leaves out are passed over. Ties go by the audit's shuffled order."""
    positions = {document.id: position for position, document in enumerate(corpus.originals)}
    rankings = []
    for case in cases:
        scores = run[corpus.originals[case.position].id]
        ranked = sorted((-score, positions[n]) for n, score in scores.items() if n in positions)
        allowed = corpus.admitted(case, [position for _, position in ranked])[:DEPTH]
        rankings.append([corpus.documents[position].id in case.siblings for position in allowed])
    return RankMetrics.of_hits(rankings, [case.author for case in cases])


def _number(score: str, where: str) -> float:
    try:
        value = float(score)
    except ValueError:
        value = math.nan
    if math.isnan(value):
        raise InvalidInput(f"{where}: the score {score!r} is no number.")
    return value
