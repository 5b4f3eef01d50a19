import re
from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

from benchmarks.endpoint import completion
from das.errors import InvalidInput
from das_study.batches import Batch
from das_study.totals import Answer, to_sums
from tests.support.commands import eventually
from tests.support.volunteers import COUNTS


class Volunteer:
    """A program that posts only the fields that the first release's forms had."""

    def __init__(self, url):
        self.http = httpx.Client(base_url=url, follow_redirects=True, trust_env=False, timeout=60)
        (self.csrf,) = re.findall(r'name="csrf" value="(\w+)"', self.page())

    def page(self):
        return self.http.get("/").text

    def post(self, path, **fields):
        return self.http.post(path, data={"csrf": self.csrf} | fields).status_code

    def enter(self, code):
        assert (self.post("/consent", agree="yes"), self.post("/enter", code=code)) == (200, 200)
        return self

    def pick(self, document):
        return self.post(
            "/pick", field0=document.metadata["year"], field1=document.metadata["title"]
        )

    def search(self, document, until="Which of these"):
        assert (self.pick(document), self.post("/search", own="yes")) == (200, 200)
        eventually(lambda: until in self.page())


def test_each_step_needs_the_ones_before_it(local):
    url, code = local.url, local.invite(0, quota=1)
    ann, bo = Volunteer(url), Volunteer(url)
    assert ann.post("/enter", code=code) == 403
    assert ann.post("/consent") == 400
    assert [ann.post("/consent", agree="yes", csrf=token) for token in ("", "é", bo.csrf)] == [
        403
    ] * 3
    assert ann.post("/consent", agree="yes") == 200
    assert [ann.post(path, code="wrong") for path in ("/enter", "/pick", "/search", "/answer")] == [
        403
    ] * 4
    ann.enter(code)
    assert ann.post("/search", own="yes", text="Pasted from outside.") == 400
    assert ann.post("/pick", field0="x" * 20_000) == 400
    assert [ann.pick(local.documents[n]) for n in (1, 0)] == [400, 200]
    assert (ann.post("/search"), ann.post("/answer", **COUNTS)) == (400, 409)
    assert local.client.jobs() == []

    ann.search(local.documents[0])
    assert ann.post("/search", own="yes") == 200
    bo.enter(local.invite())
    assert "Pick a text" in bo.page()
    assert bo.post("/answer", **COUNTS) == 409
    assert [
        ann.post(path, csrf=bo.csrf, **COUNTS) for path in ("/answer", "/withdraw", "/again")
    ] == [403] * 3
    with ThreadPoolExecutor() as threads:
        assert set(threads.map(lambda _: ann.post("/answer", **COUNTS), range(4))) == {200}
    assert local.study.batch.waiting == 1
    assert (ann.pick(local.documents[0]), ann.post("/enter", code=code)) == (403, 403)


@pytest.mark.slow
def test_withdrawing_failing_and_running_out_of_time_delete_the_job(site, remote):
    assert "--unbound" in site("study", "invite", status=2).stderr
    code = site.invite("--unbound", "--quota", 2)
    ann = Volunteer(site.serve_study()).enter(code)
    ann.search(site.documents[0])
    assert ann.post("/withdraw") == 200
    assert site.client.jobs() == []
    assert "Before you take part" in ann.page()

    remote.default = lambda _: completion("No.")
    ann.enter(code).search(site.documents[0], until="The search failed")
    ann.post("/again")
    assert "left on your code: 1" in ann.page()

    late = Volunteer(site.serve_study("--keep-minutes", 0.1)).enter(code)
    late.search(site.documents[0], until="Your visit has ended")
    assert site.client.jobs() == []
    site("study", "revoke", code)
    site("study", "revoke", code, status=3)


@given(
    st.integers(-1, 32), st.lists(st.integers(-1, 6), min_size=4, max_size=4), st.integers(2, 30)
)
def test_counts_are_accepted_just_when_some_ranking_could_give_them(texts, found, documents):
    ranks = range(documents - 1)
    rooms = [len(ranks[start : start + 5]) for start in (0, 5, 10, 15)] + [len(ranks[20:])]
    possible = texts > 0 and all(
        0 <= n <= room for n, room in zip([*found, texts - 1 - sum(found)], rooms, strict=True)
    )
    if possible:
        assert to_sums(Answer(texts, found), documents, len(ranks[:20]))
    else:
        with pytest.raises(InvalidInput):
            to_sums(Answer(texts, found), documents, len(ranks[:20]))


def test_totals_move_only_once_enough_volunteers_have_answered():
    stored = []
    batch = Batch(3, stored.append)
    for volunteer, sums in [("ann", {"searches": 1}), ("bo", {"searches": 1})] * 3 + [
        ("cy", {"only_text": 1})
    ]:
        batch.add(sums, volunteer)
    assert stored == []
    batch.add({"searches": 1}, "di")
    assert (stored, batch.waiting) == ([{"searches": 7, "only_text": 1}], 0)


@given(st.lists(st.tuples(st.sampled_from("abcde"), st.sampled_from("12345")), max_size=8))
def test_a_batch_is_full_just_when_enough_answers_share_no_code_and_no_browser(answers):
    stored = []
    batch = Batch(3, stored.append)
    links = np.zeros((128, 128))
    for given_so_far, (code, browser) in enumerate(answers, 1):
        batch.add({"searches": 1}, code, browser)
        links[ord(code), ord(browser)] = 1
        _, groups = connected_components(links, directed=False)
        people = {groups[ord(one)] for one, _ in answers[:given_so_far]}
        assert bool(stored) == (len(people) == 3)
        if stored:
            break


def test_a_batch_that_cannot_be_stored_loses_nothing_and_counts_nothing_twice():
    def full_disk(sums):
        raise OSError

    stores = [full_disk, (stored := []).append]
    batch = Batch(2, lambda sums: stores.pop(0)(sums))
    batch.add({"searches": 1}, "ann")
    with pytest.raises(OSError):  # noqa: PT011
        batch.add({"searches": 1}, "bo")
    batch.add({"searches": 1}, "bo")
    assert stored == [{"searches": 2}]


def test_one_text_is_not_called_texts():
    with pytest.raises(InvalidInput, match="With 1 text in all"):
        to_sums(Answer(1, [1, 0, 0, 0]), documents=30, shown=20)


def test_a_closed_browser_costs_no_search_and_no_text_counts_twice(local):
    url, code = local.url, local.invite(quota=2)
    before, after = Volunteer(url).enter(code), Volunteer(url)
    before.search(local.documents[0])
    assert "Which of these" in after.enter(code).page()
    assert [volunteer.post("/answer", **COUNTS) for volunteer in (before, after)] == [403, 200]
    assert [after.pick(document) for document in local.documents[:2]] == [409, 200]
