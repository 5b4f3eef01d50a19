"""Has the judge order one target's pool, paying for no call twice."""

import asyncio
import math
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field
from functools import partial

from das import Round, Tournament
from das.errors import JudgeFailed
from das_linking.digests import digest
from das_orchestrator.search.judge_session import JudgeSession
from das_orchestrator.search.plan import Plan
from das_orchestrator.sql.cache import Value
from das_orchestrator.tournament import adaptive
from das_orchestrator.tournament.fusion import fuse
from das_orchestrator.tournament.paper import Outcome, Rules, planned_groups, play
from das_orchestrator.tournament.probes import FindNeighbours
from das_orchestrator.tournament.skill import Skill
from das_serving.server.events import Emit, stream_of
from das_serving.wire.messages import (
    PairScore,
    RankRequest,
    ScoreCandidate,
    ScoreRequest,
    Verdict,
)

# Past this share of a target's groups without a verdict, its ranking would be mostly retrieval's.
MAX_FAILED_SHARE = 0.2
# The adaptive tournament may end long before its planned groups. Of the few that it asked, bad luck
# could fail a fifth, but not this share.
_MAX_FAILED_SHARE_OF_ASKED = 0.5


@dataclass
class Usage:
    """Counts what judging one pool has cost."""

    judge_calls: int = 0
    cached_calls: int = 0
    failed_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    texts_cut: int = 0


@dataclass(frozen=True)
class Judged:
    """Holds, for each candidate of the pool, what the judge gave it and what it is ranked by."""

    #: None for a candidate that the judge never compared with the target.
    judge_scores: Sequence[float | None] = ()
    scores: Sequence[float] = ()
    rounds: Sequence[Round] = ()
    usage: Usage = field(default_factory=Usage)
    models: Sequence[str] = ()
    warnings: Sequence[str] = ()
    #: None where the judge was not tested.
    trusted: bool | None = None


@dataclass(frozen=True)
class Pool:
    """Holds one target's candidates, nearest first."""

    texts: Sequence[str]
    #: What they were ranked by before the judge.
    scores: Sequence[float]
    find_neighbours: FindNeighbours


def planned_calls(plan: Plan, pool_size: int) -> int:
    """Return the most calls that a pool can take. Only the adaptive tournament may take fewer."""
    if plan.judge is None or pool_size < 2:
        return 0
    if plan.rules and plan.rules.format == Tournament.ADAPTIVE:
        return adaptive.most_calls(pool_size, plan.rules)
    return planned_groups(pool_size, plan.rules).total() if plan.rules else pool_size


async def judge_pool(
    session: JudgeSession,
    plan: Plan,
    target: str,
    pool: Pool,
    on_call: Callable[[], Awaitable[None]],
) -> Judged:
    pool_size = len(pool.texts)
    judging = _PoolJudging(session, target, pool.texts, planned_calls(plan, pool_size), on_call)
    if plan.rules is None:
        pair_scores = await judging.score_pairs()
        return judging.judged(pair_scores, fuse(pool.scores, pair_scores), rounds=[])
    if plan.rules.format == Tournament.ADAPTIVE:
        outcome, skill = await judging.play_adaptive(pool, plan.rules)
        points = [outcome.points.get(place) for place in range(pool_size)]
        return judging.judged(points, outcome.scores, outcome.rounds, skill)
    outcome = await judging.play_tournament(plan.rules)
    return judging.judged(outcome.scores, outcome.scores, outcome.rounds)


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
        self._seed = f"{self._options.seed}/{self._target_digest}"
        self._texts = texts
        self._digests = [digest(text) for text in texts]
        self._planned = planned
        self._groups = 0
        self._on_call = on_call
        self._asked: dict[tuple[object, ...], asyncio.Future[Value]] = {}
        self._failures: Counter[str] = Counter()
        self.usage = Usage()
        self.models: set[str] = set()

    def judged(
        self,
        judge_scores: Sequence[float | None],
        scores: Sequence[float],
        rounds: Sequence[Round],
        skill: Skill | None = None,
    ) -> Judged:
        return Judged(
            judge_scores=judge_scores,
            scores=scores,
            rounds=rounds,
            usage=self.usage,
            models=sorted(self.models),
            warnings=self._warnings(skill),
            trusted=skill.trusted if skill else None,
        )

    def _warnings(self, skill: Skill | None) -> list[str]:
        warnings = []
        if skill and not skill.trusted:
            warnings.append(
                "The judge was not trusted, so this is retrieval's ranking. It was right on "
                f"{skill.right} of {skill.probes} groups with a known answer, too few to rule out "
                "guessing. Try a stronger model, or --judge none to save its calls."
            )
        if self._failures:
            warnings.append(f"{self._describe_failures(self._groups)} They gave nobody points.")
        if len(self._session.models) > 1:
            names = ", ".join(sorted(self._session.models))
            warnings.append(
                f"The judge's model changed during this search: {names}. "
                "Run it again for one model's verdicts."
            )
        return warnings

    async def play_tournament(self, rules: Rules) -> Outcome:
        return await play(len(self._texts), self, rules, self._seed)

    async def play_adaptive(self, pool: Pool, rules: Rules) -> tuple[Outcome, Skill | None]:
        played = await adaptive.play(pool.scores, self, pool.find_neighbours, rules, self._seed)
        self._check_failures(_MAX_FAILED_SHARE_OF_ASKED, self._groups)
        return played

    async def rank(self, group: Sequence[int], places: int) -> Sequence[int] | None:
        """Rank a group against the target, as the tournament's referee."""
        return await self._rank(self._target, self._target_digest, group, places)

    async def rank_for(
        self, target: int, group: Sequence[int], places: int
    ) -> Sequence[int] | None:
        """Rank a probe's group against one of the candidates.

        To the judge, it looks like any other group.
        """
        return await self._rank(self._texts[target], self._digests[target], group, places)

    async def _rank(
        self, target: str, target_digest: str, group: Sequence[int], places: int
    ) -> Sequence[int] | None:
        self._groups += 1
        question = (
            self._options.domain or "general",
            places,
            target_digest,
            *(self._digests[c] for c in group),
        )
        if question in self._asked:
            # In a small pool, two trials often deal the same group.
            answer = await asyncio.shield(self._asked[question])
            await self._count_cached(answer)
        else:
            self._asked[question] = asyncio.Future()
            answer = await self._answer(question, target, group, places)
            self._asked[question].set_result(answer)
        if not answer["order"]:
            self._count_failure(answer["failure"])
        return [group[position] for position in answer["order"]] or None

    async def _answer(
        self, question: tuple[object, ...], target: str, group: Sequence[int], places: int
    ) -> Value:
        session = self._session
        verdict = None
        known = await session.recall_verdict(question)
        if known is None:
            async with session.in_flight, session.cache.turn(session.key("rank", question)):
                # Another search may have had the turn before this one.
                known = await session.recall_verdict(question)
                if known is None:
                    verdict = await self._ask(question, target, group, places)
        # Counting reports to the client, whose slowness must not hold up another's search.
        if known is not None:
            await self._count_cached(known)
            return known
        if verdict is None:
            raise await session.limit_reached()
        self.usage.output_tokens += verdict.output_tokens
        await self._count_paid(verdict)
        return _to_answer(verdict) | {"failure": verdict.failure}

    async def _ask(
        self, question: tuple[object, ...], target: str, group: Sequence[int], places: int
    ) -> Verdict | None:
        """Ask the judge to rank a group. Return None where no call is left."""
        session = self._session
        options = self._options
        texts = [self._texts[candidate] for candidate in group]
        request = RankRequest(
            session.judge.name, target, texts, options.domain, places, options.no_cache
        )
        async with session.paying(1) as allowed:
            if not allowed:
                return None
            verdict = await session.gateway.rank(request)
            session.unanswered -= 1
            if verdict.order:
                await session.remember_verdict(question, _to_answer(verdict))
            return verdict

    def _count_failure(self, reason: str) -> None:
        self._failures[reason] += 1
        self.usage.failed_calls += 1
        self._check_failures(MAX_FAILED_SHARE, self._planned)

    def _check_failures(self, share: float, groups: int) -> None:
        if self.usage.failed_calls > share * groups:
            raise JudgeFailed(
                f"{self._describe_failures(groups)} That is over {share:.0%}, so the search stopped."
            )

    def _describe_failures(self, groups: int) -> str:
        ((reason, _),) = self._failures.most_common(1)
        return (
            f"The judge gave no verdict on {self.usage.failed_calls:,} of {groups:,} groups, "
            f"most often because {reason}."
        )

    async def score_pairs(self) -> list[float]:
        session = self._session
        keys = [session.key("pair", self._target_digest, text) for text in self._digests]
        known: dict[str, Value] = {}
        paid_for = set()
        # Nothing holds the work back, since it has a turn for which other searches may be waiting.
        paid = stream_of(partial(self._complete_pairs, keys, known), buffered=math.inf)
        async with aclosing(paid):
            async for place, pair in paid:
                paid_for.add(place)
                await self._count_paid(pair)
        if any(key not in known for key in keys):
            raise await session.limit_reached()
        for place in set(range(len(keys))) - paid_for:
            await self._count_cached(known[keys[place]])
        # The last digits depend on which texts shared a batch.
        return [round(known[key]["score"], 5) for key in keys]

    async def _complete_pairs(
        self, pair_keys: list[str], known: dict[str, Value], emit: Emit[tuple[int, PairScore]]
    ) -> None:
        """Fill `known` from the cache, and then from the judge, whose answers are emitted."""
        session = self._session
        baseline_keys = [session.key("baseline", text) for text in self._digests]

        async def receive(position: int, pair: PairScore) -> None:
            place = unknown[position]
            learned: dict[str, Value] = {
                pair_keys[place]: {"score": pair.score, **_provenance(pair)},
                baseline_keys[place]: {"baseline": pair.baseline},
            }
            session.unanswered -= 1
            known.update(learned)
            await session.cache.put(learned)
            await emit((place, pair))

        async with session.cache.turn(session.key("pairs", self._target_digest)):
            known.update(await session.cache.get(pair_keys + baseline_keys))
            # Copies of a text share a key, and so a call.
            unknown = list(
                {key: place for place, key in enumerate(pair_keys) if key not in known}.values()
            )
            baselines = [known.get(key, {}).get("baseline") for key in baseline_keys]
            candidates = [ScoreCandidate(self._texts[place], baselines[place]) for place in unknown]
            async with session.paying(len(candidates)) as allowed:
                if allowed:
                    request = ScoreRequest(session.judge.name, self._target, candidates[:allowed])
                    await session.gateway.score(request, receive)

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


def _to_answer(verdict: Verdict) -> Value:
    return {"order": list(verdict.order), **_provenance(verdict)}


def _provenance(answer: Verdict | PairScore) -> Value:
    return {"model": answer.model, "texts_cut": answer.texts_cut}
