"""Reads a verdict out of a model's reply. Anything doubtful is no verdict."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

_RANKING = re.compile(r'"ranking"\s*:\s*(\[[^\[\]]*\])')
_UNFINISHED = re.compile(r'"ranking"\s*:\s*\[[^\[\]]*\Z')
_JSON_ALONE = re.compile(r"(```\w*\s*)?\{[^{}]*\}\s*(```)?")


class NoVerdict(Exception):
    """A call gave no usable ranking or rewrite.

    The message says why, and never quotes the reply, which could quote a document.
    """


def read_reply(
    reply: str, labels: Sequence[str], places: int, texts: Sequence[str] = ()
) -> list[int]:
    """The positions that the reply's one valid ranking names, likeliest first.

    Words and code fences may stand around it. It might then be a quotation, so it does not count
    if one of the prompt's `texts` holds it.
    """
    answer = without_thinking(reply)
    if _UNFINISHED.search(answer):
        raise NoVerdict("the reply ended in the middle of a ranking")
    rankings = list(_rankings(answer))
    if not rankings:
        raise NoVerdict("the reply was not JSON with a ranking")
    valid = {tuple(named) for named in rankings if not _fault(named, labels, places)}
    if not valid:
        raise NoVerdict(_fault(rankings[0], labels, places))
    if len(valid) > 1:
        raise NoVerdict("the reply held different rankings")
    (named,) = valid
    if not _JSON_ALONE.fullmatch(answer) and any(list(named) in _rankings(text) for text in texts):
        raise NoVerdict("the reply may only have quoted a ranking from a text")
    return [labels.index(label) for label in named]


def without_thinking(reply: str) -> str:
    """Take the answer that follows a model's reasoning. It is never empty."""
    # Some chat templates open the think block themselves, so that the reply only closes it.
    answer = reply.rpartition("</think>")[2].strip()
    if "<think>" in answer:
        raise NoVerdict("the reply ended while the model was thinking")
    if not answer:
        raise NoVerdict("the reply was empty")
    return answer


def _rankings(text: str) -> Iterator[list[Any]]:
    for found in _RANKING.finditer(text):
        # A model may repeat the prompt's own `[...]`.
        with suppress(ValueError, RecursionError):
            yield json.loads(found[1])


def _fault(named: Sequence[Any], labels: Sequence[str], places: int) -> str:
    """Why this is no ranking of the labels, or nothing if it is one."""
    if len(named) < places:
        return "the reply ranked too few candidates"
    if any(label not in labels for label in named):
        return "the reply had a label that no candidate has"
    if len(set(named)) < len(named):
        return "the reply repeated a label"
    return ""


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
