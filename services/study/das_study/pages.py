"""Draws the page for wherever a volunteer stands."""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi import Request
from fastapi.responses import HTMLResponse

from das import NO_JUDGE, DasError, Job, JobState, JudgeInfo
from das.errors import NotFound, SetupError
from das.judges import needs_judge, pick_judge
from das_study.guards import BROWSER, VISIT, Guards, set_cookie
from das_study.refusals import Refusal, SeveralTexts, whom_to_ask
from das_study.rendering import TEMPLATES
from das_study.study import Study
from das_study.totals import BAND, CUTOFFS
from das_study.visits import Ending, Pick, Visit

_Step = tuple[str, dict[str, object]]


class Pages:
    """Renders the study's HTML pages, and picks the one for a volunteer's current step."""

    def __init__(self, study: Study, guards: Guards) -> None:
        self._study = study
        self._guards = guards

    def visit(self, request: Request) -> Visit | Ending | None:
        """The browser's visit, or why it is over, or None if it has had none."""
        # The answer to a code is drawn before the browser has that code's cookie.
        key = getattr(request.state, "entered", "") or request.cookies.get(VISIT, "")
        return self._study.visit(key, self._guards.browser(request)) if key else None

    def current(self, request: Request, refusal: Refusal | None = None) -> HTMLResponse:
        """With a `refusal`, the page shows it, and its form keeps what was typed."""
        try:
            name, values = self._step(request, refusal)
        except DasError as failure:
            # A service's own words are for the operator.
            gone = isinstance(failure, (NotFound, Refusal))
            status = HTTPStatus.GONE if gone else HTTPStatus.SERVICE_UNAVAILABLE
            return self.render(request, "trouble", {"gone": gone}, status)
        if refusal:
            return self.render(request, name, values | {"error": str(refusal)}, refusal.http_status)
        return self.render(request, name, values)

    def render(
        self, request: Request, name: str, values: Mapping[str, object], status: int = HTTPStatus.OK
    ) -> HTMLResponse:
        study = self._study
        standing = self.visit(request)
        visit = standing if isinstance(standing, Visit) else None
        common = {
            "settings": study.settings,
            "operator": whom_to_ask(study.settings.contact),
            "csrf": self._guards.token(request, "csrf"),
            "typed": _typed(request, visit),
            "visit": visit,
            "ending": None if visit else standing,
            "waiting": study.batch.waiting_from(visit.volunteer.key) if visit else 0,
            "error": "",
        }
        page = TEMPLATES.get_template(f"{name}.html").render({**common, **values})
        response = HTMLResponse(page, status)
        # A post from another site carries no cookie, and a new one would displace the real one.
        if request.method == "GET":
            set_cookie(request, response, BROWSER, self._guards.browser(request))
        return response

    def judge(self) -> JudgeInfo | None:
        search = self._study.settings.search
        judges = [] if search.judge == NO_JUDGE else self._study.client.info().judges
        try:
            return pick_judge(search.judge, judges, needed=needs_judge(search))
        except NotFound:
            raise SetupError(f"The orchestrator has no judge named {search.judge!r}.") from None

    def _step(self, request: Request, refusal: Refusal | None) -> _Step:
        study = self._study
        visit = self.visit(request)
        if not self._guards.has_consented(request):
            return "consent", {"judge": self.judge()}
        if not isinstance(visit, Visit):
            return "code", {}
        # Another tab must not delete the search while this one is reading it.
        with visit.volunteer.lock:
            asks_for_words = isinstance(refusal, SeveralTexts)
            if visit.pick and not asks_for_words:
                name, values = self._step_of_pick(visit, visit.pick)
                return name, values | {"pick": visit.pick}
            if limit := study.limit(visit):
                return "finished", {"limit": limit}
            left = study.searches_left(visit)
            return "pick", {"searches_left": left, "asks_for_words": asks_for_words}

    def _step_of_pick(self, visit: Visit, pick: Pick) -> _Step:
        study = self._study
        if not pick.job:
            (document,) = study.searches.documents([pick.document])
            return "confirm", {"document": document}
        job = study.client.job(pick.job)
        if not job.state.ended:
            return "waiting", {"news": describe(job)}
        if job.state != JobState.SUCCEEDED:
            return "failed", {}
        return "results", {"matches": study.results(visit, pick), "cutoffs": CUTOFFS, "band": BAND}


def _typed(request: Request, visit: Visit | None) -> dict[str, str]:
    """What was posted, unless it was about another pick than the page is."""
    typed: dict[str, str] = getattr(request.state, "typed", {})
    current = visit.pick.id if visit and visit.pick else ""
    return typed if typed.get("pick", current) == current else {}


def describe(job: Job) -> str:
    if job.state == JobState.QUEUED:
        return "Waiting for its turn."
    if job.state.ended:
        return "Finished."
    if job.progress.stage == "judging":
        return f"Comparing texts: {job.progress.done:,} of {job.progress.total:,} done."
    return "Searching."
