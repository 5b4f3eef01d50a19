"""Sets up structured logs. They hold no document text, and so no exception's message either."""

import json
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


def log_to_stderr(level: str, *, for_people: bool = False) -> None:
    logger = logging.getLogger("das")
    logger.handlers = [logging.StreamHandler(sys.stderr)]
    if for_people:
        logger.handlers[0].setFormatter(_Sentences())
    logger.propagate = False
    logger.setLevel(level.upper())


def log_fault(error: BaseException) -> None:
    """Record an unexpected exception by its type and place."""
    frames = traceback.extract_tb(error.__traceback__)
    stack = [f"{Path(frame.filename).name}:{frame.lineno} {frame.name}" for frame in frames]
    log.error("fault", exception=type(error).__name__, stack=stack)


class _Sentences(logging.Formatter):
    """Shows a warning that is just a sentence as that sentence."""

    def format(self, record: logging.LogRecord) -> str:
        fields = json.loads(record.getMessage())
        bare = fields.keys() <= {"event", "level", "timestamp", "request_id"}
        return str(fields["event"]) if bare else record.getMessage()
