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


def fits_its_width(page):
    return page.evaluate("document.documentElement.scrollWidth <= window.innerWidth")
