"""Turns a ranking that has passed every stage into a search's result."""

from das import NO_JUDGE, Corpus, Match, SearchResult
from das.limits import SHORT_TEXT_BYTES
from das.notices import UNLIKE_STYLE_MODEL
from das_linking.digests import digest
from das_linking.ranking.scoring import DECIMALS
from das_orchestrator.search.estimate import price
from das_orchestrator.search.plan import Plan
from das_orchestrator.search.stages.base import Ranking


def to_result(ranking: Ranking, plan: Plan, corpus: Corpus) -> SearchResult:
    judged = ranking.judged
    usage = judged.usage
    return SearchResult(
        target=ranking.target.id,
        matches=_matches(ranking, plan.top_k),
        judge_calls=usage.judge_calls,
        cached_calls=usage.cached_calls,
        failed_calls=usage.failed_calls,
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        texts_cut=usage.texts_cut,
        judge=plan.judge.name if plan.judge else NO_JUDGE,
        judge_model=", ".join(judged.models),
        judge_trusted=judged.trusted,
        warnings=_warnings(ranking, plan, corpus),
        pool=[hit.id for hit in ranking.hits] if plan.options.trace else (),
        rounds=judged.rounds if plan.options.trace else (),
        generation=corpus.generation,
        cost=price(plan.judge, usage.input_tokens, usage.output_tokens),
        pool_size=min(plan.pool, len(ranking.hits)),
    )


def _matches(ranking: Ranking, top_k: int) -> list[Match]:
    judge_scores = ranking.judged.judge_scores
    target_digest = digest(ranking.text)
    matches = []
    for rank, place in enumerate(ranking.best(top_k), start=1):
        hit = ranking.hits[place]
        matches.append(
            Match(
                id=hit.id,
                rank=rank,
                score=round(ranking.scores[place], DECIMALS),
                retrieval_rank=place + 1,
                retrieval_score=hit.score,
                judge_score=judge_scores[place] if place < len(judge_scores) else None,
                duplicate=hit.copies > 1 or hit.digest == target_digest,
                short=hit.short,
                excerpt=ranking.excerpts.get(hit.id, ""),
                habits=ranking.habits.get(hit.id, ()),
                probability=ranking.probabilities.get(hit.id),
            )
        )
    return matches


def _warnings(ranking: Ranking, plan: Plan, corpus: Corpus) -> list[str]:
    warnings = list(ranking.judged.warnings)
    if len(ranking.text.encode()) < SHORT_TEXT_BYTES:
        warnings.append("The target is very short, so even a high score says little.")
    if plan.wants_rerank and not plan.can_rerank:
        warnings.append(
            "The corpus is of an earlier format, so this is the first stage alone. "
            f"`das corpus rebuild {corpus.name}` adds the second."
        )
    if corpus.contents.unlike_style_model:
        warnings.append(UNLIKE_STYLE_MODEL)
    if plan.judge is None and not plan.options.judge and plan.options.tournament:
        warnings.append("No judge is set up, so this is retrieval alone.")
    return warnings
