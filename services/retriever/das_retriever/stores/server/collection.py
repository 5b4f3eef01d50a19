"""Reads a collection on a Qdrant server, in requests that the server will take."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from qdrant_client import QdrantClient, models

from das_retriever.stores.base import DENSE, PAGE, Filter, Record, Vectors
from das_retriever.stores.server.connection import TIMEOUT_SECONDS, request_batches
from das_retriever.stores.server.conversion import from_record, to_filter, to_query
from das_retriever.stores.server.failures import translating
from das_retriever.stores.server.placement import PREFIX

# An id takes 39 bytes, so these leave three quarters of a request to the query's vector.
_QUERY_IDS = 200_000
# Few, since a scan sends its filter again for every page.
_READ_IDS = 1024
# A page of ids without payloads can be long.
_ID_PAGE = 10_000


class ServerCollection:
    """Reads one sealed collection on a Qdrant server."""

    def __init__(self, client: QdrantClient, name: str) -> None:
        self._client = client
        self._name = name
        self._collection = PREFIX + name

    def check(self) -> None:
        """Do nothing: its files are the server's to check."""

    def search(
        self, vectors: Vectors, filters: Sequence[Filter], limit: int, keys: Sequence[str]
    ) -> list[list[Record]]:
        """Return the best dot products for each vector.

        A filter of many ids is asked in parts, since the best of all are among the best of each.
        """
        parts = [(row, part) for row, whole in enumerate(filters) for part in self._split(whole)]
        queries = (to_query(vectors[row], part, limit, keys) for row, part in parts)
        found: list[list[Record]] = [[] for _ in filters]
        for (row, _), response in zip(parts, self._ask(queries), strict=True):
            found[row] += [Record(point.payload or {}, point.score) for point in response.points]
        return [sorted(records, key=lambda record: -record.score)[:limit] for records in found]

    def get(
        self, ids: Sequence[str], keys: Sequence[str], *, with_dense: bool = False
    ) -> list[Record]:
        found = []
        for some in _pieces(ids, _READ_IDS):
            with translating(self._name):
                found += self._client.retrieve(
                    self._collection,
                    some,
                    with_payload=list(keys),
                    with_vectors=with_dense and [DENSE],
                    timeout=TIMEOUT_SECONDS,
                )
        return [from_record(record, with_dense) for record in found]

    def scan(
        self, wanted: Filter, keys: Sequence[str], *, with_dense: bool = False
    ) -> Iterator[Record]:
        for record in self._scroll(wanted, PAGE, keys, with_dense):
            yield from_record(record, with_dense)

    def _ask(self, queries: Iterator[models.QueryRequest]) -> Iterator[models.QueryResponse]:
        for batch in request_batches(queries):
            with translating(self._name):
                responses = self._client.query_batch_points(
                    self._collection, batch, timeout=TIMEOUT_SECONDS
                )
            yield from responses

    def _split(self, wanted: Filter) -> list[Filter]:
        """Return filters that each fit in a query, and that between them allow each wanted point once."""
        if wanted.only is not None:
            return _split_only(wanted, _QUERY_IDS)
        if len(wanted.exclude) <= _QUERY_IDS:
            return [wanted]
        # What is excluded cannot be asked in parts, but what is left can.
        left = [str(record.id) for record in self._scroll(wanted, _ID_PAGE, (), False)]
        return _split_only(replace(wanted, only=left, exclude=()), _QUERY_IDS)

    def _scroll(
        self, wanted: Filter, page: int, keys: Sequence[str], with_dense: bool
    ) -> Iterator[models.Record]:
        """Yield the wanted points.

        Excluded ones are left out here, so that their ids need not be sent.
        """
        excluded = set(wanted.exclude)
        parts = [replace(wanted, exclude=())]
        if wanted.only is not None:
            parts = _split_only(wanted, _READ_IDS)
        for part in parts:
            for records in self._pages(to_filter(part), page, keys, with_dense):
                yield from (record for record in records if record.id not in excluded)

    def _pages(
        self, wanted: models.Filter, page: int, keys: Sequence[str], with_dense: bool
    ) -> Iterator[list[models.Record]]:
        offset = None
        while True:
            with translating(self._name):
                records, offset = self._client.scroll(
                    self._collection,
                    scroll_filter=wanted,
                    limit=page,
                    offset=offset,
                    with_payload=list(keys) or False,
                    with_vectors=with_dense and [DENSE],
                    timeout=TIMEOUT_SECONDS,
                )
            yield records
            if offset is None:
                return


def _split_only(wanted: Filter, size: int) -> list[Filter]:
    """Share out the ids that a filter names and does not exclude, at most `size` to a part."""
    excluded = set(wanted.exclude)
    allowed = [point for point in wanted.only or () if point not in excluded]
    return [replace(wanted, only=some, exclude=()) for some in _pieces(allowed, size)]


def _pieces(ids: Sequence[str], size: int) -> list[list[str]]:
    """Split ids into pieces of at most `size`.

    One that is given twice is kept once, or two pieces would both find its point.
    """
    distinct = list(dict.fromkeys(ids))
    return [distinct[start : start + size] for start in range(0, len(distinct), size)]
