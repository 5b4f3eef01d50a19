"""Reads a verdict out of a model's reply. Anything doubtful is no verdict."""

import json
import math
import re
from collections.abc import Sequence

_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL)


class NoVerdict(Exception):
    """A call gave no usable ranking.

    The message says why, and never quotes the reply, which could quote a document.
    """


def read_reply(reply: str, labels: Sequence[str], places: int) -> list[int]:
    """The positions that the reply names, likeliest first."""
    # Some chat templates open the think block themselves, so that the reply only closes it.
    answer = reply.rpartition("</think>")[2].strip()
    if "<think>" in answer:
        raise NoVerdict("the reply ended while the model was thinking")
    if not answer:
        raise NoVerdict("the reply was empty")
    fenced = _FENCED.fullmatch(answer)
    try:
        parsed = json.loads(fenced[1] if fenced else answer)
    except (ValueError, RecursionError):
        raise NoVerdict("the reply was not JSON") from None
    named = parsed.get("ranking") if isinstance(parsed, dict) else None
    if not isinstance(named, list) or len(named) < places:
        raise NoVerdict("the reply ranked too few candidates")
    if any(label not in labels for label in named):
        raise NoVerdict("the reply had a label that no candidate has")
    if len(set(named)) < len(named):
        raise NoVerdict("the reply repeated a label")
    return [labels.index(label) for label in named]


def read_log_probabilities(of_labels: Sequence[float], vocabulary_size: int) -> list[int]:
    """Order the labels by how likely each is as the next token."""
    # A label that is far less likely than a token drawn at random was never the model's answer.
    if any(map(math.isnan, of_labels)) or max(of_labels) < math.log(0.1 / vocabulary_size):
        raise NoVerdict("the model was not about to name a label")
    if len(set(of_labels)) == 1:
        raise NoVerdict("the model could not tell the candidates apart")
    return sorted(range(len(of_labels)), key=lambda position: -of_labels[position])


def reply_tokens(places: int) -> int:
    """Room for a verdict, however it is indented."""
    return 40 + 8 * places
