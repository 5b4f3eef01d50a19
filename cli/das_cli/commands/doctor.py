"""`das doctor` tries the settings, the models, the store and the services.

Libraries that are slow to load are imported where they are used, so that `das` starts quickly.
"""

import difflib
import os
import shutil
import sys
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import typer

import das
from das import DasError, Finding, __version__
from das.errors import PermissionDenied, SetupError
from das.wording import count
from das_cli import flags
from das_cli.terminal import print_json, say

# Secrets have no option, since a command line is visible to other users.
_SECRETS = {"DAS_TOKEN", "DAS_SERVICE_TOKEN", "DAS_JUDGE_API_KEY", "DAS_QDRANT_API_KEY"}
_MIN_FREE_BYTES = 1 << 30


def doctor(
    embedding: flags.Embedding,
    judge: flags.Judge,
    services: flags.Services,
    output: flags.OutputFormat = flags.Format.TABLE,
) -> None:
    """Check settings, models, store and services. It makes one very small call to each judge."""
    findings = [_environment(services.context)]
    try:
        with services.connect(embedding, judge) as client:
            if not services.server:
                findings += _this_machine(services)
            else:
                findings += _budget(client)
            try:
                findings += client.diagnose()
            except PermissionDenied:
                release = client.info().version
                findings.append(
                    Finding(
                        "orchestrator",
                        True,
                        f"release {release}; a token with the action admin checks more",
                    )
                )
    except DasError as error:
        findings.append(
            Finding("orchestrator" if services.server else "services", False, str(error))
        )
    if output == flags.Format.JSON:
        print_json([asdict(finding) for finding in findings])
    else:
        for finding in findings:
            say(f"{'ok  ' if finding.ok else 'FAIL'}  {finding.part}: {finding.detail}")
    if not all(finding.ok for finding in findings):
        raise typer.Exit(SetupError.exit_code)


def _budget(client: "das.Client") -> list[Finding]:
    try:
        left = client.info().judge_calls_left
    except DasError:
        return []  # The other findings say what is wrong.
    if left is None:
        return []
    return [Finding("budget", True, f"{count(left, 'judge call')} left until midnight UTC")]


def _environment(context: typer.Context) -> Finding:
    known = _SECRETS | set(_variables(context.find_root().command))
    for name in sorted(os.environ.keys() - known):
        # A second judge's key may have a name like the first's.
        if (
            name.startswith("DAS_")
            and not name.startswith("DAS_JUDGE_API_KEY")
            and (close := difflib.get_close_matches(name, known, 1, 0.88))
        ):
            return Finding(
                "settings",
                False,
                f"DAS does not read {name}. Rename it to {close[0]}, or unset it.",
            )
    return Finding("settings", True, f"DAS {__version__} on Python {sys.version.split()[0]}")


def _variables(command: Any) -> Iterator[str]:
    yield from (parameter.envvar for parameter in command.params if parameter.envvar)
    for child in getattr(command, "commands", {}).values():
        yield from _variables(child)


def _this_machine(services: flags.Services) -> list[Finding]:
    from das_serving.extras import has_extra, install_hint
    from das_serving.folders import default_home

    home = (services.home or default_home()).expanduser()
    free = shutil.disk_usage(home).free
    shared = [
        home / name
        for name in ("retriever", "orchestrator")
        if (home / name).stat().st_mode & 0o077
    ]
    if shared:
        folder = Finding(
            "data folder", False, f"Other users can enter it. Run: chmod 700 {shared[0]}"
        )
    else:
        advice = "" if free >= _MIN_FREE_BYTES else ". Make room, or set DAS_HOME"
        folder = Finding(
            "data folder", not advice, f"{home}, with {free / 1e9:.1f} GB free{advice}"
        )
    models = (
        "installed"
        if has_extra("models")
        else f"not installed, so there is no local judge or encoder. {install_hint('models')}"
    )
    return [folder, Finding("models extra", True, models)]
