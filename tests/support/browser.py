from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.support.programs import program

# Chromium would otherwise call its maker's servers at every start.
_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@contextmanager
def chromium():
    path = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_OFFLINE)


def cut_off(page):
    """List the cells and the charts' labels that reach past the window, or past what clips them."""
    return page.locator("th, td, svg text, .level, code").evaluate_all(
        """all => all.filter(one => {
            const box = one.getBoundingClientRect();
            const frame = one.closest("svg")?.getBoundingClientRect() ?? box;
            const right = Math.min(frame.right, window.innerWidth);
            return box.right > right + 1 || box.left < Math.max(frame.left, 0) - 1
                || box.top < frame.top - 1 || box.bottom > frame.bottom + 1
                || one.matches("th, td") && one.scrollWidth > one.clientWidth + 1;
        }).map(one => one.textContent)"""
    )


def first_screen(page):
    """Give the text of all that begins within the window."""
    return page.locator("p, li, h1, h2, h3, th, td, dt, dd, pre, svg text").evaluate_all(
        """all => all.filter(one => {
            const box = one.getBoundingClientRect();
            return box.height && box.top < window.innerHeight;
        }).map(one => one.textContent).join(" ")"""
    )


def fits_its_width(page):
    return page.evaluate("document.documentElement.scrollWidth <= window.innerWidth")
