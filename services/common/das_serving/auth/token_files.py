"""Adds tokens to the tokens file, and leaves the rest of it as the operator wrote it."""

import json
import re
from pathlib import Path

from das.errors import InvalidInput
from das_serving.auth.access import TOKENS_VERSION, Token, read_tokens

_VERSION_1 = re.compile(rb"^(?:\xef\xbb\xbf)?[ \t]*version[ \t]*=[ \t]*(1)\b", re.MULTILINE)


def add_token(file: Path, token: Token) -> None:
    """The file stays at version 1, which earlier releases read, until a token needs more."""
    is_fresh = not (file.exists() and file.stat().st_size)
    if not is_fresh and token.name in [known.name for known in read_tokens(file)]:
        raise InvalidInput(
            f"{file} has a token named {token.name}. To replace it, delete its table first."
        )
    header = "version = 1\n" if is_fresh else ""
    try:
        if is_fresh:
            file.touch(mode=0o600)
        with file.open("a", encoding="utf-8") as opened:
            opened.write(header + _table(token))
        if token.withheld or token.daily_judge_calls is not None:
            _raise_version(file)
    except OSError as error:
        raise InvalidInput(f"{file}: {error.strerror}.") from None


def _table(token: Token) -> str:
    values = {
        "corpora": token.corpora,
        "actions": token.actions,
        "withheld": token.withheld or None,
        "daily_judge_calls": token.daily_judge_calls,
        "sha256": token.sha256,
    }
    lines = [
        f"{key} = {json.dumps(value, ensure_ascii=False)}\n"
        for key, value in values.items()
        if value is not None
    ]
    return f'\n[tokens."{token.name}"]\n' + "".join(lines)


def _raise_version(file: Path) -> None:
    """One digit changes in place, so a running server never reads a file that is half written."""
    with file.open("r+b") as opened:
        if found := _VERSION_1.search(opened.read()):
            opened.seek(found.start(1))
            opened.write(str(TOKENS_VERSION).encode())
