"""The reports as a committee meets them: on a phone, on a desk, on paper and in a notebook."""

import re
from dataclasses import replace

import pytest

import das
from das import AuditOptions, SearchOptions, Tournament
from das._protect.outcome import Sample
from das.report import summaries
from das.report.notebook import audit_html, protection_html
from das.report.words import model_name
from tests.support import protections, speeches
from tests.support.browser import chromium, cut_off, first_screen, fits_its_width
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


@pytest.fixture(scope="module")
def tiny():
    return das.audit(das.InProcess(), speeches.dataset(speeches.rows()[:48:4]))


@pytest.fixture(scope="module")
def pages(found, tiny):
    few = replace(found, verdict=replace(found.verdict, level="unmeasured"), defence=None)
    return {
        "defended": das.render_report(found),
        "tiny": das.render_report(tiny),
        "few": das.render_report(few),
        "refused": das.render_protection(protections.made(named=0.44, compared=True)),
        "passes": das.render_protection(protections.made()),
        "in reach": das.render_protection(protections.made(outside=0.7)),
        "unmeasured": das.render_protection(protections.made(lack="Too few texts.")),
    }


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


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
def test_nothing_is_cut_off_on_any_screen_and_the_first_has_no_jargon(browser, pages):
    page = browser.new_page()
    for name, html in pages.items():
        page.set_content(html)
        for width in (320, 390, 768, 1000, 1440):
            page.set_viewport_size({"width": width, "height": 1000})
            assert fits_its_width(page), (name, width)
            assert not cut_off(page), (name, width)
            assert not re.search("(?i)rank@|MRR|retrieval", first_screen(page)), (name, width)


@pytest.mark.slow
def test_the_check_for_what_is_cut_off_sees_a_table_and_a_legend(browser):
    page = browser.new_page(viewport={"width": 390, "height": 700})
    page.set_content(
        '<div style="overflow: auto"><table width=900><tr><td align=right>Chance</table></div>'
        '<svg width="50" height="20"><text y="15">A legend that is too long</text></svg>'
    )
    assert cut_off(page) == ["Chance", "A legend that is too long"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["defended", "refused"])
def test_it_prints_on_a4_with_every_column(browser, pages, name):
    page = browser.new_page(viewport={"width": PRINTED_WIDTH, "height": 1000})
    page.set_content(pages[name])
    page.emulate_media(media="print")
    assert page.locator("thead:visible").count() == page.locator("thead").count() > 2
    assert not cut_off(page)
    assert b"/MediaBox [0 0 594.9" in page.pdf(prefer_css_page_size=True)


@pytest.mark.slow
def test_the_colour_follows_the_worst_finding(browser, pages):
    page = browser.new_page(viewport={"width": 390, "height": 844})
    colours = {}
    for name, html in pages.items():
        page.set_content(html)
        assert page.inner_text(".opening") in first_screen(page)
        colours[name] = page.locator(".level").evaluate("e => getComputedStyle(e).backgroundColor")
    assert colours["refused"] == colours["defended"]
    assert colours["unmeasured"] == colours["tiny"]
    assert len({colours[name] for name in ("refused", "in reach", "passes", "unmeasured")}) == 4


@pytest.mark.slow
def test_with_a_defence_each_figure_says_whether_it_is_from_before_or_after(browser, pages):
    page = browser.new_page()
    page.set_content(pages["defended"])
    parts = page.locator(".figures, figure, li:has-text('%')").all_text_contents()
    assert len(parts) > 20
    unmarked = [part for part in parts if not re.search("(?i)(before|after)\\W", part)]
    assert [part[:25] for part in unmarked] == ["The rewriting was applied"]


@pytest.mark.slow
def test_too_few_texts_get_no_chart_and_no_figure(pages):
    for name in ("tiny", "few", "unmeasured"):
        assert "too few to tell" in pages[name].lower()
        assert "<svg" not in pages[name]
    assert not re.search(r"\d%", pages["tiny"].partition("<main")[2])
    assert ": passed" not in pages["unmeasured"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "sample"),
    [
        ({}, ""),
        ({"queries": 30, "adversaries": ["text"]}, "Measured on a sample: 30 of 80 texts."),
        ({"queries": 80}, r"Measured on a sample: at least \d+ of 80 texts."),
        ({"authors": 6, "per_author": 4}, "Measured on a sample: 24 of 80 texts."),
    ],
)
def test_a_sample_is_named_before_the_first_figures(options, sample):
    audit = das.audit(das.InProcess(), speeches.dataset(), AuditOptions(**options))
    assert re.fullmatch(sample, summaries.audit_summary(audit).sample)
    assert re.search(sample, audit_html(audit).partition("<table")[0])


@pytest.mark.slow
def test_a_protections_sample_is_on_a_phones_first_screen_and_in_the_record(browser):
    found = replace(protections.made(), sample=Sample(authors=800, of_authors=1500, texts=8000))
    page = browser.new_page(viewport={"width": 390, "height": 844})
    page.set_content(das.render_protection(found))
    assert "Measured on a sample: 800 of 1,500 authors." in first_screen(page)
    assert "measured on 800 of 1,500" in " ".join(das.make_record(found)["not_tested"])


def test_a_first_row_that_was_taken_for_the_header_is_not_shown(tiny):
    names = {"text_field": speeches.rows()[0]["text"], "id_field": "r17", "author_field": "u5"}
    read = summaries.audit_summary(replace(tiny, read=replace(tiny.read, **names))).read
    assert read == "Read 12 texts by 6 authors."


@pytest.mark.slow
def test_in_a_notebook_it_shows_the_verdict_and_a_chart_and_restyles_nothing_else(browser, found):
    around = (
        '<div id="host"><h3>A</h3><p class="note warning">b</p><table><tr><th>c<td>d</table>'
        '<svg><path d="M0 0L9 9"/></svg></div>'
    )
    styles = """all => all.map(one => {
        const style = getComputedStyle(one);
        return [...style].filter(name => !name.includes("origin")).map(name => style[name]).join()
    })"""
    page = browser.new_page()
    page.set_content(f"<!doctype html>{around}")
    before = page.locator("#host *").evaluate_all(styles)
    protection = replace(protections.made(), warnings=["<script>x</script>"])
    page.set_content(f"<!doctype html>{around}{found._repr_html_()}{protection_html(protection)}")
    assert page.locator("#host *").evaluate_all(styles) == before
    openings = page.locator(".das-result .opening").all_inner_texts()
    assert openings[0] == found.verdict.sentence
    assert protection.verdict.sentence.startswith(openings[1])
    assert page.locator(".das-result svg").count() == 2
    assert "<script>x</script>" in page.inner_text("body")
    assert len(repr(found)) < 400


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
