"""What depends on a real browser: its cookies, its tabs, its clicks and its layout."""

import threading

import pytest
from playwright.sync_api import expect

from das_study.rendering import totals_page
from das_study.totals import Answer, Totals, to_sums
from tests.support.browser import chromium, fits_its_width
from tests.support.volunteers import COUNTS

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def window(browser):
    with browser.new_context(viewport={"width": 320, "height": 640}, has_touch=True) as context:
        context.set_default_timeout(60_000)
        yield context


def press(page, button):
    page.get_by_role("button", name=button).click()


def see(page, heading):
    expect(page.locator("h1")).to_have_text(heading, timeout=60_000)
    assert fits_its_width(page)


def enter(window, local, code):
    page = window.new_page()
    page.goto(local.url)
    page.get_by_role("checkbox").check()
    press(page, "Continue")
    page.get_by_label("Invitation code").fill(code)
    press(page, "Continue")
    see(page, "Pick a text that you wrote")
    return page


def pick(page, title):
    page.get_by_label("Year").fill("2000")
    page.get_by_label("Title").fill(title)
    press(page, "Find my text")
    see(page, "Is this text yours?")
    page.get_by_role("checkbox").check()


def filled_in(window, local, counts=COUNTS):
    page = enter(window, local, local.invite())
    pick(page, "C#")
    press(page, "Start the search")
    see(page, "Which of these did you write?")
    for name, value in counts.items():
        page.locator(f"#{name}").fill(str(value))
    return page


def tap_at(page, button):
    """Touch the screen where the button is, without waiting until it takes a tap."""
    target = page.get_by_role("button", name=button)
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def test_the_first_tabs_button_does_not_search_for_the_second_tabs_text(window, local):
    first = enter(window, local, local.invite())
    second = window.new_page()
    second.goto(local.url)
    pick(first, "")
    pick(second, '"Don\'t" - a cafe')
    press(first, "Start the search")
    expect(first.get_by_role("alert")).to_contain_text("out of date")
    expect(first.get_by_role("checkbox")).not_to_be_checked()
    assert local.client.jobs() == []


def test_a_double_click_gets_thanks_and_a_withdrawal_takes_the_answer_back(
    window, local, monkeypatch
):
    page = filled_in(window, local)

    # As on a slow line, the second click comes after the answer is taken and before its reply.
    arrived = []
    answer = local.study.answer
    second_arrival = threading.Event()

    def slowly(*arguments):
        arrived.append(arguments)
        answer(*arguments)
        second_arrival.set() if len(arrived) > 1 else second_arrival.wait(30)

    monkeypatch.setattr(local.study, "answer", slowly)
    send = page.get_by_role("button", name="Send")
    send.evaluate("button => { button.click(); setTimeout(() => button.click(), 1500) }")
    see(page, "Thank you")
    assert (len(arrived), local.study.batch.waiting) == (2, 1)
    press(page, "Withdraw")
    press(page, "Yes, withdraw")
    see(page, "You have withdrawn")
    assert local.study.batch.waiting == 0


def test_the_second_tap_of_a_double_tap_deletes_nothing_wherever_it_lands(window, local):
    page = filled_in(window, local)
    # With the pages' clocks stopped, each tap comes at the instant when its page appears.
    clock = window.new_cdp_session(page)
    clock.send("Animation.setPlaybackRate", {"playbackRate": 0})
    posts = []
    page.on("request", lambda sent: sent.method == "POST" and posts.append(sent.url))
    tap_at(page, "Send")
    see(page, "Thank you")
    tap_at(page, "Withdraw")

    # A tap that comes later gets no further than the question.
    page.evaluate("document.getAnimations().forEach(one => one.finish())")
    see(page, "Thank you")
    tap_at(page, "Withdraw")
    see(page, "Do you want to withdraw?")
    tap_at(page, "Yes, withdraw")
    tap_at(page, "Leave")
    page.get_by_role("link", name="No, go back").tap()
    see(page, "Pick a text that you wrote")
    assert (posts, local.study.batch.waiting) == ([f"{local.url}/answer"], 1)


def test_back_forward_and_reload_never_send_a_form_again(window, local):
    page = filled_in(window, local, COUNTS | {"to5": 5})
    press(page, "Send")
    expect(page.get_by_role("alert")).to_be_visible()
    page.locator("#to5").fill("1")
    press(page, "Send")
    see(page, "Thank you")

    methods = set()
    page.on("request", lambda sent: methods.add(sent.method))
    for move in (page.reload, page.go_back, page.reload, page.go_back, page.go_back):
        assert move().status == 200
        expect(page.get_by_role("alert")).to_have_count(0)
    see(page, "Pick a text that you wrote")
    for _ in range(3):
        page.go_forward()
    see(page, "Thank you")
    assert (methods, local.study.batch.waiting) == ({"GET"}, 1)


def test_impossible_counts_come_back_with_their_error_and_its_field_on_the_screen(window, local):
    counts = COUNTS | {"to15": 4}
    page = filled_in(window, local, counts)
    press(page, "Send")
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    for part in ("label[for=texts]", "#texts"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    expect(page.locator("#texts")).to_be_focused()
    assert fits_its_width(page)
    page.reload()
    assert {name: int(page.locator(f"#{name}").input_value()) for name in counts} == counts


@pytest.mark.parametrize(
    "link",
    [
        '<a href="{url}">Open</a>',
        '<form method="post" action="{url}/withdraw"><button>Open</button></form>',
    ],
    ids=["link", "form"],
)
def test_arriving_from_another_site_keeps_the_visit(window, local, link):
    page = enter(window, local, local.invite())
    pick(page, "C++")
    mail = window.new_page()
    # To a browser, localhost is another site than 127.0.0.1.
    elsewhere = f"{local.url.replace('127.0.0.1', 'localhost')}/mail"
    body = link.format(url=local.url)
    mail.route(elsewhere, lambda route: route.fulfill(content_type="text/html", body=body))
    mail.goto(elsewhere)
    mail.get_by_text("Open").click()
    see(mail, "Nothing was done" if "form" in link else "Is this text yours?")
    press(page, "Start the search")
    see(page, "Which of these did you write?")


def test_the_totals_fit_a_phone_and_count_in_the_singular(window):
    sums = to_sums(Answer(2, [1, 0, 0, 0]), documents=21, shown=20)
    page = window.new_page()
    page.set_content(totals_page(Totals.of({**sums, "only_text": 1})))
    assert fits_its_width(page)
    expect(page.locator("body")).to_contain_text("of 1 search,")
    expect(page.locator("body")).to_contain_text("to find: 1 answer.")
    expect(page.get_by_role("row").nth(1).locator("th, td")).to_have_text(
        ["Rank@5", "100.0%", "25.0%"]
    )
