"""Structured logs. They hold no document text, and so no exception's message either."""

import logging
import sys
import traceback
from pathlib import Path

import structlog

# Bound to the standard logger "das", so that a host program keeps its own structlog settings.
log: structlog.stdlib.BoundLogger = structlog.wrap_logger(
    logging.getLogger("das"),
    wrapper_class=structlog.stdlib.BoundLogger,
    processors=[
        structlog.stdlib.filter_by_level,
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.JSONRenderer(),
    ],
)


def log_to_stderr(level: str) -> None:
    logger = logging.getLogger("das")
    logger.handlers = [logging.StreamHandler(sys.stderr)]
    logger.propagate = False
    logger.setLevel(level.upper())


def log_fault(error: BaseException) -> None:
    """Record an unexpected exception by its type and place."""
    frames = traceback.extract_tb(error.__traceback__)
    stack = [f"{Path(frame.filename).name}:{frame.lineno} {frame.name}" for frame in frames]
    log.error("fault", exception=type(error).__name__, stack=stack)
