"""A volunteer can always withdraw, and each page says only what is true of their answers."""

import pytest

from tests.support.volunteers import Volunteer


def test_a_withdrawal_takes_back_what_waits_and_owns_up_to_what_has_been_counted(local):
    ann, bo, cy, di = (local.entered() for _ in range(4))
    first, second = local.documents[:2]
    question = ann.answer(first).exit()
    assert "Withdrawing deletes 1 answer" in question.text
    assert local.study.batch.waiting == 1
    assert question.submit("/withdraw").heading == "You have withdrawn"
    assert bo.answer(first).leave().heading == "You have left the study"
    before_the_batch = cy.answer(first).exit()
    assert local.ledger.totals().searches == 0

    filled_it = di.answer(first)
    assert local.ledger.totals().searches == 3
    assert "have joined the totals" in filled_it.text
    assert "cannot be taken out" in filled_it.exit().text
    cy.answer(second)
    farewell = before_the_batch.submit("/withdraw")
    assert farewell.heading == "You have left the study"
    assert "1 answer of yours had joined the totals" in farewell.text
    assert (local.study.batch.waiting, local.ledger.totals().searches) == (0, 3)
    assert ann.open("/thanks").heading == "Before you take part"


@pytest.mark.slow
@pytest.mark.parametrize("meanwhile", ["expired", "left", "revoked", "moved"])
@pytest.mark.parametrize("way", ["old tab", "same browser", "code entered", "code alone"])
def test_an_answer_can_be_withdrawn_after_its_visit(local, meanwhile, way):
    code = local.invite(0, quota=1)
    ann = local.entered(code)
    question = ann.answer(local.documents[0]).exit()
    {
        "expired": local.expire,
        "left": lambda: question.submit("/leave"),
        "revoked": lambda: local.ledger.revoke(code),
        "moved": lambda: Volunteer(local.url).enter(code),
    }[meanwhile]()

    if way == "same browser":
        question = ann.open().exit()
    elif way == "code entered":
        refused = Volunteer(local.url).enter(code)
        assert (refused.status, refused.value("code")) == (403, code)
        assert refused.error_of("code").startswith("This code")
        assert "1 answer of yours still waits" in refused.text
        question = refused.exit()
    elif way == "code alone":
        question = Volunteer(local.url).open().exit()
    asks_for_code = way == "code alone" or (way, meanwhile) == ("same browser", "left")
    assert bool(question.html.find(id="code")) == asks_for_code

    assert local.study.batch.waiting == 1
    farewell = question.submit("/withdraw", **({"code": code.lower()} if asks_for_code else {}))
    assert (farewell.heading, local.study.batch.waiting) == ("You have withdrawn", 0)


@pytest.mark.slow
def test_a_withdrawal_that_names_nobody_does_not_claim_to_have_worked(local):
    refused = local.entered().answer(local.documents[0]).withdraw(visit="unknown")
    assert (refused.status, "Nothing was withdrawn" in refused.text) == (403, True)
    mistyped = Volunteer(local.url).open().withdraw(code='"><b>AAAA')
    assert "typing slip" in mistyped.error_of("code")
    assert (mistyped.value("code"), mistyped.offers("/withdraw")) == ('"><b>AAAA', True)
    assert local.study.batch.waiting == 1


@pytest.mark.slow
def test_a_withdrawal_covers_every_code_that_the_browser_has_entered(local):
    local.entered().answer(local.documents[5])
    ann = local.entered(local.invite(0, quota=1))
    about_one_code = ann.answer(local.documents[0]).exit()
    ann.enter(local.invite(1, quota=1))
    ann.answer(local.documents[1])
    ann.enter(local.invite(2))
    ann.results(local.documents[2])

    question = about_one_code.submit("/withdraw")
    assert (question.status, local.study.batch.waiting) == (409, 3)
    assert "all 3 codes" in question.text
    assert "deletes 2 answers" in question.text
    assert "your 3 codes" in question.submit("/withdraw").text
    assert (local.study.batch.waiting, local.client.jobs()) == (1, [])


@pytest.mark.slow
def test_the_next_person_at_a_computer_neither_sees_nor_withdraws_the_last_ones_answer(local):
    computer = local.entered()
    computer.answer(local.documents[0]).leave()
    question = computer.enter(local.invite()).exit()
    assert "No answer of yours is waiting" in question.text
    assert "any other code have not been touched" in question.submit("/withdraw").text
    assert local.study.batch.waiting == 1


@pytest.mark.slow
def test_one_browser_does_not_fill_a_batch_however_many_codes_it_has(local):
    ann = Volunteer(local.url)
    for number in range(4):
        ann.enter(local.invite(number, quota=1))
        thanks = ann.answer(local.documents[number])
        if number % 2:
            thanks.leave()
    local.entered().answer(local.documents[4])
    assert (local.study.batch.waiting, local.ledger.totals().searches) == (5, 0)
    local.entered().answer(local.documents[5])
    assert (local.study.batch.waiting, local.ledger.totals().searches) == (0, 6)
