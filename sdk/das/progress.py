"""Passes the progress of `das_linking` on to a caller of the SDK or of a service."""

from collections.abc import Callable

from das._types import OnProgress, Progress


def reporter(on_progress: OnProgress | None) -> Callable[[str, int, int], None]:
    """Let the library, which gives a stage and two counts, report to `on_progress`."""
    return lambda *counts: on_progress(Progress(*counts)) if on_progress else None
