"""Serves the second stage. The store keeps no vector that can be read back, so texts are read again."""

from collections.abc import Sequence

from das.errors import InvalidInput
from das_linking.batching import batched, map_in_threads
from das_linking.digests import digest
from das_linking.features.counts import Embeddings
from das_linking.ranking.evidence import Measured, measure
from das_linking.ranking.reranking import DEPTH, Reranked, Reranker
from das_linking.ranking.statistics import BATCH_CHARACTERS, BATCH_TEXTS
from das_retriever import layout
from das_retriever.generation import Generation, pages
from das_retriever.stores.base import Record
from das_serving.fairness.processor import checkpoint, paced
from das_serving.wire.messages import FIRST_RERANKED_FORMAT, RerankRequest


def rerank(generation: Generation, request: RerankRequest) -> list[Reranked]:
    """Score each target's shortlist anew. A candidate that several targets share is read once."""
    _check(generation, request)
    statistics = generation.statistics.whole
    wanted = {name for shortlist in request.shortlists for name in shortlist}
    extras = request.extras
    measured_extras = statistics.measure(list(map(digest, extras.texts)), extras.embeddings)
    measured = dict(zip((extra.id for extra in extras.documents), measured_extras, strict=True))
    measured |= _read(generation, sorted(wanted - measured.keys()))
    if wanted - measured.keys():
        raise InvalidInput("A candidate to rerank is neither stored nor among the extras.")

    reranker = Reranker(statistics.weights)
    checkpoint()
    targets = statistics.measure(request.digests, request.targets)
    return [
        reranker.rerank(target, [measured[name] for name in shortlist])
        for target, shortlist in paced(zip(targets, request.shortlists, strict=True))
    ]


def _check(generation: Generation, request: RerankRequest) -> None:
    if generation.manifest.contents.format_version < FIRST_RERANKED_FORMAT:
        raise InvalidInput("A corpus of this format has no second stage. Rebuild it.")
    generation.check_features()
    if not all(1 <= len(shortlist) <= DEPTH for shortlist in request.shortlists):
        raise InvalidInput(f"A target needs from 1 to {DEPTH} candidates to rerank.")


def _read(generation: Generation, ids: Sequence[str]) -> dict[str, Measured]:
    weights = generation.statistics.weights
    with_dense = bool(generation.manifest.contents.recipe.encoder)

    def measure_batch(records: list[Record]) -> dict[str, Measured]:
        entries = layout.to_entries(records)
        units = weights.unit_vectors(Embeddings.of(entries.texts, entries.embeddings.dense))
        measured = measure(
            list(map(digest, entries.texts)), units, *layout.read_measures(records), weights
        )
        return dict(zip((document.id for document in entries.documents), measured, strict=True))

    records = (
        record
        for page in pages([layout.point_id(name) for name in ids])
        for record in generation.collection.get(page, layout.MEASURED_KEYS, with_dense=with_dense)
    )
    batches = batched(records, layout.record_size, BATCH_CHARACTERS, BATCH_TEXTS)
    found: dict[str, Measured] = {}
    for measured in map_in_threads(measure_batch, paced(batches)):
        found |= measured
    return found
