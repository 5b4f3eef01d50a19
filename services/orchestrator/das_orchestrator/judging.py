"""The second stage for one target: has the judge order its pool, paying for no call twice."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from das import Round
from das.errors import JudgeFailed
from das_orchestrator.bench import Bench
from das_orchestrator.fusion import fuse
from das_orchestrator.plan import Plan
from das_orchestrator.sql.cache import Value
from das_orchestrator.tournament import Outcome, Rules, planned_groups, play
from das_serving.messages import (
    Hit,
    PairScore,
    RankRequest,
    ScoreCandidate,
    ScoreRequest,
    Verdict,
    digest,
)

# Past this share of a target's groups without a verdict, its ranking would be mostly retrieval's.
MAX_FAILED_SHARE = 0.2


@dataclass
class Tally:
    """What judging one pool has cost."""

    judge_calls: int = 0
    cached_calls: int = 0
    failed_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    texts_cut: int = 0


@dataclass(frozen=True)
class Judged:
    """For each candidate of the pool, what the judge gave it and what it is ranked by."""

    judge_scores: Sequence[float] = ()
    scores: Sequence[float] = ()
    rounds: Sequence[Round] = ()
    tally: Tally = field(default_factory=Tally)
    models: Sequence[str] = ()
    warnings: Sequence[str] = ()


def planned_calls(plan: Plan, pool_size: int) -> int:
    if plan.judge is None or pool_size < 2:
        return 0
    return planned_groups(pool_size, plan.rules).total() if plan.rules else pool_size


async def hear(
    bench: Bench,
    plan: Plan,
    target: str,
    pool: Sequence[Hit],
    texts: Sequence[str],
    on_call: Callable[[], Awaitable[None]],
) -> Judged:
    hearing = _Hearing(bench, target, texts, planned_calls(plan, len(pool)), on_call)
    if plan.rules:
        outcome = await hearing.hold_tournament(plan.rules)
        scores = [float(outcome.points[place]) for place in range(len(pool))]
        fused, rounds = outcome.scores, outcome.rounds
    else:
        scores, rounds = await hearing.score_pairs(), []
        fused = fuse([hit.score for hit in pool], scores)
    return Judged(scores, fused, rounds, hearing.tally, sorted(hearing.models), hearing.warnings())


class _Hearing:
    def __init__(
        self,
        bench: Bench,
        target: str,
        texts: Sequence[str],
        planned: int,
        on_call: Callable[[], Awaitable[None]],
    ) -> None:
        self._bench = bench
        self._options = bench.options
        self._target, self._target_digest = target, digest(target)
        self._texts, self._digests = texts, [digest(text) for text in texts]
        self._planned = planned
        self._on_call = on_call
        self._asked: dict[tuple[object, ...], asyncio.Future[Value]] = {}
        self._failures: Counter[str] = Counter()
        self.tally = Tally()
        self.models: set[str] = set()

    def warnings(self) -> list[str]:
        warnings = []
        if self._failures:
            warnings.append(
                f"{self._describe_failures()} Their nearest candidates went on without points."
            )
        if len(self._bench.models) > 1:
            names = ", ".join(sorted(self._bench.models))
            warnings.append(
                f"The judge's model changed during this search: {names}. "
                "Run it again for one model's verdicts."
            )
        return warnings

    async def hold_tournament(self, rules: Rules) -> Outcome:
        await self._bench.recall_model()
        seed = f"{self._options.seed}/{self._target_digest}"
        return await play(len(self._texts), self, rules, seed)

    async def rank(self, group: Sequence[int], places: int) -> Sequence[int] | None:
        """The tournament's referee."""
        question = (
            self._options.domain or "general",
            places,
            self._target_digest,
            *(self._digests[c] for c in group),
        )
        if question in self._asked:
            # In a small pool, two trials often deal the same group.
            answer = await asyncio.shield(self._asked[question])
            await self._count_cached(answer)
        else:
            self._asked[question] = asyncio.Future()
            answer = await self._answer(question, group, places)
            self._asked[question].set_result(answer)
        if not answer["order"]:
            self._count_failure(answer["failure"])
        return [group[position] for position in answer["order"]] or None

    async def _answer(
        self, question: tuple[object, ...], group: Sequence[int], places: int
    ) -> Value:
        bench = self._bench
        for known in (await bench.cache.get([bench.key("rank", bench.model, question)])).values():
            await self._count_cached(known)
            return known
        async with bench.in_flight:
            if not bench.allow(1):
                raise await bench.limit_reached()
            return await bench.paying(self._ask(question, group, places))

    async def _ask(self, question: tuple[object, ...], group: Sequence[int], places: int) -> Value:
        bench, options = self._bench, self._options
        texts = [self._texts[candidate] for candidate in group]
        verdict = await bench.gateway.rank(
            RankRequest(
                bench.judge.name, self._target, texts, options.domain, places, options.no_cache
            )
        )
        answer = {"order": list(verdict.order), **_provenance(verdict)}
        if verdict.order:
            bench.model = verdict.model
            await bench.cache.put(
                {
                    bench.key("rank", verdict.model, question): answer,
                    bench.key("model"): {"model": verdict.model},
                }
            )
        self.tally.output_tokens += verdict.output_tokens
        await self._count_paid(verdict)
        return answer | {"failure": verdict.failure}

    def _count_failure(self, reason: str) -> None:
        self._failures[reason] += 1
        self.tally.failed_calls += 1
        if self.tally.failed_calls > MAX_FAILED_SHARE * self._planned:
            raise JudgeFailed(
                f"{self._describe_failures()} That is over {MAX_FAILED_SHARE:.0%}, so the search stopped."
            )

    def _describe_failures(self) -> str:
        ((reason, _),) = self._failures.most_common(1)
        return (
            f"The judge gave no verdict on {self.tally.failed_calls:,} of {self._planned:,} groups, "
            f"most often because {reason}."
        )

    async def score_pairs(self) -> list[float]:
        bench = self._bench
        pair_keys = [bench.key("pair", self._target_digest, text) for text in self._digests]
        baseline_keys = [bench.key("baseline", text) for text in self._digests]
        known = await bench.cache.get(pair_keys + baseline_keys)
        # Copies of a text share a key, and so a call.
        unknown = list(
            {key: place for place, key in enumerate(pair_keys) if key not in known}.values()
        )

        async def receive(position: int, pair: PairScore) -> None:
            place = unknown[position]
            learned = {
                pair_keys[place]: {"score": pair.score, **_provenance(pair)},
                baseline_keys[place]: {"baseline": pair.baseline},
            }
            known.update(learned)
            await bench.cache.put(learned)
            await self._count_paid(pair)

        candidates = [
            ScoreCandidate(self._texts[place], known.get(baseline_keys[place], {}).get("baseline"))
            for place in unknown
        ]
        if allowed := bench.allow(len(candidates)):
            await bench.gateway.score(
                ScoreRequest(bench.judge.name, self._target, candidates[:allowed]), receive
            )
        if allowed < len(candidates):
            raise await bench.limit_reached()
        for place in set(range(len(pair_keys))) - set(unknown):
            await self._count_cached(known[pair_keys[place]])
        # The last digits depend on which texts shared a batch.
        return [round(known[key]["score"], 5) for key in pair_keys]

    async def _count_paid(self, answer: Verdict | PairScore) -> None:
        self.tally.judge_calls += 1
        self.tally.input_tokens += answer.input_tokens
        await self._count(_provenance(answer))

    async def _count_cached(self, known: Value) -> None:
        self.tally.cached_calls += 1
        await self._count(known)

    async def _count(self, provenance: Value) -> None:
        self.tally.texts_cut += provenance["texts_cut"]
        self.models |= {provenance["model"]} - {""}
        self._bench.models |= self.models
        await self._on_call()


def _provenance(answer: Verdict | PairScore) -> Value:
    return {"model": answer.model, "texts_cut": answer.texts_cut}
