"""Looks up the names that a release's docs showed. `released/` has a listing for each release.

A line is `KIND SUBJECT: NAME...`. Its names are a command's flags, the dotted keys of a command's
JSON, or the attributes, fields and parameters of a Python object.
"""

import inspect
import pkgutil
from pathlib import Path

import typer.main

from das_cli.main import app


def released(kind):
    """List the subjects of one kind in every release, each with its names."""
    listings = sorted((Path(__file__).parent / "released").glob("*.txt"))
    lines = [line for listing in listings for line in listing.read_text().splitlines()]
    parts = (line.partition(":") for line in lines if line.startswith(f"{kind} "))
    return [(subject.removeprefix(f"{kind} "), names.split()) for subject, _, names in parts]


def flags_of(words):
    command = typer.main.get_command(app)
    for word in words.split()[1:]:
        command = command.commands[word]
    return {flag for option in command.params for flag in option.opts + option.secondary_opts}


def members_of(name):
    value = pkgutil.resolve_name(name)
    parameters = inspect.signature(value).parameters if callable(value) else ()
    return {*dir(value), *getattr(value, "__all__", ()), *parameters}


def keys_of(value):
    """Collect the dotted keys of some JSON. A list has the keys of its items."""
    if isinstance(value, list):
        return {key for item in value for key in keys_of(item)}
    if not isinstance(value, dict):
        return set()
    return {*value, *(f"{name}.{key}" for name, item in value.items() for key in keys_of(item))}
