"""Draws the page for wherever a volunteer stands."""

from fastapi import Request
from fastapi.responses import HTMLResponse

from das import NO_JUDGE, DasError, Job, JobState, JudgeInfo
from das.errors import NotFound, SetupError
from das.judges import needs_judge, pick_judge
from das_study.guards import BROWSER, VISIT, Guards, set_cookie
from das_study.rendering import TEMPLATES
from das_study.study import Study, Visit
from das_study.totals import BAND, CUTOFFS


class Pages:
    """Renders the study's HTML pages, and picks the one for a volunteer's current step."""

    def __init__(self, study: Study, guards: Guards) -> None:
        self._study = study
        self._guards = guards

    def visit(self, request: Request) -> Visit | None:
        return self._study.visit(request.cookies.get(VISIT, ""))

    def current(self, request: Request, error: str = "", status: int = 200) -> HTMLResponse:
        """With an `error`, the form keeps what was typed."""
        try:
            name, values = self._step(request)
        except DasError as failure:
            # A service's own words are for the operator.
            gone = isinstance(failure, NotFound)
            return self.render(request, "trouble", {"gone": gone}, 410 if gone else 503)
        return self.render(request, name, values | {"error": error}, status)

    def render(
        self, request: Request, name: str, values: dict[str, object], status: int = 200
    ) -> HTMLResponse:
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
        search = self._study.settings.search
        judges = [] if search.judge == NO_JUDGE else self._study.client.info().judges
        try:
            return pick_judge(search.judge, judges, needed=needs_judge(search))
        except NotFound:
            raise SetupError(f"The orchestrator has no judge named {search.judge!r}.") from None

    def _step(self, request: Request) -> tuple[str, dict[str, object]]:
        study = self._study
        visit = self.visit(request)
        if not self._guards.has_consented(request):
            return "consent", {"judge": self.judge()}
        if visit is None:
            return "code", {"expired": bool(request.cookies.get(VISIT))}
        if not visit.document:
            return "pick", {"searches_left": study.searches_left(visit)}
        if not visit.job:
            return "confirm", {"document": study.documents([visit.document])[0]}
        job = study.job(visit)
        if not job.state.ended:
            return "waiting", {"news": describe(job)}
        if job.state != JobState.SUCCEEDED:
            return "failed", {}
        return "results", {
            "matches": study.documents(study.matches(visit)),
            "cutoffs": CUTOFFS,
            "band": BAND,
        }


def describe(job: Job) -> str:
    if job.state == JobState.QUEUED:
        return "Waiting for its turn."
    if job.progress.stage == "judging":
        return f"Comparing texts: {job.progress.done:,} of {job.progress.total:,} done."
    return "Searching."
