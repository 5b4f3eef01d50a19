"""The points of one collection of the stand-in for Qdrant, with its shards, filters and search.

It takes and gives the JSON of Qdrant's REST API. qdrant-client's local mode would be too slow.
"""

import uuid
from collections import defaultdict

import numpy as np
import scipy.sparse
import scipy.stats

# From this limit on, Qdrant asks each of several shards for less, unless the search is exact.
_SAMPLING_LIMIT = 128


class StoredPoints:
    def __init__(self, config, peers):
        self.config = config
        # Qdrant makes no more copies than it has peers, and does not say so.
        copies = min(config.get("replication_factor", 1), len(peers))
        #: For each shard, the peers that hold it.
        self.holders = [
            [peers[(shard * copies + copy) % len(peers)] for copy in range(copies)]
            for shard in range(config.get("shard_number", len(peers)))
        ]
        self.indexes = {}
        self.payloads = {}
        self._vectors = {}
        self._tables = {}

    def upsert(self, body):
        for point in body["points"]:
            self.payloads[point["id"]] = point.get("payload", {})
            self._vectors[point["id"]] = point["vector"]
        self._tables.clear()

    def set_payload(self, body):
        for point in body["points"]:
            self.payloads[point].update(body["payload"])

    def delete_points(self, body):
        for point in body["points"]:
            self.payloads.pop(point, None)
            self._vectors.pop(point, None)
        self._tables.clear()

    def retrieve(self, body):
        return [self._record(point, body) for point in body["ids"] if point in self.payloads]

    def scroll(self, body):
        allowed = sorted(self._allowed(body.get("filter", {})))
        rest = [point for point in allowed if point >= body.get("offset", point)]
        limit = body["limit"]
        return {
            "points": [self._record(point, body) for point in rest[:limit]],
            "next_page_offset": rest[limit] if len(rest) > limit else None,
        }

    def query_batch(self, body):
        return [{"points": self._query(search)} for search in body["searches"]]

    def _query(self, search):
        allowed = self._allowed(search.get("filter", {}))
        scores = self._scores(search["using"], search["query"]["nearest"])
        best = sorted(allowed & scores.keys(), key=lambda point: (-scores[point], point))
        if not search.get("params", {}).get("exact"):
            best = self._sampled(best, search["limit"])
        return [
            self._record(point, search) | {"score": scores[point], "version": 0}
            for point in best[: search["limit"]]
        ]

    def _sampled(self, ranked, limit):
        """Keep of each shard as many points as would very likely be enough, were they spread evenly."""
        shards = len(self.holders)
        if shards == 1 or limit < _SAMPLING_LIMIT:
            return ranked
        most = int(scipy.stats.poisson.ppf(0.999 ** (1 / shards), 1.2 * limit / shards))
        by_shard = defaultdict(list)
        for point in ranked:
            by_shard[uuid.UUID(point).int % shards].append(point)
        kept = {point for points in by_shard.values() for point in points[:most]}
        return [point for point in ranked if point in kept]

    def _scores(self, using, query):
        ids = [point for point, vectors in self._vectors.items() if using in vectors]
        rows = [self._vectors[point][using] for point in ids]
        if not ids:
            return {}
        if isinstance(query, list):
            return dict(zip(ids, (np.array(rows) @ query).tolist(), strict=True))
        if using not in self._tables:
            self._tables[using] = _sparse_table(rows)
        features, table = self._tables[using]
        columns = features.searchsorted(query["indices"]).clip(max=len(features) - 1)
        known = features[columns] == query["indices"]
        products = table[:, columns[known]] @ np.array(query["values"])[known]
        # Qdrant leaves out a point that shares no feature with the query.
        return {point: score for point, score in zip(ids, products.tolist(), strict=True) if score}

    def _allowed(self, wanted):
        allowed = set(self.payloads)
        for condition in wanted.get("must", []):
            allowed &= self._matching(condition)
        for condition in wanted.get("must_not", []):
            allowed -= self._matching(condition)
        return allowed

    def _matching(self, condition):
        if "has_id" in condition:
            return set(condition["has_id"])
        match = condition["match"]
        values = set(match["any"]) if "any" in match else {match["value"]}
        return {
            point
            for point, payload in self.payloads.items()
            if values.intersection(payload.get(condition["key"], []))
        }

    def _record(self, point, asked):
        return {
            "id": point,
            "payload": _selected(self.payloads[point], asked.get("with_payload")),
            "vector": _selected(self._vectors[point], asked.get("with_vector")),
        }


def _selected(fields, selector):
    if isinstance(selector, list):
        return {key: value for key, value in fields.items() if key in selector}
    return fields if selector else None


def _sparse_table(rows):
    """The features in use, and a matrix with a column for each."""
    indices = np.concatenate([row["indices"] for row in rows])
    values = np.concatenate([row["values"] for row in rows])
    bounds = np.cumsum([0, *(len(row["indices"]) for row in rows)])
    features, columns = np.unique(indices, return_inverse=True)
    return features, scipy.sparse.csr_array((values, columns, bounds)).tocsc()
