"""Has the judge order one target's pool, paying for no call twice."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from das import Round
from das.errors import JudgeFailed
from das_linking.digests import digest
from das_orchestrator.fusion import fuse
from das_orchestrator.judge_session import JudgeSession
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
)

# Past this share of a target's groups without a verdict, its ranking would be mostly retrieval's.
MAX_FAILED_SHARE = 0.2


@dataclass
class Usage:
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
    usage: Usage = field(default_factory=Usage)
    models: Sequence[str] = ()
    warnings: Sequence[str] = ()


def planned_calls(plan: Plan, pool_size: int) -> int:
    if plan.judge is None or pool_size < 2:
        return 0
    return planned_groups(pool_size, plan.rules).total() if plan.rules else pool_size


async def judge_pool(
    session: JudgeSession,
    plan: Plan,
    target: str,
    pool: Sequence[Hit],
    texts: Sequence[str],
    on_call: Callable[[], Awaitable[None]],
) -> Judged:
    judging = _PoolJudging(session, target, texts, planned_calls(plan, len(pool)), on_call)
    if plan.rules:
        outcome = await judging.play_tournament(plan.rules)
        scores = [float(outcome.points[place]) for place in range(len(pool))]
        fused = outcome.scores
        rounds = outcome.rounds
    else:
        scores = await judging.score_pairs()
        rounds = []
        fused = fuse([hit.score for hit in pool], scores)
    return Judged(scores, fused, rounds, judging.usage, sorted(judging.models), judging.warnings())


class _PoolJudging:
    def __init__(
        self,
        session: JudgeSession,
        target: str,
        texts: Sequence[str],
        planned: int,
        on_call: Callable[[], Awaitable[None]],
    ) -> None:
        self._session = session
        self._options = session.options
        self._target = target
        self._target_digest = digest(target)
        self._texts = texts
        self._digests = [digest(text) for text in texts]
        self._planned = planned
        self._on_call = on_call
        self._asked: dict[tuple[object, ...], asyncio.Future[Value]] = {}
        self._failures: Counter[str] = Counter()
        self.usage = Usage()
        self.models: set[str] = set()

    def warnings(self) -> list[str]:
        warnings = []
        if self._failures:
            warnings.append(
                f"{self._describe_failures()} Their nearest candidates went on without points."
            )
        if len(self._session.models) > 1:
            names = ", ".join(sorted(self._session.models))
            warnings.append(
                f"The judge's model changed during this search: {names}. "
                "Run it again for one model's verdicts."
            )
        return warnings

    async def play_tournament(self, rules: Rules) -> Outcome:
        await self._session.recall_model()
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
        session = self._session
        for known in (
            await session.cache.get([session.key("rank", session.model, question)])
        ).values():
            await self._count_cached(known)
            return known
        async with session.in_flight:
            if not session.allow(1):
                raise await session.limit_reached()
            return await session.paying(self._ask(question, group, places))

    async def _ask(self, question: tuple[object, ...], group: Sequence[int], places: int) -> Value:
        session = self._session
        options = self._options
        texts = [self._texts[candidate] for candidate in group]
        verdict = await session.gateway.rank(
            RankRequest(
                session.judge.name, self._target, texts, options.domain, places, options.no_cache
            )
        )
        answer = {"order": list(verdict.order), **_provenance(verdict)}
        if verdict.order:
            session.model = verdict.model
            await session.cache.put(
                {
                    session.key("rank", verdict.model, question): answer,
                    session.key("model"): {"model": verdict.model},
                }
            )
        self.usage.output_tokens += verdict.output_tokens
        await self._count_paid(verdict)
        return answer | {"failure": verdict.failure}

    def _count_failure(self, reason: str) -> None:
        self._failures[reason] += 1
        self.usage.failed_calls += 1
        if self.usage.failed_calls > MAX_FAILED_SHARE * self._planned:
            raise JudgeFailed(
                f"{self._describe_failures()} That is over {MAX_FAILED_SHARE:.0%}, so the search stopped."
            )

    def _describe_failures(self) -> str:
        ((reason, _),) = self._failures.most_common(1)
        return (
            f"The judge gave no verdict on {self.usage.failed_calls:,} of {self._planned:,} groups, "
            f"most often because {reason}."
        )

    async def score_pairs(self) -> list[float]:
        session = self._session
        pair_keys = [session.key("pair", self._target_digest, text) for text in self._digests]
        baseline_keys = [session.key("baseline", text) for text in self._digests]
        known = await session.cache.get(pair_keys + baseline_keys)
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
            await session.cache.put(learned)
            await self._count_paid(pair)

        candidates = [
            ScoreCandidate(self._texts[place], known.get(baseline_keys[place], {}).get("baseline"))
            for place in unknown
        ]
        if allowed := session.allow(len(candidates)):
            await session.gateway.score(
                ScoreRequest(session.judge.name, self._target, candidates[:allowed]), receive
            )
        if allowed < len(candidates):
            raise await session.limit_reached()
        for place in set(range(len(pair_keys))) - set(unknown):
            await self._count_cached(known[pair_keys[place]])
        # The last digits depend on which texts shared a batch.
        return [round(known[key]["score"], 5) for key in pair_keys]

    async def _count_paid(self, answer: Verdict | PairScore) -> None:
        self.usage.judge_calls += 1
        self.usage.input_tokens += answer.input_tokens
        await self._count(_provenance(answer))

    async def _count_cached(self, known: Value) -> None:
        self.usage.cached_calls += 1
        await self._count(known)

    async def _count(self, provenance: Value) -> None:
        self.usage.texts_cut += provenance["texts_cut"]
        self.models |= {provenance["model"]} - {""}
        self._session.models |= self.models
        await self._on_call()


def _provenance(answer: Verdict | PairScore) -> Value:
    return {"model": answer.model, "texts_cut": answer.texts_cut}
