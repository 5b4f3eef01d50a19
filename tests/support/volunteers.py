"""Volunteers who use the study over HTTP."""

import httpx
from bs4 import BeautifulSoup

from tests.support.commands import eventually

COUNTS = {"texts": 3, "to5": 1, "to10": 0, "to15": 0, "to20": 0}


class Tab:
    """A page as it was drawn. Its forms keep their hidden fields, whatever happens later."""

    def __init__(self, http, response):
        self._http = http
        # Back or Reload would send a post again, if it were answered with a page.
        assert response.request.method == "GET"
        self.status = response.status_code
        self.html = BeautifulSoup(response.text, "html.parser")
        self.heading = self.html.h1.get_text()
        self.text = " ".join(self.html.body.get_text(" ").split())

    def offers(self, path):
        return self.html.find("form", action=path, method="post") is not None

    def submit(self, path, **fields):
        inputs = self.html.find("form", action=path, method="post").find_all("input", type="hidden")
        hidden = {one["name"]: one["value"] for one in inputs}
        return Tab(self._http, self._http.post(path, data=hidden | fields))

    def exit(self):
        """Press the button at the foot of the page, which leads to the question."""
        return Tab(self._http, self._http.get(self.html.footer.form["action"]))

    def withdraw(self, **fields):
        return self.exit().submit("/withdraw", **fields)

    def leave(self):
        return self.exit().submit("/leave")

    def value(self, name):
        return self.html.find(id=name)["value"]

    def error_of(self, name):
        """The message that stands right before the field, and that the field names as its own."""
        field = self.html.find(id=name)
        (error,) = self.html.find_all(role="alert")
        assert field["aria-describedby"] == error["id"]
        assert error.find_next("input") is field
        return error.get_text()


class Volunteer:
    """One browser's cookies."""

    def __init__(self, url, tls=False):
        # For plain HTTP, loading the public authorities would only take time.
        self.http = httpx.Client(
            base_url=url, follow_redirects=True, trust_env=False, timeout=60, verify=tls
        )

    def open(self, path="/"):
        return Tab(self.http, self.http.get(path))

    def enter(self, code):
        tab = self.open()
        if tab.offers("/consent"):
            tab = tab.submit("/consent", agree="yes")
        return tab.submit("/enter", code=code)

    def pick(self, document):
        details = document.metadata
        return self.open().submit("/pick", field0=details["year"], field1=details["title"])

    def start(self, document):
        """Search to the end, without looking at the page that follows."""
        inputs = self.pick(document).html.find("form", action="/search").find_all("input")
        fields = {one["name"]: one["value"] for one in inputs}
        assert self.http.post("/search", data=fields, follow_redirects=False).status_code == 303
        eventually(lambda: self.http.get("/status").json()["ended"])

    def results(self, document):
        self.start(document)
        return self.open()

    def answer(self, document):
        return self.results(document).submit("/answer", **COUNTS)
