"""The report as a committee meets it: on a phone, and on paper."""

import re
from dataclasses import replace

import pytest

import das
from das import AuditOptions, SearchOptions, Tournament
from das.report.words import model_name
from tests.support import speeches
from tests.support.browser import chromium, fits_its_width
from tests.support.fake_judge import FakeJudge, services_with

# A4 less the page's margins, in CSS pixels.
PRINTED_WIDTH = round((210 - 2 * 16) / 25.4 * 96)


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    options = AuditOptions(
        judged=3,
        search=SearchOptions(tournament=Tournament.PAPER, pool=20),
        adversaries=("text", "profile", "account"),
        compare=["no-elimination"],
        rewritten={speeches.rows()[0]["id"]: "Rewritten."},
    )
    with services_with(FakeJudge(), tmp_path_factory.mktemp("home")) as client:
        audit = das.audit(client, speeches.dataset(speeches.rows()[::3]), options)
    settings = {**audit.settings, "encoder": "/home/ann/models/mini/"}
    return replace(audit, judge_model="/home/ann/models/tiny-judge", cost=1.5, settings=settings)


def test_it_comes_in_order_and_in_plain_words(found):
    page = das.render_report(found)
    assert re.findall("<h2>(.*?)</h2>", page) == [
        "What to do",
        "What the defence achieved",
        "Findings",
        "Charts",
        "Method",
    ]
    assert page.index('class="opening"') < page.index("<h2>")
    assert "points (too few to tell)" in page
    assert "that is 1.50" in page
    assert "applied to 1 text." in page
    assert not re.search(r"(?<![\d,.])1 (texts|targets|authors|calls)|-100\.0 to", page)
    assert "tiny-judge" in page
    assert "/home/ann" not in page


@pytest.mark.slow
def test_it_reads_on_a_phone_and_prints_on_a4_with_every_column(found):
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 340, "height": 700})
        page.set_content(das.render_report(found))
        assert fits_its_width(page)
        page.set_viewport_size({"width": PRINTED_WIDTH, "height": 1000})
        page.emulate_media(media="print")
        edges = page.locator("th, td, svg").evaluate_all(
            "cells => cells.map(cell => cell.getBoundingClientRect().right)"
        )
        assert len(edges) > 300
        assert max(edges) <= PRINTED_WIDTH + 1
        assert b"/MediaBox [0 0 594.9" in page.pdf(prefer_css_page_size=True)


@pytest.mark.parametrize(
    ("model", "shown"),
    [
        ("org/model", "org/model"),
        ("./models/small/", "small"),
        (r"C:\Users\Ann\small", "small"),
        ("/home/ann/.cache/hub/models--org--model/snapshots/0a1b", "org/model"),
    ],
)
def test_a_model_is_shown_by_name(model, shown):
    assert model_name(model) == shown
