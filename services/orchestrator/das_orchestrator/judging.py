"""The second stage for one target: has the judge order its pool, paying for no call twice."""

import asyncio
import hashlib
import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from das import JudgeInfo, Round
from das_orchestrator.fusion import fuse
from das_orchestrator.gateways import JudgeGateway
from das_orchestrator.plan import Plan
from das_orchestrator.sql.cache import Cache
from das_orchestrator.tournament import Rules, planned_groups, play
from das_serving.messages import (
    Hit,
    PairScore,
    RankRequest,
    ScoreCandidate,
    ScoreRequest,
    Verdict,
    digest,
)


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


def planned_calls(plan: Plan, pool_size: int) -> int:
    if plan.judge is None or pool_size < 2:
        return 0
    return planned_groups(pool_size, plan.rules).total() if plan.rules else pool_size


class Bench:
    """One judge, as one search uses it."""

    def __init__(self, gateway: JudgeGateway, cache: Cache, judge: JudgeInfo, plan: Plan) -> None:
        self.gateway = gateway
        self.cache = cache
        self.judge = judge
        self.plan = plan
        # Enough to keep several replicas busy, and few enough that none waits past its deadline.
        self.in_flight = asyncio.Semaphore(max(8, 4 * judge.concurrency))

    async def hear(
        self,
        target: str,
        pool: Sequence[Hit],
        texts: Sequence[str],
        on_call: Callable[[], Awaitable[None]],
    ) -> Judged:
        hearing = _Hearing(self, target, texts, on_call)
        if self.plan.rules:
            scores, rounds = await hearing.hold_tournament(self.plan.rules)
            return Judged(scores, scores, rounds, hearing.tally, sorted(hearing.models))
        scores = await hearing.score_pairs()
        fused = fuse([hit.score for hit in pool], scores)
        return Judged(scores, fused, (), hearing.tally, sorted(hearing.models))

    def key(self, *parts: object) -> str:
        return hashlib.sha256(json.dumps([self.judge.fingerprint, *parts]).encode()).hexdigest()


class _Hearing:
    def __init__(
        self,
        bench: Bench,
        target: str,
        texts: Sequence[str],
        on_call: Callable[[], Awaitable[None]],
    ) -> None:
        self._bench = bench
        self._options = bench.plan.options
        self._target, self._target_digest = target, digest(target)
        self._texts, self._digests = texts, [digest(text) for text in texts]
        self._on_call = on_call
        self.tally = Tally()
        self.models: set[str] = set()

    async def hold_tournament(self, rules: Rules) -> tuple[list[float], list[Round]]:
        seed = f"{self._options.seed}/{self._target_digest}"
        outcome = await play(len(self._texts), self, rules, seed)
        return [float(outcome.points[place]) for place in range(len(self._texts))], outcome.rounds

    async def rank(self, group: Sequence[int], places: int) -> Sequence[int] | None:
        """The tournament's referee."""
        bench, domain = self._bench, self._options.domain
        key = bench.key(
            "rank", domain, places, self._target_digest, [self._digests[c] for c in group]
        )
        async with bench.in_flight:
            if known := (await bench.cache.get([key])).get(key):
                order = known["order"]
                await self._count_cached(known)
            else:
                texts = [self._texts[candidate] for candidate in group]
                request = RankRequest(
                    bench.judge.name, self._target, texts, domain, places, self._options.no_cache
                )
                verdict = await bench.gateway.rank(request)
                order = list(verdict.order)
                if order:
                    await bench.cache.put({key: {"order": order, **_provenance(verdict)}})
                self.tally.failed_calls += not order
                self.tally.output_tokens += verdict.output_tokens
                await self._count_paid(verdict)
        return [group[position] for position in order] or None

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
        if candidates:
            await bench.gateway.score(
                ScoreRequest(bench.judge.name, self._target, candidates), receive
            )
        for place in set(range(len(pair_keys))) - set(unknown):
            await self._count_cached(known[pair_keys[place]])
        # The last digits depend on which texts shared a batch.
        return [round(known[key]["score"], 5) for key in pair_keys]

    async def _count_paid(self, answer: Verdict | PairScore) -> None:
        self.tally.judge_calls += 1
        self.tally.input_tokens += answer.input_tokens
        await self._count(_provenance(answer))

    async def _count_cached(self, known: dict[str, Any]) -> None:
        self.tally.cached_calls += 1
        await self._count(known)

    async def _count(self, provenance: dict[str, Any]) -> None:
        self.tally.texts_cut += provenance["texts_cut"]
        self.models |= {provenance["model"]} - {""}
        await self._on_call()


def _provenance(answer: Verdict | PairScore) -> dict[str, Any]:
    return {"model": answer.model, "texts_cut": answer.texts_cut}
