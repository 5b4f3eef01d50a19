"""Serves the second stage. The store keeps no vector that can be read back, so texts are read again."""

from collections.abc import Iterator, Sequence

import numpy as np

from das.errors import InvalidInput
from das_linking.batching import batched, map_in_threads
from das_linking.digests import digest
from das_linking.features.counts import Embeddings
from das_linking.ranking import reranking
from das_linking.ranking.evidence import Measured, compare
from das_linking.ranking.reranking import DEPTH, Reranked
from das_linking.ranking.statistics import BATCH_CHARACTERS, BATCH_TEXTS
from das_retriever import layout
from das_retriever.generation import Generation, pages
from das_retriever.stores.base import Record
from das_serving.fairness.processor import checkpoint, paced
from das_serving.wire.messages import FIRST_RERANKED_FORMAT, Entries, RerankRequest


def rerank(generation: Generation, request: RerankRequest) -> list[Reranked]:
    """Score each target's shortlist anew. A candidate that several targets share is read once."""
    _check(generation, request)
    statistics = generation.statistics.whole
    wanted = {name for shortlist in request.shortlists for name in shortlist}
    extras = request.extras
    digests = list(map(digest, extras.texts))
    ids = [extra.id for extra in extras.documents]
    batches = [statistics.measure(digests, extras.embeddings)]
    for entries, measured in _read(generation, sorted(wanted.difference(ids))):
        ids += [document.id for document in entries.documents]
        digests += map(digest, entries.texts)
        batches.append(measured)
    if wanted.difference(ids):
        raise InvalidInput("A candidate to rerank is neither stored nor among the extras.")

    rows = {name: row for row, name in enumerate(ids)}
    shortlists = []
    for names in request.shortlists:
        by_text = {digests[rows[name]]: rows[name] for name in names}
        shortlists.append(np.array([by_text[digests[rows[name]]] for name in names]))
    checkpoint()
    targets = statistics.measure(request.digests, request.targets)
    weights = statistics.weights
    evidence = compare(targets, Measured.concatenate(batches), shortlists, weights.view_weights)
    return [reranking.rerank(own, weights) for own in paced(evidence)]


def _check(generation: Generation, request: RerankRequest) -> None:
    if generation.manifest.contents.format_version < FIRST_RERANKED_FORMAT:
        raise InvalidInput("A corpus of this format has no second stage. Rebuild it.")
    generation.check_features()
    if not all(1 <= len(shortlist) <= DEPTH for shortlist in request.shortlists):
        raise InvalidInput(f"A target needs from 1 to {DEPTH} candidates to rerank.")


def _read(generation: Generation, ids: Sequence[str]) -> Iterator[tuple[Entries, Measured]]:
    weights = generation.statistics.weights
    with_dense = bool(generation.manifest.contents.recipe.encoder)

    def measure_batch(records: list[Record]) -> tuple[Entries, Measured]:
        entries = layout.to_entries(records)
        units = weights.unit_vectors(Embeddings.of(entries.texts, entries.embeddings.dense))
        return entries, Measured.of(units, *layout.read_measures(records), weights)

    records = (
        record
        for page in pages([layout.point_id(name) for name in ids])
        for record in generation.collection.get(page, layout.MEASURED_KEYS, with_dense=with_dense)
    )
    batches = batched(records, layout.record_size, BATCH_CHARACTERS, BATCH_TEXTS)
    return map_in_threads(measure_batch, paced(batches))
