"""Connects to a Qdrant server, and limits what is sent to it."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import httpx
from pydantic import BaseModel
from qdrant_client import QdrantClient

from das.errors import InvalidInput, SetupError
from das_linking.batching import batched

Item = TypeVar("Item", bound=BaseModel)

#: Every call that takes a timeout is given this one. Otherwise the server applies a shorter one.
TIMEOUT_SECONDS = 120
#: A server refuses a larger request.
MAX_REQUEST_BYTES = 32 << 20
#: The largest point or query that fits, with room for what a request wraps around it.
MAX_ITEM_BYTES = MAX_REQUEST_BYTES - 1024

# Batches stay well below the limit, since both sides hold several copies of one in memory.
_BATCH_BYTES = 16 << 20
_BATCH_ITEMS = 512
_HTTPS_PORT = 443
_QDRANT_PORT = 6333


def connect(url: str, api_key: str) -> QdrantClient:
    """Make a client. Nothing is sent until its first call."""
    is_https = url.lower().startswith("https://")
    try:
        client = QdrantClient(
            url=url,
            # It applies where the URL names none.
            port=_HTTPS_PORT if is_https else _QDRANT_PORT,
            api_key=api_key or None,
            timeout=TIMEOUT_SECONDS,
            # Its own check only warns, once and from a thread. `upkeep.release_faults` applies its rule.
            check_compatibility=False,
        )
    except ValueError:
        raise SetupError(
            "DAS_QDRANT_URL is not an http or https URL. Give one like https://qdrant:6333."
        ) from None
    client.http.client.add_middleware(_send_if_it_fits)
    return client


def json_bytes(item: BaseModel) -> int:
    """Return the size of an item as qdrant-client writes it."""
    return len(item.model_dump_json(by_alias=True, exclude_unset=True, exclude_none=True).encode())


def request_batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    """Group points or queries in order, a request for each group. A large one goes alone."""
    return batched(items, json_bytes, _BATCH_BYTES, _BATCH_ITEMS)


def _send_if_it_fits(
    request: httpx.Request, send: Callable[[httpx.Request], httpx.Response]
) -> httpx.Response:
    """Send a request, unless it is too large.

    A server may hang up on such a one, which would look like an outage.
    """
    size = len(request.content)
    if size > MAX_REQUEST_BYTES:
        raise InvalidInput(
            f"One text or filter makes a request of {size:,} bytes, and a Qdrant server takes at "
            f"most {MAX_REQUEST_BYTES:,}. Use a shorter text, or fewer conditions on metadata."
        )
    return send(request)
