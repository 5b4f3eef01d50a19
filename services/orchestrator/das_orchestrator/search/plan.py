"""Turns a search's options into a checked plan, with every default filled in."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from das import (
    Corpus,
    JudgeInfo,
    Rerank,
    Retrieval,
    SearchOptions,
    SearchRequest,
    Tournament,
)
from das.errors import InvalidInput
from das.judges import needs_judge, pick_judge
from das.limits import (
    MAX_DOCUMENT_BYTES,
    MAX_EXTRA_CANDIDATES,
    MAX_GROUP_SIZE,
    MAX_POOL,
    MAX_TARGETS,
    check_corpus_name,
    check_document,
    check_range,
    check_text,
)
from das_linking.ranking import reranking
from das_orchestrator.tournament.paper import Rules
from das_serving.wire.messages import FIRST_RERANKED_FORMAT

# Pairs cost a model pass each, so few are scored.
PAIR_POOL = 16
POOLS = {
    Tournament.ADAPTIVE: 800,
    Tournament.PAPER: 2000,
    Tournament.NO_ELIMINATION: 2000,
    Tournament.ONE_PROMPT: 100,
}


@dataclass(frozen=True)
class Plan:
    """Says how one search will run."""

    options: SearchOptions
    retrieval: Retrieval
    judge: JudgeInfo | None
    #: None where the judge scores pairs, or there is no judge.
    rules: Rules | None
    top_k: int
    pool: int
    #: Whether the corpus is of a format that has a second stage.
    can_rerank: bool = True

    @property
    def wants_rerank(self) -> bool:
        by_style = self.retrieval in (Retrieval.STYLE, Retrieval.BOTH)
        return by_style and self.options.rerank != Rerank.NONE

    @property
    def reranks(self) -> bool:
        return self.wants_rerank and self.can_rerank

    @property
    def kept(self) -> int:
        """Return how many candidates retrieval hands on."""
        return max(self.top_k, self.pool)

    @property
    def depth(self) -> int:
        """Return how many candidates the first stage finds."""
        return max(self.kept, reranking.DEPTH) if self.reranks else self.kept

    @property
    def needs_dense(self) -> bool:
        return self.retrieval in (Retrieval.DENSE, Retrieval.BOTH)


def check_request(request: SearchRequest) -> None:
    """Refuse, before any work, what is wrong whatever the corpus holds."""
    check_corpus_name(request.corpus)
    check_range("The number of targets", len(request.targets), 1, MAX_TARGETS)
    extras = request.extra_candidates
    check_range("The number of extra candidates", len(extras), 0, MAX_EXTRA_CANDIDATES)
    for target in request.targets:
        name = f"The target {target.id!r}" if target.id else "The target"
        if target.text is None and not target.id:
            raise InvalidInput("A target needs the id of a stored document, or a text.")
        if target.text is not None and not target.text.strip():
            raise InvalidInput(f"{name} is empty.")
        check_text(target.text or "", name)
    for extra in extras:
        check_document(extra)
        if not extra.text.strip():
            raise InvalidInput(f"The extra candidate {extra.id!r} is empty.")
    if len({extra.id for extra in extras}) < len(extras):
        raise InvalidInput("Two extra candidates have the same id.")


def make_plan(request: SearchRequest, corpus: Corpus, judges: Sequence[JudgeInfo]) -> Plan:
    options = request.options
    check_range("The excerpt length", options.excerpt_characters, 0, MAX_DOCUMENT_BYTES)
    judge = pick_judge(options.judge, judges, needed=needs_judge(options))
    retrieval = _pick_retrieval(options.retrieval, corpus)
    top_k = Rules.top_k if options.top_k is None else options.top_k
    check_range("Top-k", top_k, 1, MAX_POOL)
    rules = Rules(
        format=options.tournament or Tournament.ADAPTIVE,
        group_size=Rules.group_size if options.group_size is None else options.group_size,
        # Asking to see more matches must not stop the elimination early.
        top_k=min(top_k, Rules.top_k),
        trials=Rules.trials if options.trials is None else options.trials,
        retrieved=retrieval != Retrieval.NONE,
    )
    plays = judge is not None and (options.tournament is not None or not judge.scores_pairs)
    if retrieval == Retrieval.NONE:
        pool = _whole_pool(request, corpus, judge)
    elif options.pool is not None:
        pool = options.pool
    elif plays:
        pool = POOLS[rules.format]
    else:
        pool = PAIR_POOL if judge else top_k
    check_range("The pool", pool, 1, MAX_POOL)
    if plays and rules.format == Tournament.ONE_PROMPT:
        check_range("The pool of one prompt", pool, 1, MAX_GROUP_SIZE)
    if options.min_score is not None and (
        retrieval == Retrieval.NONE or math.isnan(options.min_score)
    ):
        raise InvalidInput("A minimum score is a number, and needs retrieval.")
    check_range("The limit on calls", options.max_calls or 0, 0, 10**9)
    if judge and judge.domains and options.domain not in ("", *judge.domains):
        raise InvalidInput(
            f"There is no domain {options.domain!r}. Choose from: {', '.join(judge.domains)}."
        )
    can_rerank = corpus.contents.format_version >= FIRST_RERANKED_FORMAT
    return Plan(options, retrieval, judge, rules if plays else None, top_k, pool, can_rerank)


def _pick_retrieval(retrieval: Retrieval | None, corpus: Corpus) -> Retrieval:
    if corpus.contents.recipe.encoder:
        return retrieval or Retrieval.BOTH
    if retrieval in (Retrieval.DENSE, Retrieval.BOTH):
        raise InvalidInput(
            f"The corpus {corpus.name} has no dense vectors. Index it with --encoder and --replace."
        )
    return retrieval or Retrieval.STYLE


def _whole_pool(request: SearchRequest, corpus: Corpus, judge: JudgeInfo | None) -> int:
    if judge is None:
        raise InvalidInput("Without retrieval and without a judge, nothing would rank. Keep one.")
    if request.options.pool is not None:
        raise InvalidInput(
            "Without retrieval the pool is every candidate. Leave out the pool size."
        )
    documents = corpus.contents.documents
    stored = max(
        documents if target.only is None else len(target.only) for target in request.targets
    )
    pool = stored + len(request.extra_candidates)
    check_range("Without retrieval, the number of candidates", pool, 0, MAX_POOL)
    return max(pool, 1)
