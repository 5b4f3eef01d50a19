"""Draws the page for wherever a volunteer stands."""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi import Request, Response
from fastapi.datastructures import URL
from fastapi.responses import HTMLResponse, RedirectResponse

from das import NO_JUDGE, DasError, Job, JobState, JudgeInfo
from das.errors import NotFound, SetupError
from das.judges import needs_judge, pick_judge
from das_study.guards import BROWSER, WAITING, Guards, held_keys, join_keys, set_cookie
from das_study.outcomes import Left, Outcome, Outcomes, Refused
from das_study.refusals import Refusal, whom_to_ask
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
        self._outcomes = Outcomes()

    def visit(self, request: Request) -> Visit | Ending | None:
        """The browser's visit, or why it is over, or None if it has had none."""
        keys = held_keys(request)
        return self._study.visit(keys[-1], self._guards.browser(request)) if keys else None

    def redirect(self, request: Request, path: str, outcome: Outcome) -> Response:
        """Send the browser to a page that shows the outcome, at the field that it is about."""
        name = self._outcomes.put(self._guards.browser(request), outcome)
        field = outcome.field if isinstance(outcome, Refused) else ""
        address = URL(path).replace(query=f"outcome={name}", fragment=field)
        return RedirectResponse(address, HTTPStatus.SEE_OTHER)

    def current(self, request: Request) -> HTMLResponse:
        """Show the volunteer's current step, with the outcome of the post that led here."""
        outcome = self._outcome(request)
        if isinstance(outcome, Left):
            return self.render(request, "farewell", {"left": outcome, "ending": None})
        try:
            name, values = self._step(request, outcome)
        except DasError as failure:
            # A service's own words are for the operator.
            gone = isinstance(failure, (NotFound, Refusal))
            status = HTTPStatus.GONE if gone else HTTPStatus.SERVICE_UNAVAILABLE
            return self.render(request, "trouble", {"gone": gone}, status)
        return self._render_form(request, name, values, outcome)

    def withdrawal(self, request: Request) -> HTMLResponse:
        """Ask whether to withdraw. That needs no consent, no visit and no orchestrator."""
        return self._render_form(request, "withdraw", {}, self._outcome(request))

    def render(
        self, request: Request, name: str, values: Mapping[str, object], status: int = HTTPStatus.OK
    ) -> HTMLResponse:
        study = self._study
        standing = self.visit(request)
        visit = standing if isinstance(standing, Visit) else None
        # Read before the answers, so that an answer that still waits is not among these.
        searches = study.searches_counted()
        answers = study.answers(held_keys(request))
        common = {
            "settings": study.settings,
            "operator": whom_to_ask(study.settings.contact),
            "csrf": self._guards.token(request, "csrf"),
            "visit": visit,
            "ending": None if visit else standing,
            "answers": answers,
            "keys": join_keys(answers.keys),
            # No batch was stored between the browser's last page and the server's start.
            "dropped": request.cookies.get(WAITING) == str(study.searches_at_start),
            "has_older_answers": study.searches_at_start > 0,
            "is_deleting": study.searches.is_behind,
            "refused": None,
        }
        page = TEMPLATES.get_template(f"{name}.html").render({**common, **values})
        response = HTMLResponse(page, status)
        set_cookie(request, response, BROWSER, self._guards.browser(request))
        if answers.waiting:
            set_cookie(request, response, WAITING, str(searches))
        elif standing != Ending.RESTARTED:
            response.delete_cookie(WAITING)
        return response

    def judge(self) -> JudgeInfo | None:
        search = self._study.settings.search
        judges = [] if search.judge == NO_JUDGE else self._study.client.info().judges
        try:
            return pick_judge(search.judge, judges, needed=needs_judge(search))
        except NotFound:
            raise SetupError(f"The orchestrator has no judge named {search.judge!r}.") from None

    def _outcome(self, request: Request) -> Outcome | None:
        name = request.query_params.get("outcome", "")
        return self._outcomes.take(self._guards.browser(request), name)

    def _render_form(
        self, request: Request, name: str, values: dict[str, object], outcome: Outcome | None
    ) -> HTMLResponse:
        if isinstance(outcome, Refused):
            return self.render(request, name, values | {"refused": outcome}, outcome.status)
        return self.render(request, name, values)

    def _step(self, request: Request, refused: Refused | None) -> _Step:
        study = self._study
        visit = self.visit(request)
        if not self._guards.has_consented(request):
            return "consent", {"judge": self.judge(), "asks_for_consent": True}
        if not isinstance(visit, Visit):
            return "code", {}
        # Another tab must not delete the search while this one is reading it.
        with visit.volunteer.lock:
            asks_for_words = refused is not None and refused.field == "words"
            if visit.pick and not asks_for_words:
                name, values = self._step_of_pick(visit, visit.pick)
                return name, values | {"pick": visit.pick}
            if limit := study.limit(visit):
                return "finished", {"limit": limit}
            left = study.searches_left(visit)
            return "pick", {
                "searches_left": left,
                "asks_for_words": asks_for_words,
                "typed": visit.typed,
            }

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


def describe(job: Job) -> str:
    if job.state == JobState.QUEUED:
        return "Waiting for its turn."
    if job.state.ended:
        return "Finished."
    if job.progress.stage == "judging":
        return f"Comparing texts: {job.progress.done:,} of {job.progress.total:,} done."
    return "Searching."
