"""A protection's headline and first sentence follow its worst finding."""

import re
from itertools import pairwise

import pytest

from das.report.drawings import protection_charts
from das.report.summaries import protection_summary
from tests.support.protections import made


@pytest.mark.parametrize(
    ("figures", "tone", "headline", "worst"),
    [
        ({}, "calm", "Passes", "8.0%"),
        ({"named": 0.44}, "alarm", "Refused", "44.0%"),
        ({"exposed": 0.6, "within": 0.3}, "alarm", "Refused", "60.0%"),
        ({"named": 0.12, "within": 0.7}, "alarm", "Refused", "70.0%"),
        ({"named": 0.44, "lack": "Too few."}, "alarm", "Refused", "44.0%"),
        ({"named": 0.44, "accept": ["outside"]}, "alarm", "Does not pass", "44.0%"),
        ({"named": 0.44, "max_named": 0.9}, "caution", "Passes only your looser", "44.0%"),
        ({"named": 0.2, "exposed": 0.6, "max_named": 0.9}, "caution", "Passes only", "60.0%"),
        ({"outside": 0.7}, "caution", "Passes, but", "70.0%"),
        ({"exposed_at_half": 0.55, "outside": 0.8}, "caution", "Passes, but", "80.0%"),
        ({"before": 0.012, "named": 0.01}, "caution", "Cannot tell", "labels explain nothing"),
        ({"lack": "Too few."}, "unknown", "Refused: too few", "risk is unknown"),
        ({"lack": "Too few.", "accept": ["unmeasured"]}, "unknown", "Risk accepted", "unknown"),
    ],
)
def test_the_worst_figure_is_in_the_first_sentence(figures, tone, headline, worst):
    found = made(**figures)
    summary = protection_summary(found)
    assert summary.tone == tone
    assert summary.headline.startswith(headline)
    assert worst in found.verdict.sentence.split(". ")[0]
    assert found.verdict.sentence.startswith(summary.opening)


@pytest.mark.slow
def test_the_chart_gives_each_step_its_own_part_and_no_step_anothers():
    (chart,) = protection_charts(made(named=0.44))
    labels = re.findall(r"<text[^>]*>([^<]*)", chart.svg)
    lines = dict(pairwise(labels))
    assert lines["Names out, style evened"] == "(-10.0) 80.0%"
    assert lines["Words masked"] == "(-20.0) 60.0%"
    assert lines["Rows withheld"] == "(-50.0) 10.0%"
    assert lines["All steps together"] == "(-46.0) 44.0%"
