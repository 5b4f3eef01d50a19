"""Runs an audit through a client."""

import random
import uuid
from collections import defaultdict
from dataclasses import replace

from das._audit.metrics import CUTOFFS, chance, measure
from das._audit.outcome import Audit
from das._audit.settings import AuditOptions
from das._client import Client, OnProgress
from das._readers.corpus import Dataset
from das._types import NO_JUDGE, Document, SearchOptions
from das.errors import InvalidInput


def audit(
    client: Client,
    dataset: Dataset,
    options: AuditOptions | None = None,
    *,
    on_progress: OnProgress | None = None,
) -> Audit:
    """Measure how often a text's nearest neighbours include another by the same author."""
    options = options or AuditOptions()
    generator = random.Random(options.seed)
    shuffled = sorted(dataset.documents, key=lambda document: document.text)
    generator.shuffle(shuffled)
    # A path can name an author, so the services get random ids.
    documents = [Document(f"{generator.getrandbits(64):016x}", old.text) for old in shuffled]
    authors = {
        new.id: dataset.authors.get(old.id, frozenset())
        for new, old in zip(documents, shuffled, strict=True)
    }
    works: dict[str, set[str]] = defaultdict(set)
    for name, labels in authors.items():
        for label in labels:
            works[label].add(name)
    siblings = {
        name: set().union(*(works[label] for label in labels)) - {name}
        for name, labels in authors.items()
    }
    targets = [name for name in authors if siblings[name]][: options.queries]
    if not targets:
        raise InvalidInput("No two documents share an author, so there is no link to find.")
    corpus = f"audit-{uuid.uuid4().hex}"

    def run(chosen: list[str], search: SearchOptions) -> tuple[list[list[bool]], int]:
        results = list(
            client.search_many(
                corpus, chosen, replace(search, top_k=max(CUTOFFS)), on_progress=on_progress
            )
        )
        hits = [
            [match.id in siblings[result.target] for match in result.matches] for result in results
        ]
        return hits, sum(result.judge_calls for result in results)

    client.index(corpus, documents, temporary=True, on_progress=on_progress)
    try:
        retrieved, _ = run(
            targets, SearchOptions(judge=NO_JUDGE, retrieval=options.search.retrieval)
        )
        judging = options.search.judge != NO_JUDGE and bool(client.info().judges)
        judged = targets[: options.judged] if judging else []
        final, calls = run(judged, options.search) if judged else (retrieved, 0)
    finally:
        client.delete_corpus(corpus)
    return Audit(
        documents=len(documents),
        queries=len(targets),
        judged=len(judged),
        judge_calls=calls,
        chance=chance([(len(documents) - 1, len(siblings[name])) for name in targets]),
        retrieval=measure(retrieved),
        final=measure(final),
        retrieval_on_judged=measure(retrieved[: len(final)]),
    )
