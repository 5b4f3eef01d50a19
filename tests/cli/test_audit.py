import re

from tests.support import speeches
from tests.support.browser import chromium, fits_its_width


def test_the_json_has_the_contracts_keys_and_its_threshold_works_in_a_search(
    das_command, speeches_file
):
    found = das_command.json("audit", speeches_file, "--judge", "none", "--queries", "all")
    assert [found[key] for key in ("documents", "queries", "judged", "judge_calls")] == [
        80,
        80,
        0,
        0,
    ]
    assert found["final"] == found["retrieval"]
    assert (
        list(found["chance"]["rank_at"])
        == list(found["final"]["precision_at"])
        == ["1", "3", "5", "10", "15", "20"]
    )
    das_command("index", speeches_file, "--corpus", "c")
    search = ("search", "--corpus", "c", "--judge", "none", "--id", speeches.rows()[0]["id"])
    done = das_command(*search, "--min-score", found["false_links"]["threshold"] + 100)
    assert "No match." in done.stdout
    assert "only for the corpus" in done.stderr


def test_the_report_stands_alone_and_holds_no_text_id_or_label(das_command, speeches_file):
    path = das_command.folder / "out/report.html"
    (das_command.folder / "Lincoln.csv").write_text(
        f"id,text\n{speeches.rows()[0]['id']},Rewritten.\n"
    )
    options = (
        "--judge",
        "none",
        "--rewritten",
        "Lincoln.csv",
        "--domain",
        "<script>alert(1)</script>",
    )
    das_command("audit", speeches_file, *options, "--exclude-same", "year", "--report", path)
    page_source = path.read_text()
    assert not [
        value
        for row in speeches.rows()
        for value in (row["id"], row["author"], row["text"][:30])
        if value in page_source
    ]
    assert not re.search("Lincoln|<script|" + re.escape(str(speeches_file.parent)), page_source)
    with chromium() as browser:
        page, requests = browser.new_page(viewport={"width": 375, "height": 700}), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        assert requests == [path.as_uri()]
        assert page.inner_text(".opening").startswith("For ")
        assert "no guarantee" in page.inner_text(".caution")
        assert "--exclude-same year" in page.inner_text("pre")
        assert page.locator("svg").count() >= 2
        assert fits_its_width(page)


def test_a_report_never_overwrites_a_corpus(das_command, speeches_file):
    assert (
        "ends in .html"
        in das_command("audit", speeches_file, "--report", speeches_file, status=2).stderr
    )
