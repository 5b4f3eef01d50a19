"""Works out the most that a search would cost, from the lengths of its texts."""

from collections.abc import Sequence
from statistics import fmean

from das import Estimate, JudgeInfo, Tournament
from das_orchestrator.tournament.adaptive import most_calls, most_probes
from das_orchestrator.tournament.paper import Rules, planned_groups

# Close for English with today's tokenizers, and within a third for most other scripts.
_BYTES_PER_TOKEN = 4
_LABEL_TOKENS = 12
_REPLY_TOKENS = 16
_LONG_REPLY_TOKENS = 24  # The adaptive tournament asks for more places.


def estimate_pool(
    judge: JudgeInfo, rules: Rules | None, target_bytes: int, pool_bytes: Sequence[int]
) -> Estimate:
    if len(pool_bytes) < 2:
        return Estimate()
    target = _tokens(target_bytes, judge.target_tokens)
    candidate = fmean(_tokens(size, judge.candidate_tokens) for size in pool_bytes)
    if rules and rules.format == Tournament.ADAPTIVE:
        return _estimate_adaptive(judge, rules, target, pool_bytes)
    groups = planned_groups(len(pool_bytes), rules) if rules else None
    if judge.scores_pairs:
        # Each candidate is read with and without the target, once, however often it plays.
        first_round = -(-len(pool_bytes) // rules.group_size) if rules else 1
        tokens = target * first_round + 2 * candidate * len(pool_bytes)
        return Estimate(groups.total() if groups else len(pool_bytes), round(tokens))
    assert groups is not None
    tokens = sum(count * _prompt(judge, target, candidate, size) for size, count in groups.items())
    return Estimate(groups.total(), round(tokens), groups.total() * _REPLY_TOKENS)


def _estimate_adaptive(
    judge: JudgeInfo, rules: Rules, target: float, pool_bytes: Sequence[int]
) -> Estimate:
    """Estimate an adaptive tournament that never stops early.

    A probe has a candidate in the target's place.
    """
    pool_size = len(pool_bytes)
    calls = most_calls(pool_size, rules)
    probes = most_probes(pool_size, rules)
    size = min(rules.group_size, pool_size)
    candidate = fmean(_tokens(length, judge.candidate_tokens) for length in pool_bytes)
    probe_target = fmean(_tokens(length, judge.target_tokens) for length in pool_bytes)
    # The calls that the probes do not take go to the target's own groups.
    targets = target * (calls - probes) + max(target, probe_target) * probes
    if judge.scores_pairs:
        pairs = pool_size + probes * size
        return Estimate(calls, round(targets + 2 * candidate * pairs))
    tokens = calls * _prompt(judge, targets / calls, candidate, size)
    return Estimate(calls, round(tokens), calls * _LONG_REPLY_TOKENS)


def _prompt(judge: JudgeInfo, target: float, candidate: float, group_size: int) -> float:
    """Count the tokens of one group's prompt, given those of the target and of a candidate."""
    tokens = judge.instruction_tokens + target + group_size * (candidate + _LABEL_TOKENS)
    return min(tokens, judge.context_tokens or tokens)


def estimate_rewrite(judge: JudgeInfo, passage_bytes: int) -> Estimate:
    """Estimate one passage's call. Its rewrite is taken to be as long as it is."""
    tokens = -(-passage_bytes // _BYTES_PER_TOKEN)
    return Estimate(1, judge.rewrite_instruction_tokens + tokens, tokens)


def total(estimates: Sequence[Estimate], judge: JudgeInfo) -> Estimate:
    read = sum(estimate.input_tokens for estimate in estimates)
    written = sum(estimate.output_tokens for estimate in estimates)
    calls = sum(estimate.judge_calls for estimate in estimates)
    return Estimate(calls, read, written, price(judge, read, written))


def price(judge: JudgeInfo | None, read: int, written: int) -> float | None:
    if judge is None or (judge.input_price is None and judge.output_price is None):
        return None
    return (read * (judge.input_price or 0) + written * (judge.output_price or 0)) / 1e6


def _tokens(size_bytes: int, limit: int) -> float:
    tokens = size_bytes / _BYTES_PER_TOKEN
    return min(tokens, limit or tokens)
