"""Lists what DAS offers its users, one item to a line, and compares two such listings.

To record a release, run this at its commit:

    python -m tests.sdk.surface > tests/sdk/released/RELEASE.txt

Commands and Python callables are listed with their parameters, as in `search(corpus, *, seed=)`,
where `=` marks a default. A command's arguments are positional, and its flags follow the `*`.
"""

import dataclasses
import enum
import inspect
import json
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import get_args, get_origin, get_type_hints

import typer.main
from typer.testing import CliRunner

import das
import das.errors
import das.limits
import das_linking
import das_local
from das_cli.main import app
from das_study.totals import Totals
from das_study.web import web_app
from tests.support import speeches

#: The dataclass that each command prints with `--format json`, alone or in a list.
PRINTED = {
    "index": das.IndexSummary,
    "search": das.SearchResult,
    "search --dry-run": das.Estimate,
    "audit": das.Audit,
    "audit --dry-run": das.Estimate,
    "check": das.Check,
    "check --dry-run": das.Estimate,
    "doctor": das.Finding,
    "corpus list": das.Corpus,
    "corpus show": das.Corpus,
    "jobs submit": das.Job,
    "jobs watch": das.SearchResult,
    "jobs get": das.Job,
    "jobs list": das.Job,
    "jobs cancel": das.Job,
    "study totals": Totals,
}


def surface(folder):
    """Everything on offer now. The commands that are run keep their files in `folder`."""
    lines = {*command_lines(), *json_lines(_outputs(folder)), *route_lines()}
    for module in (das, das_linking, das_local, das.errors, das.limits):
        lines.update(module_lines(module))
    return sorted(lines)


def losses(released, current):
    """The lines of `released` that `current` lacks, or offers in a way that breaks a caller."""
    offered = dict(map(_split, current))
    lost = []
    for line in released:
        name, parameters = _split(line)
        if name not in offered or not _compatible(parameters, offered[name]):
            lost.append(line)
    return lost


def _split(line):
    name, _, parameters = line.removesuffix(")").partition("(")
    return name, parameters.split(", ") if parameters else []


def _compatible(old, new):
    """Whether every call that the old parameters accept means the same under the new ones."""
    old_order = _positional(old)
    new_order = _positional(new)
    if new_order[: len(old_order)] != old_order:
        return False
    if not _named(old) <= _named(new):
        return False
    return _required(new) <= _required(old)


def _positional(parameters):
    """The names that take values by position, in order, with `*args` as the last."""
    names = []
    for parameter in parameters:
        if parameter == "*" or parameter.startswith("**"):
            break
        if parameter.startswith("*"):
            return [*names, "*"]
        if parameter != "/":
            names.append(parameter.removesuffix("="))
    return names


def _named(parameters):
    """The names that take values by keyword, with `**` for any other."""
    start = parameters.index("/") + 1 if "/" in parameters else 0
    names = {name.removesuffix("=") for name in parameters[start:] if not name.startswith("*")}
    if any(name.startswith("**") for name in parameters):
        names.add("**")
    return names


def _required(parameters):
    return {name for name in parameters if name[0] not in "*/" and not name.endswith("=")}


def command_lines(command=None, name="das"):
    command = command or typer.main.get_command(app)
    arguments = []
    flags = []
    for parameter in command.params:
        default = "" if parameter.required else "="
        if parameter.param_type_name == "argument":
            arguments.append((parameter.metavar or parameter.name.upper()) + default)
            continue
        flag, *aliases = parameter.opts + parameter.secondary_opts
        flags.append(flag + default)
        for alias in aliases:
            yield f"alias {name} {flag} {alias}"
        hint = inspect.signature(command.callback).parameters[parameter.name].annotation
        for choice in _choices(hint):
            yield f"choice {name} {flag} {choice}"
        if parameter.envvar:
            yield f"variable {name} {flag} {parameter.envvar}"
        if parameter.multiple:
            yield f"repeatable {name} {flag}"
        if parameter.is_flag:
            yield f"switch {name} {flag}"
    yield f"command {name}({', '.join([*arguments, '*', *sorted(flags)])})"
    for child_name, child in getattr(command, "commands", {}).items():
        yield from command_lines(child, f"{name} {child_name}")


def _choices(hint):
    """An option's choices, from its annotation: Typer keeps them in no stable place."""
    if isinstance(hint, enum.EnumType):
        return [member.value for member in hint]
    return [choice for argument in get_args(hint) for choice in _choices(argument)]


def json_lines(outputs):
    """The keys that the commands really print, and their dataclasses' keys for the rest.

    A short run leaves some parts null or empty, such as an audit's `defence`. Only inside those
    does the dataclass stand in for the output.
    """
    for command, output in outputs.items():
        printed = set(_printed_keys(output))
        filled = {key[:-1] for key in printed}
        declared = {key for key in _declared_keys(PRINTED[command]) if key[:-1] not in filled}
        for key in printed | declared:
            yield f"json das {command}: {'.'.join(key)}"


def _printed_keys(value, path=()):
    if isinstance(value, list):
        for item in value:
            yield from _printed_keys(item, path)
    elif isinstance(value, dict):
        for name, item in value.items():
            yield (*path, name)
            yield from _printed_keys(item, (*path, name))


def _declared_keys(hint, path=()):
    if dataclasses.is_dataclass(hint):
        hints = get_type_hints(hint)
        for field in dataclasses.fields(hint):
            yield (*path, field.name)
            yield from _declared_keys(hints[field.name], (*path, field.name))
    elif get_origin(hint) in (Mapping, dict):
        yield from _declared_keys(get_args(hint)[1], (*path, "*"))
    else:
        for argument in get_args(hint):
            yield from _declared_keys(argument, path)


def _outputs(folder):
    """Runs each command of `PRINTED` once, in this process and against one set of services."""
    rows = speeches.rows()
    corpus = folder / "corpus.jsonl"
    corpus.write_text("".join(json.dumps(row) + "\n" for row in rows))
    draft = folder / "draft.txt"
    draft.write_text(rows[0]["text"][:300])
    mine = folder / "mine.txt"
    mine.write_text(rows[0]["text"][300:])
    search = ("--corpus", "c", "--id", rows[0]["id"], "--judge", "none")
    audit = (corpus, "--judge", "none")
    check = (draft, "--mine", mine, "--corpus", "c", "--judge", "none")
    outputs = {}

    with das_local.start(folder / "home", judge="none") as client:

        def run(command, *arguments):
            words = [*command.split(), *map(str, arguments), "--format", "json"]
            environment = {"DAS_SERVER": client.address, "DAS_HOME": str(folder / "home")}
            result = CliRunner().invoke(app, words, env=environment, catch_exceptions=False)
            assert result.stdout, result.output
            outputs[command] = json.loads(result.stdout)
            return outputs[command]

        run("index", corpus, "--corpus", "c")
        for command, arguments in (("search", search), ("audit", audit), ("check", check)):
            run(command, *arguments)
            run(f"{command} --dry-run", *arguments)
        job = run("jobs submit", *search)["id"]
        for command in ("jobs watch", "jobs get", "jobs cancel"):
            run(command, job)
        run("corpus show", "c")
        for command in ("jobs list", "corpus list", "doctor", "study totals"):
            run(command)
    assert outputs.keys() == PRINTED.keys()
    return outputs


def module_lines(module):
    """The module's `__all__`, or without one the public names that it defines."""
    names = getattr(module, "__all__", None) or [
        name
        for name, value in inspect.getmembers(module)
        if not name.startswith("_") and getattr(value, "__module__", "") == module.__name__
    ]
    for name in names:
        yield from python_lines(f"{module.__name__}.{name}", getattr(module, name))


def python_lines(name, value):
    if not inspect.isclass(value):
        is_function = inspect.isroutine(value) and callable(value)
        yield f"python {name}{_parameters(value) if is_function else ''}"
        return
    if issubclass(value, enum.Enum):
        yield f"python {name}"
        for member in value:
            yield f"python {name}.{member.name} = {member.value}"
    elif issubclass(value, Exception):
        yield f"python {name}"
        yield f"python {name} is caught as {value.__base__.__name__}"
    else:
        yield f"python {name}{_parameters(value)}"
    if dataclasses.is_dataclass(value):
        for field in dataclasses.fields(value):
            yield f"python {name}.{field.name}"
    for attribute in _own_attributes(value):
        member = getattr(value, attribute)
        if not isinstance(member, enum.Enum):
            yield from python_lines(f"{name}.{attribute}", member)


def _own_attributes(cls):
    """The public attributes of a class, without those that the standard library gave it."""
    protocols = ("__enter__", "__exit__", "__iter__", "__len__")
    for base in cls.__mro__:
        if base.__module__ not in ("builtins", "enum"):
            yield from (name for name in vars(base) if name[0] != "_" or name in protocols)


def _parameters(function):
    # The standard library knows where `/` and `*` go.
    bare = [
        parameter.replace(
            annotation=parameter.empty,
            default=parameter.empty if parameter.default is parameter.empty else None,
        )
        for parameter in inspect.signature(function).parameters.values()
    ]
    return str(inspect.Signature(bare)).replace("=None", "=")


def route_lines():
    # The study is not used before a request arrives.
    for route in web_app(study=None).routes:
        for method in getattr(route, "methods", ["GET"]):
            yield f"route {method} {route.path}"


def _commands_not_run(lines):
    """The commands that can print JSON, and that `PRINTED` does not know."""
    suffix = " --format json"
    choices = (line for line in lines if line.startswith("choice ") and line.endswith(suffix))
    commands = {line.removeprefix("choice das ").removesuffix(suffix) for line in choices}
    return sorted(commands - PRINTED.keys())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        listing = surface(Path(temporary))
    if missing := _commands_not_run(listing):
        raise SystemExit(f"Add to PRINTED and _outputs first: {', '.join(missing)}.")
    print("\n".join(listing))
