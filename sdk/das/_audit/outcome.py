from dataclasses import dataclass

from das._audit.metrics import Stage


@dataclass(frozen=True, kw_only=True)
class Audit:
    """Aggregates only: no text, id or label."""

    documents: int
    queries: int
    judged: int
    judge_calls: int
    chance: Stage
    retrieval: Stage
    #: On the judged targets alone, or the same as `retrieval` without a judge.
    final: Stage
    #: Retrieval on the targets that `final` covers, for a fair comparison.
    retrieval_on_judged: Stage
