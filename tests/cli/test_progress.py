import io
import re
import sys
from types import SimpleNamespace

import pytest

from das import Progress
from das.forecasts import Forecast
from das_cli import terminal
from tests.support.commands import eventually


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(terminal, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


def test_an_hours_log_has_few_lines_and_each_has_the_total_and_the_time_left(clock, capsys):
    with terminal.progress_display() as show:
        for clock.now in range(3600):
            show(Progress(f"step {clock.now // 10}", clock.now, 3600))
    lines = capsys.readouterr().err.splitlines()
    assert lines[0] == "step 1: 15 of 3,600, about 60 min left"
    assert len(lines) < 20
    assert all(re.search(r"of 3,600, about \d+ (s|min) left$", line) for line in lines)


def test_a_log_is_not_silent_through_stages_without_a_pace(clock, capsys):
    with terminal.progress_display() as show:
        for clock.now, stage in ((0, "reading"), (20, "cutting"), (40, "measuring")):
            show(Progress(stage, 0))
    assert capsys.readouterr().err == "measuring\n"


@pytest.mark.slow
def test_a_forecast_is_counted_down_while_a_stage_reports_nothing(clock, monkeypatch):
    lines = []
    monkeypatch.setattr(terminal, "note", lines.append)
    with terminal.progress_display() as show:
        show.expect(Forecast(600, 2))
        show(Progress("measuring", 0))
        clock.now = 120
        eventually(lambda: len(lines) == 2)
        clock.now = 900
        eventually(lambda: len(lines) == 3)
    assert lines[0].startswith("Expect about 10 min")
    assert lines[1:] == [
        "measuring: about 8 min of 10 min left",
        "measuring: 5 min later than expected",
    ]


def test_a_terminal_shows_the_total_and_the_time_left_of_the_latest_stage(clock, monkeypatch):
    monkeypatch.setattr(sys, "stderr", Terminal())
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "100")
    with terminal.progress_display() as show:
        for clock.now, progress in (
            (0, Progress("reading", 9, 9)),
            (100, Progress("[b]ranking", 1, 10)),
            (140, Progress("[b]ranking", 5, 10)),
        ):
            show(progress)
    assert "[b]ranking: 5 of 10, about 50 s left" in sys.stderr.getvalue()
