"""After a restart, an expiry, an outage or a slip, the page says what happened and what comes next."""

import pytest

from benchmarks.endpoint import completion
from das.errors import Unavailable
from das_study import outcomes
from tests.support.volunteers import COUNTS, Volunteer

pytestmark = pytest.mark.slow

DROPPED = "Your last answer was dropped"


def counts_in(tab):
    return {name: int(tab.value(name)) for name in COUNTS}


def test_a_real_server_that_is_restarted_and_revokes_a_code_leads_its_volunteer_on(site, remote):
    first, second = site.documents[:2]
    code = site.invite("--unbound", "--quota", 3)
    ann = Volunteer(site.serve_study())
    ann.enter(code)
    ann.answer(first)
    picking = ann.open()
    site.study.kill()
    site.serve_study(listen=site.study.address)

    notice = picking.submit("/pick", field0="1")
    for said in ("what you sent was not taken", "was restarted", DROPPED, "agree to the notice"):
        assert said in notice.text
    entry = notice.submit("/consent", agree="yes")
    assert "To go on, enter the same code again" in entry.text
    assert DROPPED not in entry.submit("/enter", code=code).text
    assert ann.answer(first).heading == "Thank you"

    remote.default = lambda _: completion("No.")
    again = ann.results(second).submit("/again")
    assert again.value("field1") == second.metadata["title"]

    site("study", "revoke", code)
    assert "has been revoked" in ann.open().text
    question = Volunteer(str(ann.http.base_url)).enter(code).exit()
    assert "deletes 1 answer" in question.text
    assert question.submit("/withdraw").heading == "You have withdrawn"
    assert "No answer of yours is waiting" in ann.open("/withdraw").text


def test_only_a_volunteer_whose_answer_was_dropped_is_told_so(local):
    code = local.invite()
    counted, *others = local.entered(code), local.entered(), local.entered()
    for volunteer in (counted, *others):
        volunteer.answer(local.documents[0])
    dropped, idle, withdrawn = (local.entered() for _ in range(3))
    dropped.answer(local.documents[0])
    withdrawn.answer(local.documents[0]).withdraw()
    withdrawn.enter(local.invite())

    for _ in range(2):
        local.start()
        pages = [one.open().text for one in (dropped, counted, idle, withdrawn)]
        assert [DROPPED in page for page in pages] == [True, False, False, False]
        assert all("the study was restarted" in page for page in pages)
    assert "it stays there" in counted.open().withdraw(code=code).text
    assert local.ledger.totals().searches == 3


def test_counts_that_are_sent_too_late_are_not_taken_and_the_earlier_answer_stays(local):
    code = local.invite(quota=3)
    ann = local.entered(code)
    ann.answer(local.documents[0])
    results = ann.results(local.documents[1])
    local.expire()
    late = results.submit("/answer", **COUNTS)
    for said in ("was not taken", "time ran out", "1 answer of yours still waits", "same code"):
        assert said in late.text
    assert (local.study.batch.waiting, local.client.jobs()) == (1, [])
    late.submit("/enter", code=code)
    assert ann.answer(local.documents[1]).heading == "Thank you"
    assert local.study.batch.waiting == 2


def test_each_slip_is_told_at_its_field_and_nothing_typed_is_lost(local):
    ann = Volunteer(local.url)
    notice = ann.open().submit("/consent")
    assert "tick the box" in notice.error_of("agree")
    entry = notice.submit("/consent", agree="yes").submit("/enter", code="ABCD")
    assert ("typing slip" in entry.error_of("code"), entry.value("code")) == (True, "ABCD")
    picking = entry.submit("/enter", code=local.invite())
    picking = picking.submit("/pick", field0="2000", field1="Untitled", words="no such words")
    assert "None of the texts" in picking.error_of("words")
    assert [ann.open().value(name) for name in ("field1", "words")] == ["Untitled", "no such words"]
    confirming = ann.pick(local.documents[0]).submit("/search")
    assert "you wrote it" in confirming.error_of("own")
    assert confirming.submit("/again").value("field1") == local.documents[0].metadata["title"]

    results = ann.results(local.documents[0])
    for name, value in [("texts", 0), ("texts", 1), ("texts", 999), ("to10", 6), ("to20", -1)]:
        refused = results.submit("/answer", **COUNTS | {name: value})
        assert refused.error_of(name)
        assert counts_in(refused) == counts_in(ann.open()) == COUNTS | {name: value}
    assert "whole number" in results.submit("/answer", **COUNTS | {"to15": "x"}).error_of("to15")
    results.submit("/answer", **COUNTS)
    assert ann.open().value("field0") == ""
    assert ann.results(local.documents[1]).value("texts") == ""


@pytest.mark.parametrize("fault", [Unavailable("Away."), OSError("A private path.")])
def test_trying_again_after_a_fault_finds_the_counts_as_they_were_sent(local, monkeypatch, fault):
    def fail(*_, **__):
        raise fault

    ann = local.entered()
    results = ann.results(local.documents[0])
    with monkeypatch.context() as outage:
        if isinstance(fault, Unavailable):
            outage.setattr(local.client, "job", fail)
        outage.setattr(local.client, "corpus", fail)
        refused = results.submit("/answer", **COUNTS)
    assert (refused.status >= 500, str(fault) in refused.text) == (True, False)
    assert (counts_in(ann.open()), local.study.batch.waiting) == (COUNTS, 0)


def test_an_outcome_is_shown_once_to_its_own_browser_and_old_ones_make_room(local, monkeypatch):
    monkeypatch.setattr(outcomes, "_MAX_WAITING", 2)
    ann, bo = local.entered(), local.entered()
    refusals = [ann.http.post("/again", follow_redirects=False) for _ in range(3)]
    oldest, _, newest = (refusal.headers["location"] for refusal in refusals)
    tabs = [ann.open(oldest), bo.open(newest), ann.open(newest), ann.open(newest)]
    assert [tab.status for tab in tabs] == [200, 200, 403, 200]
