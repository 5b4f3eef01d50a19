"""Turns Qdrant's failures into errors that say whether to try again, and that quote no document.

The orchestrator retries `Unavailable` and `Overloaded`, for days if a job waits on them. So a
refusal, which would only be repeated, is never one of those.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager

import httpx
from pydantic import ValidationError
from qdrant_client import models
from qdrant_client.common.client_exceptions import QdrantException
from qdrant_client.http.exceptions import ResponseHandlingException, UnexpectedResponse

from das.errors import DasError, Overloaded, SetupError, Unavailable
from das_retriever.stores.base import missing
from das_retriever.stores.server.connection import TIMEOUT_SECONDS

_BUSY = "Qdrant has too many requests (HTTP 429). Try again later."
_DISK_FULL = "Qdrant's disk is full. Make room, as by deleting a corpus."
_TOO_SLOW = f"Qdrant did not finish within {TIMEOUT_SECONDS} seconds. Try again later."
_NOT_QDRANT = "The answer is not one of Qdrant's. Check DAS_QDRANT_URL, with its port and path."
_TOO_LARGE = "The request is too large. Let Qdrant, and any proxy before it, take 32 MiB."
_STRICT = "Its strict mode forbids the request. Relax that for the collections of DAS."
# Qdrant's own message can quote a payload, so a phrase in it only chooses among these.
_REASONS = {
    "larger than allowed": _TOO_LARGE,
    "strict mode": _STRICT,
    "limit exceeded": _STRICT,
    "index required": _STRICT,
    "already exists": "The collection exists already.",
    "dimension error": "A vector has the wrong size for its collection. Rebuild the corpus.",
    "format error": "It cannot read the request. Upgrade Qdrant.",
}


@contextmanager
def translating(generation: str = "") -> Iterator[None]:
    """Wrap calls to Qdrant. Name the generation if they need its collection to exist."""
    try:
        yield
    except UnexpectedResponse as response:
        raise _from_response(response, generation) from None
    except QdrantException:
        # A 429 with Retry-After: `ResourceExhaustedResponse`, or this base if the header is a date.
        raise Overloaded(_BUSY) from None
    except ResponseHandlingException as error:
        raise _from_cause(error.source) from None
    except json.JSONDecodeError:
        raise SetupError(_NOT_QDRANT) from None


def check_completed(result: models.UpdateResult) -> None:
    """Raise unless a write was completed.

    Qdrant answers 200 also when its wait for one ran out of time.
    """
    if result.status != models.UpdateStatus.COMPLETED:
        raise Unavailable(_TOO_SLOW)


def _from_cause(cause: Exception) -> DasError:
    if isinstance(cause, ValidationError):
        return SetupError(_NOT_QDRANT)
    if isinstance(cause, httpx.ReadTimeout):
        return Unavailable(_TOO_SLOW)
    return Unavailable("The retriever cannot reach Qdrant. Check DAS_QDRANT_URL.")


def _from_response(response: UnexpectedResponse, generation: str) -> DasError:
    status = response.status_code or 0
    if status == 408:
        return Unavailable(_TOO_SLOW)
    if status == 429:
        return Overloaded(_BUSY)
    message = _qdrants_message(response)
    if status == 507 or (status == 500 and "no space left on device" in message.lower()):
        return Unavailable(_DISK_FULL)
    if status >= 500:
        return Unavailable(f"Qdrant answered with HTTP {status}. Its log says why.")
    # A proxy's 404 says nothing about the collection.
    if status == 404 and generation and message:
        return missing(generation)
    return SetupError(
        f"Qdrant refused the retriever with HTTP {status}. {_reason(status, message)}"
    )


def _reason(status: int, message: str) -> str:
    if status in (401, 403):
        return "Check DAS_QDRANT_API_KEY, and that the key may write."
    if status == 413:
        return _TOO_LARGE
    if status < 400 or status in (404, 405):
        return "Check DAS_QDRANT_URL, with its port and path."
    for phrase, reason in _REASONS.items():
        if phrase in message.lower():
            return reason
    return "Its reason could quote a document, and is left out. See Qdrant's log."


def _qdrants_message(response: UnexpectedResponse) -> str:
    try:
        return str(response.structured()["status"]["error"])
    except (ValueError, KeyError, TypeError):
        return ""
