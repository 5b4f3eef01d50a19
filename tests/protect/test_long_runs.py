"""A text that repeats one thing costs no more for each word. The benchmark times the patterns too."""

import cProfile

import pytest

from benchmarks.long_runs import GROWTH, UNITS, even, scrub


def calls(work, run):
    with cProfile.Profile() as profile:
        work(run)
    return sum(entry.callcount for entry in profile.getstats())


@pytest.mark.slow
@pytest.mark.parametrize("work", [scrub, even])
def test_the_calls_grow_in_step_with_a_runs_length(work):
    for unit in UNITS:
        # This loads the word lists, and leaves neither measured run in a cache.
        work(unit * 50)
        assert calls(work, unit * 100 * GROWTH) < 1.5 * GROWTH * calls(work, unit * 100), unit
