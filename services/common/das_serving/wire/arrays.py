"""Converts batches of arrays to and from the embedder's and the retriever's messages."""

from collections.abc import Iterable, Sequence

import numpy as np

from das import Document, Habit, Recipe, Retrieval
from das.errors import InvalidInput
from das.transport.conversion import decode, encode
from das.v1 import common_pb2, embedder_pb2, retriever_pb2
from das_linking.features.counts import Embeddings
from das_linking.ranking.reranking import Reranked
from das_linking.sparse import Row, SparseRows
from das_serving.wire.messages import (
    BuildBatch,
    CandidateFilter,
    Embedded,
    Entries,
    ExplainRequest,
    LocateRequest,
    QueryRequest,
    RerankRequest,
)

_RETRIEVALS = {
    None: common_pb2.RETRIEVAL_UNSPECIFIED,
    Retrieval.STYLE: common_pb2.RETRIEVAL_STYLE,
    Retrieval.DENSE: common_pb2.RETRIEVAL_DENSE,
    Retrieval.BOTH: common_pb2.RETRIEVAL_BOTH,
    Retrieval.NONE: common_pb2.RETRIEVAL_NONE,
}
_RETRIEVALS_BY_NUMBER = {number: retrieval for retrieval, number in _RETRIEVALS.items()}


def encode_embeddings(embeddings: Embeddings) -> list[common_pb2.Embedding]:
    return [
        common_pb2.Embedding(
            features=row.indices.astype("<u4").tobytes(),
            counts=row.values.astype("<u4").tobytes(),
            dense=dense.astype("<f4").tobytes(),
        )
        for row, dense in zip(embeddings.counts, embeddings.dense, strict=True)
    ]


def decode_embeddings(messages: Sequence[common_pb2.Embedding]) -> Embeddings:
    """Decode a batch of embeddings.

    Where only some have a dense vector, the others get zeros, which count as none.
    """
    features = [message.features for message in messages]
    counts = [message.counts for message in messages]
    if list(map(len, features)) != list(map(len, counts)):
        raise InvalidInput("An embedding needs one count for each feature.")
    rows = SparseRows(
        np.cumsum([0, *map(len, features)]) // 4,
        np.frombuffer(b"".join(features), "<u4"),
        np.frombuffer(b"".join(counts), "<u4").astype(np.float32),
    )
    width = max((len(message.dense) for message in messages), default=0)
    dense = b"".join(message.dense.ljust(width, b"\0") for message in messages)
    return Embeddings(rows, np.frombuffer(dense, "<f4").reshape(len(messages), width // 4))


def encode_entries(entries: Entries) -> list[retriever_pb2.Entry]:
    embeddings = encode_embeddings(entries.embeddings)
    return [
        retriever_pb2.Entry(document=encode(document, common_pb2.Document), embedding=embedding)
        for document, embedding in zip(entries.documents, embeddings, strict=True)
    ]


def decode_entries(messages: Sequence[retriever_pb2.Entry]) -> Entries:
    return Entries(
        [decode(message.document, Document) for message in messages],
        decode_embeddings([message.embedding for message in messages]),
    )


def encode_embedded(embedded: Embedded) -> embedder_pb2.EmbedResponse:
    return embedder_pb2.EmbedResponse(
        embeddings=encode_embeddings(embedded.embeddings),
        recipe=encode(embedded.recipe, common_pb2.Recipe),
    )


def decode_embedded(responses: Sequence[embedder_pb2.EmbedResponse]) -> Embedded:
    """Join the responses to a batch's parts into one batch."""
    embeddings = [embedding for response in responses for embedding in response.embeddings]
    return Embedded(decode_embeddings(embeddings), decode(responses[-1].recipe, Recipe))


def encode_build(batch: BuildBatch) -> retriever_pb2.BuildRequest:
    return retriever_pb2.BuildRequest(
        generation=batch.generation,
        recipe=encode(batch.recipe, common_pb2.Recipe),
        entries=encode_entries(batch.entries),
        last=batch.last,
        temporary=batch.temporary,
        follows=batch.follows,
        extends=batch.extends,
        corpus=batch.corpus,
        sequence=batch.sequence,
    )


def decode_build(message: retriever_pb2.BuildRequest) -> BuildBatch:
    return BuildBatch(
        generation=message.generation,
        recipe=decode(message.recipe, Recipe),
        entries=decode_entries(message.entries),
        last=message.last,
        temporary=message.temporary,
        follows=message.follows,
        extends=message.extends,
        corpus=message.corpus,
        sequence=message.sequence,
    )


def encode_query(request: QueryRequest) -> retriever_pb2.QueryRequest:
    queries = [encode(allowed, retriever_pb2.Query) for allowed in request.filters]
    for query, embedding in zip(queries, encode_embeddings(request.targets), strict=True):
        query.embedding.CopyFrom(embedding)
    return retriever_pb2.QueryRequest(
        generation=request.generation,
        queries=queries,
        limit=request.limit,
        retrieval=_RETRIEVALS[request.retrieval],
        extras=encode_entries(request.extras),
    )


def decode_query(message: retriever_pb2.QueryRequest) -> QueryRequest:
    if message.retrieval not in _RETRIEVALS_BY_NUMBER:
        raise InvalidInput(f"{message.retrieval} is no known value for retrieval.")
    return QueryRequest(
        generation=message.generation,
        targets=decode_embeddings([query.embedding for query in message.queries]),
        filters=[decode(query, CandidateFilter) for query in message.queries],
        limit=message.limit,
        retrieval=_RETRIEVALS_BY_NUMBER[message.retrieval],
        extras=decode_entries(message.extras),
    )


def encode_rerank(request: RerankRequest) -> retriever_pb2.RerankRequest:
    targets = zip(
        encode_embeddings(request.targets), request.digests, request.shortlists, strict=True
    )
    return retriever_pb2.RerankRequest(
        generation=request.generation,
        shortlists=[
            retriever_pb2.Shortlist(target=target, target_digest=digest, candidates=ids)
            for target, digest, ids in targets
        ],
        extras=encode_entries(request.extras),
    )


def decode_rerank(message: retriever_pb2.RerankRequest) -> RerankRequest:
    return RerankRequest(
        generation=message.generation,
        targets=decode_embeddings([one.target for one in message.shortlists]),
        digests=[one.target_digest for one in message.shortlists],
        shortlists=[list(one.candidates) for one in message.shortlists],
        extras=decode_entries(message.extras),
    )


def encode_reranked(answers: Sequence[Reranked]) -> retriever_pb2.RerankResponse:
    response = retriever_pb2.RerankResponse()
    for answer in answers:
        message = response.answers.add(scores=answer.scores.tolist())
        if answer.probabilities is not None:
            message.probabilities.extend(answer.probabilities.tolist())
    return response


def decode_reranked(message: retriever_pb2.RerankResponse) -> list[Reranked]:
    return [
        Reranked(np.array(one.scores), np.array(one.probabilities) if one.probabilities else None)
        for one in message.answers
    ]


def encode_explain(request: ExplainRequest) -> retriever_pb2.ExplainRequest:
    (target,) = encode_embeddings(request.target)
    return retriever_pb2.ExplainRequest(
        generation=request.generation,
        target=target,
        texts=request.texts,
        limit=request.limit,
    )


def decode_explain(message: retriever_pb2.ExplainRequest) -> ExplainRequest:
    return ExplainRequest(
        generation=message.generation,
        target=decode_embeddings([message.target]),
        texts=list(message.texts),
        limit=message.limit,
    )


def encode_explanations(contributions: SparseRows) -> retriever_pb2.ExplainResponse:
    return retriever_pb2.ExplainResponse(
        explanations=[
            retriever_pb2.Explanation(contributions=_encode_contributions(row))
            for row in contributions
        ]
    )


def decode_explanations(message: retriever_pb2.ExplainResponse) -> SparseRows:
    return _decode_contributions(one.contributions for one in message.explanations)


def encode_locate(request: LocateRequest) -> embedder_pb2.LocateRequest:
    candidates = [
        embedder_pb2.SharedFeatures(text=text, contributions=_encode_contributions(row))
        for text, row in zip(request.candidates, request.contributions, strict=True)
    ]
    return embedder_pb2.LocateRequest(
        target=request.target, candidates=candidates, limit=request.limit
    )


def decode_locate(message: embedder_pb2.LocateRequest) -> LocateRequest:
    return LocateRequest(
        target=message.target,
        candidates=[candidate.text for candidate in message.candidates],
        contributions=_decode_contributions(one.contributions for one in message.candidates),
        limit=message.limit,
    )


def encode_habits(habits: Sequence[Sequence[Habit]]) -> embedder_pb2.LocateResponse:
    return encode({"candidates": [{"habits": own} for own in habits]}, embedder_pb2.LocateResponse)


def decode_habits(message: embedder_pb2.LocateResponse) -> list[list[Habit]]:
    return [[decode(habit, Habit) for habit in one.habits] for one in message.candidates]


def _encode_contributions(row: Row) -> list[embedder_pb2.Contribution]:
    pairs = zip(row.indices.tolist(), row.values.tolist(), strict=True)
    return [embedder_pb2.Contribution(feature=feature, weight=weight) for feature, weight in pairs]


def _decode_contributions(rows: Iterable[Sequence[embedder_pb2.Contribution]]) -> SparseRows:
    return SparseRows.of(
        [
            Row(
                np.array([contribution.feature for contribution in row], np.uint32),
                np.array([contribution.weight for contribution in row], np.float32),
            )
            for row in rows
        ]
    )
