import asyncio
import os
import sqlite3
from math import comb
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks.endpoint import completion, ranked
from tests.support.browser import chromium, fits_its_width
from tests.support.commands import holds

# Each volunteer's document, number of texts, and counts in ranks 1-5, 6-10, 11-15 and 16-20.
ANSWERS = [(0, 8, (2, 1, 0, 0)), (10, 3, (0, 0, 1, 0)), (20, 2, (0, 0, 0, 0))]


def look(page, heading):
    expect(page.locator("h1")).to_have_text(heading, timeout=60_000)
    assert fits_its_width(page)
    assert page.title().endswith("Anonymity study")
    assert page.locator("main img, main b").count() == 0
    if folder := os.environ.get("DAS_TEST_SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{heading}.png"), full_page=True)


def fill(page, *values):
    """By keyboard alone: Tab to the form's first control, fill each in turn, and press Enter."""
    for _ in range(40):
        if page.evaluate("document.activeElement.tagName") == "INPUT":
            break
        page.keyboard.press("Tab")
    for value in values:
        assert page.evaluate("document.activeElement.labels.length") == 1
        page.keyboard.press("Control+a")
        page.keyboard.press("Space") if value is True else page.keyboard.type(str(value))
        page.keyboard.press("Tab")
    with page.expect_navigation():
        page.keyboard.press("Enter")


@pytest.mark.slow
def test_three_volunteers_walk_through_by_keyboard_and_only_their_totals_remain(site, remote):
    going = []

    async def held(body):
        while not going:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        return completion(ranked(body))

    remote.default, url, requests, codes = held, site.serve_study(), [], []
    with chromium() as browser:
        for number, texts, found in ANSWERS:
            assert site.json("study", "totals")["searches"] == 0
            document = site.documents[number]
            codes.append(site.invite("--document", document.id))
            page = browser.new_page(viewport={"width": 360, "height": 700})
            page.on("request", lambda request: requests.append(request.url))
            page.goto(url)
            look(page, "Before you take part")
            fill(page, True)
            look(page, "Your invitation")
            fill(page, codes[-1].lower())
            look(page, "Pick a text that you wrote")
            fill(page, document.metadata["year"], f" {document.metadata['title'].upper()}")
            look(page, "Is this text yours?")
            expect(page.locator(".text")).to_contain_text("<script>document.title")
            going.clear()
            fill(page, True)
            page.reload()
            expect(page.locator("#news")).to_contain_text("Comparing texts: 0 of", timeout=60_000)
            look(page, "Your search is running")
            going.append(True)
            look(page, "Which of these did you write?")
            expect(page.locator("ol > li")).to_have_count(20)
            fill(page, 2, 5, 0, 0, 0)
            expect(page.get_by_role("alert")).to_contain_text("does not fit")
            fill(page, texts, *found)
            look(page, "Thank you")
    assert all(request.startswith(url) for request in requests)

    totals = site.json("study", "totals", "--report", "totals.html")
    assert (totals["searches"], totals["miss_rate"]) == (3, pytest.approx(1 / 3))
    assert totals["rank_at"] == pytest.approx({"5": 1 / 3, "10": 1 / 3, "15": 2 / 3, "20": 2 / 3})
    for k, chance in totals["chance_at"].items():
        assert chance == pytest.approx(
            sum(1 - comb(40 - others, int(k)) / comb(40, int(k)) for others in (7, 2, 1)) / 3
        )
    assert "<svg" in (site.folder / "totals.html").read_text()

    with sqlite3.connect(site.home / "orchestrator/state.db") as state:
        assert [
            state.execute(f"SELECT count(*) FROM {t}").fetchone()
            for t in ("jobs", "job_results", "verdicts")
        ] == [(0,)] * 3
    logs = site.study.log_file.read_text() + site.backend.log_file.read_text()
    for secret in (
        "doc-",
        "Address",
        "<script>",
        *codes,
        *(code.replace("-", "") for code in codes),
    ):
        assert secret not in logs
        assert not holds(site.home / "study", secret) + holds(site.home / "orchestrator", secret)
    assert "127.0.0.1" not in site.study.log_file.read_text()
