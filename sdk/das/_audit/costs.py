"""Adds up what an audit's judge did, or would do."""

from collections.abc import Sequence
from typing import Any

from das._types import Estimate, SearchResult


def usage(results: Sequence[SearchResult]) -> dict[str, Any]:
    models = sorted({result.judge_model for result in results} - {""})
    counts = ("judge_calls", "cached_calls", "failed_calls", "input_tokens", "output_tokens")
    return totals(results, *counts) | {"judge_model": ", ".join(models)}


def totals(parts: Sequence[Estimate | SearchResult], *names: str) -> dict[str, Any]:
    costs = [part.cost for part in parts if part.cost is not None]
    return {name: sum(getattr(part, name) for part in parts) for name in names} | {
        "cost": sum(costs) if costs else None
    }


def judge_warnings(results: Sequence[SearchResult]) -> list[str]:
    used = usage(results)
    warnings = []
    if used["failed_calls"]:
        warnings.append(f"Groups on which the judge gave no verdict: {used['failed_calls']:,}.")
    if ", " in used["judge_model"]:
        warnings.append(
            "The judge's model changed during the audit. Run it again for one model's verdicts."
        )
    return warnings
