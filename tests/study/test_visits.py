"""Old tabs, double clicks, and the ways in which a visit ends."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from das.errors import Unavailable
from das_study import study
from tests.support.volunteers import COUNTS, Volunteer

CONTACT = "privacy@example.org"


def test_an_old_tab_cannot_act_on_a_newer_pick_or_search(local):
    first, second = local.documents[:2]
    ann = local.entered()
    picking = ann.open()
    confirming_first = ann.pick(first)
    confirming_second = picking.submit(
        "/pick", field0=second.metadata["year"], field1="b address b 1"
    )
    for path in ("/search", "/again"):
        refused = confirming_first.submit(path, own="yes")
        assert (refused.status, refused.heading) == (409, "Is this text yours?")
        assert "Address</b> 1" in refused.text
    assert local.client.jobs() == []

    confirming_second.submit("/search", own="yes")
    assert confirming_second.submit("/again").status == 409
    assert picking.submit("/pick", field0="1", field1="1").status == 409
    (job,) = local.client.jobs()
    (result,) = local.client.watch(job.id)
    assert result.target == second.id

    results_of_second = ann.open()
    local.client.delete_job(job.id)
    gone = ann.open()
    gone.submit("/again")
    ann.results(first)
    refused = results_of_second.submit("/answer", **COUNTS)
    assert (refused.status, local.study.batch.waiting) == (409, 0)
    assert refused.value("texts") == ""
    assert gone.submit("/again").status == 409
    assert len(local.client.jobs()) == 1


def test_pressing_any_button_twice_is_as_pressing_it_once(local):
    def twice(tab, path, **fields):
        with ThreadPoolExecutor() as threads:
            tabs = list(threads.map(lambda _: tab.submit(path, **fields), range(2)))
        assert [one.status for one in tabs] == [200, 200]
        return tabs

    code = local.invite(0, 1, quota=1)
    details = {"field0": local.documents[0].metadata["year"], "field1": "<b>Address</b> 0"}
    ann = Volunteer(local.url)
    tab, _ = twice(ann.open(), "/consent", agree="yes")
    picking, _ = twice(tab, "/enter", code=code)
    twice(picking.submit("/pick", **details), "/again")
    for confirming in twice(picking, "/pick", **details):
        twice(confirming, "/search", own="yes")
    (job,) = local.client.jobs()
    list(local.client.watch(job.id))

    results = ann.open()
    thanks = twice(results, "/answer", **COUNTS)
    assert [one.heading for one in thanks] == ["Thank you"] * 2
    changed = results.submit("/answer", **COUNTS | {"to5": 2})
    assert (changed.status, local.study.batch.waiting) == (409, 1)
    assert [one.heading for one in twice(thanks[0].exit(), "/withdraw")] == [
        "You have withdrawn"
    ] * 2
    assert (local.study.batch.waiting, local.searches_left(code)) == (0, 0)


@pytest.mark.parametrize(
    ("meanwhile", "said"),
    [
        (lambda local, _: local.start(), "the study was restarted"),
        (lambda local, _: local.expire(), "its time ran out"),
        (lambda local, job: local.client.delete_job(job), "does not count against your code"),
    ],
    ids=["restart", "expiry", "deleted job"],
)
@pytest.mark.slow
def test_a_search_costs_nothing_until_it_shows_its_results(local, meanwhile, said):
    code = local.invite(0, quota=1)
    ann = local.entered(code)
    ann.start(local.documents[0])
    meanwhile(local, local.client.jobs()[0].id)
    tab = ann.open()
    assert said in tab.text
    assert local.searches_left(code) == 1

    tab.submit("/again") if tab.offers("/again") else ann.enter(code)
    assert ann.results(local.documents[0]).heading == "Which of these did you write?"
    assert ann.open().heading == "Which of these did you write?"
    assert local.searches_left(code) == 0


@pytest.mark.slow
def test_searches_that_are_given_up_are_free_but_not_endless(local, monkeypatch):
    monkeypatch.setattr(study, "MAX_ABANDONED", 2)
    code = local.invite(0)
    ann = Volunteer(local.url)
    for _ in range(2):
        picking = ann.enter(code)
        ann.start(local.documents[0])
        picking.withdraw()
    refused = ann.enter(code)
    assert (refused.status, local.searches_left(code)) == (403, 3)
    assert f"ask {CONTACT} for a new code" in refused.text


@pytest.mark.slow
@pytest.mark.parametrize("returns", [True, False])
def test_revoking_a_code_ends_its_visit_and_deletes_its_search(local, returns):
    code = local.invite(0)
    ann = local.entered(code)
    results = ann.results(local.documents[0])
    local.ledger.revoke(code)
    ann.open() if returns else local.study.tidy()
    assert local.client.jobs() == []
    for tab in (results.submit("/answer", **COUNTS), ann.enter(code)):
        assert tab.status == 403
        assert "has been revoked" in tab.text
        assert f"ask {CONTACT}" in tab.text
        assert "typing slip" not in tab.text
    assert local.study.batch.waiting == 0
    assert "typing slip" in ann.enter(code[:-1]).text


@pytest.mark.slow
@pytest.mark.parametrize("quota", [1, 2], ids=["no searches left", "no texts left"])
def test_a_code_that_can_do_no_more_says_what_to_do_next(local, quota):
    code = local.invite(0, quota=quota)
    ann = local.entered(code)
    for tab in (ann.answer(local.documents[0]), ann.open(), Volunteer(local.url).enter(code)):
        assert f"ask {CONTACT} for a new code" in tab.text
        assert "Test another text" not in tab.text
        assert not tab.offers("/pick")
    assert "entered in another browser" in ann.open().text
    assert tab.submit("/enter", code=local.invite(1)).heading == "Pick a text that you wrote"


def test_a_form_from_another_site_or_its_address_opened_as_a_page_leaves_the_visit_whole(local):
    ann = local.entered()
    without_cookies = Volunteer(local.url).http.post("/withdraw")
    assert without_cookies.status_code == 403
    assert "set-cookie" not in without_cookies.headers
    assert ann.open("/pick").heading == "Pick a text that you wrote"


@pytest.mark.slow
def test_a_search_that_could_not_be_deleted_goes_when_the_orchestrator_is_back(local, monkeypatch):
    def away(*_, **__):
        raise Unavailable("The orchestrator at a private address is away.")

    results = local.entered().results(local.documents[0])
    with monkeypatch.context() as outage:
        for method in ("delete_job", "job", "watch"):
            outage.setattr(local.client, method, away)
        refused = results.submit("/answer", **COUNTS)
        assert (refused.status, "private address" in refused.text) == (503, False)
        assert "or will be as soon as the search service answers" in results.withdraw().text
    assert len(local.client.jobs()) == 1
    local.study.tidy()
    assert local.client.jobs() == []
