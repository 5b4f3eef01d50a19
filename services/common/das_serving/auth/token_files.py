"""Adds tokens to the tokens file, and leaves the rest of it as the operator wrote it."""

import fcntl
import os
from codecs import BOM_UTF8
from dataclasses import asdict
from pathlib import Path

import tomlkit

from das.errors import InvalidInput
from das.files import writing
from das_serving.auth.access import TOKENS_VERSION, Token, read_tokens


def add_token(path: Path, token: Token) -> None:
    """Add a token's table to the file, and raise the file to the current version.

    It is written in place, so that it keeps its owner, its mode and any mount or link to it.
    """
    with writing(path), os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        before = file.read()
        if before and token.name in [known.name for known in read_tokens(path)]:
            raise InvalidInput(
                f"{path} has a token named {token.name}. To replace it, delete its table first."
            )
        encoding = "utf-8-sig" if before.startswith(BOM_UTF8) else "utf-8"
        try:
            after = _with_token(before.decode(encoding), token)
        except ValueError:
            raise InvalidInput(
                f"{path}: cannot add to it. Save it as UTF-8, with a table [tokens.NAME] for each."
            ) from None
        file.seek(0)
        file.write(after.encode(encoding))
        file.truncate()


def _with_token(text: str, token: Token) -> str:
    values = {key: value for key, value in asdict(token).items() if value is not None}
    document = tomlkit.parse(text)
    document.setdefault("tokens", tomlkit.table(is_super_table=True))[values.pop("name")] = values
    document["version"] = TOKENS_VERSION
    # tomlkit can put a new table among dotted keys, which would move them into it.
    if tomlkit.parse(document.as_string()).unwrap() != document.unwrap():
        raise ValueError
    return document.as_string()
