"""Loads a user's own function. Only a client does: no request can name one."""

import pkgutil
import re
from collections.abc import Callable

from das.errors import InvalidInput

#: Takes a text, and returns it rewritten.
Rewriter = Callable[[str], str]

_NAME = re.compile(r"\w+(\.\w+)*:\w+(\.\w+)*")


def is_plugin_name(name: str) -> bool:
    return _NAME.fullmatch(name) is not None


def load_rewriter(name: str) -> Rewriter:
    """`name` is MODULE:FUNCTION."""
    try:
        function: Rewriter = pkgutil.resolve_name(name)
    except Exception as error:
        raise InvalidInput(
            f"{name} did not load: {type(error).__name__}: {error}. The module must be installed, "
            "or lie in the current folder or on PYTHONPATH."
        ) from error
    if not callable(function):
        raise InvalidInput(f"{name} is no function.")
    return function


def rewrite(function: Rewriter, name: str, text: str, row: str) -> str:
    """Call it for one text. An error names the function by `name`, and the text by its id `row`."""
    try:
        rewritten = function(text)
    except Exception as error:
        raise InvalidInput(f"{name} failed on {row!r}: {type(error).__name__}: {error}") from error
    if not isinstance(rewritten, str):
        raise InvalidInput(
            f"{name} returned {type(rewritten).__name__} for {row!r}, where text was expected."
        )
    # As a reader of the released file would.
    return rewritten.rstrip()
