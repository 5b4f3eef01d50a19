"""Draws the page for wherever a volunteer stands."""

from collections.abc import Mapping
from typing import Any

from fastapi import Request
from fastapi.responses import HTMLResponse

from das import NO_JUDGE, DasError, Job, JobState, JudgeInfo
from das.errors import NotFound, SetupError
from das_study.guards import BROWSER, VISIT, Guards, set_cookie
from das_study.rendering import TEMPLATES
from das_study.study import Study, Visit
from das_study.totals import BAND, CUTOFFS


class Pages:
    def __init__(self, study: Study, guards: Guards) -> None:
        self._study, self._guards = study, guards

    def visit(self, request: Request) -> Visit | None:
        return self._study.visit(request.cookies.get(VISIT, ""))

    def current(self, request: Request, error: str = "", status: int = 200) -> HTMLResponse:
        """With an `error`, the form keeps what was typed."""
        try:
            name, values = self._step(request)
        except DasError as failure:
            # A service's own words are for the operator.
            gone = isinstance(failure, NotFound)
            name, values, error, status = "trouble", {"gone": gone}, "", 410 if gone else 503
        return self.render(request, name, status, error=error, **values)

    def render(self, request: Request, name: str, status: int = 200, **values: Any) -> HTMLResponse:
        common = {
            "settings": self._study.settings,
            "csrf": self._guards.token(request, "csrf"),
            "typed": getattr(request.state, "typed", {}),
            "entered": self.visit(request) is not None,
            "error": "",
        }
        response = HTMLResponse(
            TEMPLATES.get_template(f"{name}.html").render(common | values), status
        )
        set_cookie(request, response, BROWSER, self._guards.browser(request))
        return response

    def judge(self) -> JudgeInfo | None:
        name = self._study.settings.search.judge
        judges = [] if name == NO_JUDGE else self._study.client.info().judges
        chosen = next((judge for judge in judges if name in ("", judge.name)), None)
        if chosen is None and name not in ("", NO_JUDGE):
            raise SetupError(f"The orchestrator has no judge named {name!r}.")
        return chosen

    def _step(self, request: Request) -> tuple[str, Mapping[str, Any]]:
        study, visit = self._study, self.visit(request)
        if not self._guards.has_consented(request):
            return "consent", {"judge": self.judge()}
        if visit is None:
            return "code", {"expired": bool(request.cookies.get(VISIT))}
        if not visit.document:
            return "pick", {"searches_left": study.searches_left(visit)}
        if not visit.job:
            return "confirm", {"document": study.documents([visit.document])[0]}
        job = study.job(visit)
        if job.state != JobState.SUCCEEDED:
            return ("failed", {}) if job.state.ended else ("waiting", {"news": describe(job)})
        return "results", {
            "matches": study.documents(study.matches(visit)),
            "cutoffs": CUTOFFS,
            "band": BAND,
        }


def describe(job: Job) -> str:
    news = job.progress
    if job.state == JobState.QUEUED:
        return "Waiting for its turn."
    return (
        f"Comparing texts: {news.done:,} of {news.total:,} done."
        if news.stage == "judging"
        else "Searching."
    )
