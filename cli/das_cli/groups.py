"""Lets commands share options: a dataclass parameter stands for the options that are its fields."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from typing import Any

import typer

_CONTEXT = inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=typer.Context)


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def run(**values: Any) -> None:
        _call(command, values)

    parameters = {"context": _CONTEXT} | _flatten(command)
    run.__signature__ = inspect.Signature(list(parameters.values()))  # type: ignore[attr-defined]
    run.__annotations__ = {name: parameter.annotation for name, parameter in parameters.items()}
    return run


def _flatten(function: Any) -> dict[str, inspect.Parameter]:
    flat = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if dataclasses.is_dataclass(parameter.annotation):
            flat.update(_flatten(parameter.annotation))
        else:
            flat[name] = parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
    return flat


def _call(function: Any, values: dict[str, Any]) -> Any:
    arguments = {
        name: _call(parameter.annotation, values)
        if dataclasses.is_dataclass(parameter.annotation)
        else values[name]
        for name, parameter in inspect.signature(function).parameters.items()
    }
    return function(**arguments)
