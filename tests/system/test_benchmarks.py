"""The benchmarks that wire services together still run. Their figures mean nothing at this size."""

import gzip
import importlib
import json
import sys

import pytest

from benchmarks.common import server
from tests.support import speeches


@pytest.fixture
def small_corpora(tmp_path, monkeypatch):
    lines = "".join(json.dumps(row) + "\n" for row in speeches.rows())
    for name in ("blog_dev", "blog_train"):
        (tmp_path / f"{name}.jsonl.gz").write_bytes(gzip.compress(lines.encode()))
    monkeypatch.setenv("DAS_BENCH_DATA", str(tmp_path))
    monkeypatch.setattr("benchmarks.sizing.WORK", tmp_path / "work")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "settings", "last_figure"),
    [
        ("replicas", {"SECONDS": 0.01}, "Two judge replicas: "),
        ("overlap", {}, "Paper-sized search: "),
        ("scale", {"TARGETS": 5}, "Retrieving: "),
        ("growth", {"ADDITIONS": 2, "TARGETS": 10}, "Adding 10 texts to blog_train"),
    ],
)
def test_a_benchmark_reaches_its_last_figure(
    small_corpora, monkeypatch, capsys, name, settings, last_figure
):
    benchmark = importlib.import_module(f"benchmarks.{name}")
    for setting, value in settings.items():
        monkeypatch.setattr(benchmark, setting, value)
    benchmark.main()
    assert capsys.readouterr().out.splitlines()[-1].startswith(last_figure)


def test_a_server_that_does_not_start_is_named():
    with pytest.raises(SystemExit, match="Did not start"), server(sys.executable, "-c", ""):
        pass
