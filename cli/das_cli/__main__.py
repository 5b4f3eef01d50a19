"""Runs the `das` command for `python -m das_cli`."""

from das_cli.main import run

run()
