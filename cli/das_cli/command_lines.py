"""Spells out commands: the one that is running, and the one to run next."""

import os
import shlex
from collections.abc import Collection, Iterator, Sequence
from dataclasses import fields
from itertools import count
from pathlib import Path

import typer

from das_cli import flags

# Where things are says nothing of the result, and a path can name a person.
_PLACES = ("rewritten", "key", "encoder", "style_model", "judge_model", "prompts", "judges", "run")
_UNSHOWN = ("report", "trec", "rows", "export", "output", "verbose", "home", "server", "log_level")
# In a file without a header, a column's name is a text, an id or a label.
_STAND_INS = {"author_pattern": "REGEX", "include": "GLOB", "exclude": "GLOB"} | dict.fromkeys(
    ("text_field", "id_field", "author_field", "rewritten_field", "rewritten_id_field", "sheet"),
    "NAME",
)


def for_report(context: typer.Context) -> str:
    """Spell out this audit with nothing that could name a person."""
    words = ["das", "audit", "CORPUS"]
    for name, option, value in _given(context, ("COMMANDLINE", "ENVIRONMENT")):
        if name in _UNSHOWN:
            continue
        if name in _PLACES and value and Path(value).exists():
            value = name.upper()
        elif name == "known" and value:
            value = f"{value.partition('=')[0]}=VALUE"
        words += [option] if value is None else [option, _STAND_INS.get(name, value)]
    return shlex.join(words)


def on_same_corpus(context: typer.Context, command: str, *options: str) -> str:
    """Spell out another command with this one's paths and reading options."""
    reading = {field.name for field in fields(flags.Reading)}
    return _again(context, command, set(context.params) - reading, options)


def repeated(context: typer.Context, without: Collection[str], options: Sequence[str]) -> str:
    """Spell out this command again, `without` some parameters and with more options."""
    return _again(context, str(context.info_name), without, options)


def as_argument(path: str | Path) -> str:
    """Write a path so that it is not taken for an option."""
    return f"./{path}" if str(path).startswith("-") else str(path)


def unused_paths(inputs: Sequence[Path], *names: str) -> list[str]:
    """Propose places for output that overwrite nothing, and lie in no input folder."""
    here = Path.cwd().resolve()
    read = [path.resolve() for path in inputs]
    outside = (f for f in (here, *here.parents) if not any(map(f.is_relative_to, read)))
    folder = Path(os.path.relpath(next(outside, here), here))
    numbered = (
        [folder / name.replace(".", f"-{number}." if number > 1 else ".") for name in names]
        for number in count(1)
    )
    return list(map(str, next(p for p in numbered if not any(map(os.path.lexists, p)))))


def _again(
    context: typer.Context, command: str, without: Collection[str], options: Sequence[str]
) -> str:
    words = ["das", command, *map(as_argument, context.params["paths"])]
    for name, option, value in _given(context, ("COMMANDLINE",)):
        if name not in without:
            words += [option] if value is None else [option, value]
    return shlex.join([*words, *options])


def _given(
    context: typer.Context, sources: Collection[str]
) -> Iterator[tuple[str, str, str | None]]:
    """List the options that were set, each as its parameter, its flag and any value."""
    for parameter in context.command.params:
        name = parameter.name or ""
        source = context.get_parameter_source(name)
        if name != "paths" and source and source.name in sources:
            value = context.params[name]
            for one in value if isinstance(value, list | tuple) else [value]:
                yield name, parameter.opts[0], None if one is True else str(one)
