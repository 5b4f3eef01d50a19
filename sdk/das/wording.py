"""Numbers and names as they stand in a sentence."""

import re

_PATH = re.compile(r"[/~]|\.\.?[/\\]|[A-Za-z]:[/\\]")
_CACHED_MODEL = re.compile(r"models--([^/\\]+)")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(share: float) -> str:
    """A small share keeps enough digits not to read as none."""
    if 0 < share < 0.0001:
        return "under 0.01%"
    decimals = 2 if 0 < share < 0.001 else 1
    return f"{share:.{decimals}%}"


def points(difference: float) -> str:
    """A difference of two shares, with its sign."""
    return f"{round(100 * difference, 1) + 0.0:+.1f}"


def model_name(model: str) -> str:
    """Name a model by its path's last part, since the rest can name a person."""
    if not _PATH.match(model):
        return model
    if cached := _CACHED_MODEL.search(model):
        return cached[1].replace("--", "/")
    return re.split(r"[/\\]", model.rstrip("/\\"))[-1]


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
