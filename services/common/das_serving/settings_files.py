"""Reads operators' TOML files. Each states the version of its format."""

import dataclasses
import tomllib
from pathlib import Path
from typing import Any, TypeVar

from das import read_text
from das.errors import InvalidInput

T = TypeVar("T")


def read_named_tables(
    path: Path, section: str, into: type[T], *, newest_version: int = 1
) -> list[T]:
    """Read each table `[section.NAME]`, as a dataclass whose `name` is NAME."""
    try:
        document = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InvalidInput(f"{path}: not valid TOML: {error}.") from None
    if document.get("version", 1) not in range(1, newest_version + 1):
        raise InvalidInput(
            f"{path}: this release reads no version beyond {newest_version}. Upgrade DAS."
        )
    tables = document.get(section, {})
    if document.keys() - {"version", section} or not isinstance(tables, dict):
        raise InvalidInput(
            f"{path}: expected `version = {newest_version}` and [{section}.NAME] tables."
        )
    return [
        _table(f"{path}, [{section}.{name}]", name, table, into) for name, table in tables.items()
    ]


def _table(where: str, name: str, table: Any, into: type[T]) -> T:
    import pydantic  # It is slow to import, and most commands read no such file.

    known = {field.name for field in dataclasses.fields(into)} - {"name"}  # type: ignore[arg-type]
    if not isinstance(table, dict) or table.keys() - known:
        raise InvalidInput(f"{where}: expected a table with keys among {', '.join(sorted(known))}.")
    try:
        return pydantic.TypeAdapter(into).validate_python(table | {"name": name})
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        raise InvalidInput(f"{where}, {first['loc'][0]}: {first['msg']}.") from None
    except InvalidInput as error:
        raise InvalidInput(f"{where}: {error}") from None
