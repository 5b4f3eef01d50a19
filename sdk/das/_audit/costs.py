"""Adds up what an audit's judge did, or would do."""

from collections.abc import Sequence

from das._types import Estimate, SearchResult


def total_estimate(parts: Sequence[Estimate]) -> Estimate:
    """The pool is that of the first part, which is the audit's own ranking."""
    return Estimate(
        judge_calls=sum(part.judge_calls for part in parts),
        input_tokens=sum(part.input_tokens for part in parts),
        output_tokens=sum(part.output_tokens for part in parts),
        cost=total_cost(parts),
        pool_size=parts[0].pool_size,
    )


def total_cost(parts: Sequence[Estimate | SearchResult]) -> float | None:
    """None where the operator has set no prices."""
    costs = [part.cost for part in parts if part.cost is not None]
    return sum(costs) if costs else None


def judge_models(results: Sequence[SearchResult]) -> str:
    return ", ".join(sorted({result.judge_model for result in results} - {""}))


def judge_warnings(results: Sequence[SearchResult]) -> list[str]:
    warnings = []
    tested = [result.judge_trusted for result in results if result.judge_trusted is not None]
    if untrusted := tested.count(False):
        warnings.append(
            f"The judge was not trusted in {untrusted:,} of {len(tested):,} searches, which keep "
            "the order by style. On groups with a known answer, it could not be told from guessing."
        )
    if failed := sum(result.failed_calls for result in results):
        warnings.append(f"Groups on which the judge gave no verdict: {failed:,}.")
    if ", " in judge_models(results):
        warnings.append(
            "The judge's model changed during the audit. Run it again for one model's verdicts."
        )
    return warnings
