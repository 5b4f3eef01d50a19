"""The study's routes. Every form posts, and then returns to `/`, which shows the current step."""

from collections.abc import Awaitable, Callable
from http import HTTPStatus
from typing import Annotated

from fastapi import Depends, FastAPI, Request, Response
from fastapi.responses import JSONResponse, PlainTextResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles

from das import DasError
from das.errors import NotFound
from das_serving.server.logs import log, log_fault
from das_study.guards import BROWSER, CONSENT, HEADERS, VISIT, Guards, set_cookie
from das_study.pages import Pages, describe
from das_study.refusals import Refusal
from das_study.study import Study
from das_study.totals import CUTOFFS, Answer
from das_study.visits import Visit


def web_app(study: Study) -> FastAPI:
    app = FastAPI(openapi_url=None)
    guards = Guards()
    app.state.study = study
    app.state.guards = guards
    app.state.pages = Pages(study, guards)
    app.mount("/static", StaticFiles(packages=[("das_study", "static")]))
    app.middleware("http")(_add_security_headers)
    app.exception_handler(DasError)(_refuse)
    # A refusal is shown at its form's address, which a browser may later open as a page.
    app.exception_handler(HTTPStatus.METHOD_NOT_ALLOWED.value)(_back_to_start)
    app.get("/")(_home)
    app.get("/thanks")(_thanks)
    app.get("/status")(_status)
    app.get("/live")(_live)
    app.get("/ready")(_ready)
    app.post("/consent")(_consent)
    app.post("/enter")(_enter)
    app.post("/pick")(_pick)
    app.post("/search")(_search)
    app.post("/answer")(_answer)
    app.post("/again")(_again)
    app.post("/leave")(_leave)
    app.post("/withdraw")(_withdraw)
    return app


async def _add_security_headers(
    request: Request, respond: Callable[[Request], Awaitable[Response]]
) -> Response:
    try:
        response = await respond(request)
    except Exception as error:
        # The server's own traceback could quote a text.
        log_fault(error)
        response = PlainTextResponse("Something went wrong. Please try again.", 500)
    response.headers.update(HEADERS)
    return response


def _refuse(request: Request, error: DasError) -> Response:
    if not isinstance(error, Refusal):
        log.warning("orchestrator call failed", status=error.status)
        error = Refusal(
            HTTPStatus.SERVICE_UNAVAILABLE,
            "The search service is not answering. Please try again shortly.",
        )
    if request.method == "POST" and BROWSER not in request.cookies:
        return _pages(request).render(request, "no_cookie", {}, error.http_status)
    if request.url.path == "/status":
        return PlainTextResponse(str(error), error.http_status)
    return _pages(request).current(request, error)


def _back_to_start(request: Request, _: Exception) -> Response:
    if request.method == "GET":
        return _redirect()
    return PlainTextResponse("Method not allowed.", HTTPStatus.METHOD_NOT_ALLOWED)


def _pages(request: Request) -> Pages:
    pages: Pages = request.app.state.pages
    return pages


def _study(request: Request) -> Study:
    study: Study = request.app.state.study
    return study


async def _form(request: Request) -> dict[str, str]:
    typed: dict[str, str] = await request.app.state.guards.form(request)
    request.state.typed = typed
    return typed


def _consented(request: Request) -> None:
    if not request.app.state.guards.has_consented(request):
        raise Refusal(HTTPStatus.FORBIDDEN, "Please read this notice first.")


def _visit(request: Request) -> Visit:
    _consented(request)
    visit = _pages(request).visit(request)
    if isinstance(visit, Visit):
        return visit
    # The page itself says why a visit has ended, and what to do next.
    message = "Nothing was done." if visit else "Please enter your invitation code first."
    raise Refusal(HTTPStatus.FORBIDDEN, message)


Form = Annotated[dict[str, str], Depends(_form)]
Visiting = Annotated[Visit, Depends(_visit)]


def _redirect(path: str = "/") -> Response:
    return RedirectResponse(path, 303)


def _home(request: Request) -> Response:
    return _pages(request).current(request)


def _thanks(
    request: Request, withdrawn: bool = False, left: bool = False, counted: int = 0
) -> Response:
    pages = _pages(request)
    visit = pages.visit(request)
    if withdrawn or left:
        values = {"withdrawn": withdrawn, "counted": counted, "visit": None, "ending": None}
        return pages.render(request, "farewell", values)
    if isinstance(visit, Visit) and visit.receipts:
        return pages.render(request, "thanks", {"limit": _study(request).limit(visit)})
    # Opened from the browser's history, the page would no longer be true.
    return _redirect()


def _status(request: Request, visit: Visiting) -> Response:
    pick = visit.pick
    if not (pick and pick.job):
        return JSONResponse({"ended": True, "news": ""})
    try:
        job = _study(request).client.job(pick.job)
    except NotFound:
        raise Refusal(HTTPStatus.GONE, "Your search has been deleted.") from None
    return JSONResponse({"ended": job.state.ended, "news": describe(job)})


async def _live() -> Response:
    return PlainTextResponse("live\n")


def _ready(request: Request) -> Response:
    _study(request).directory.refresh()
    return PlainTextResponse("ready\n")


def _consent(request: Request, form: Form) -> Response:
    if form.get("agree") != "yes":
        raise Refusal(HTTPStatus.BAD_REQUEST, "To take part, tick the box.")
    response = _redirect()
    set_cookie(request, response, CONSENT, request.app.state.guards.token(request, CONSENT))
    return response


def _enter(request: Request, form: Form) -> Response:
    _consented(request)
    study = _study(request)
    pages = _pages(request)
    earlier = pages.visit(request)
    visit = study.enter(form.get("code", ""), request.app.state.guards.browser(request))
    if isinstance(earlier, Visit) and earlier is not visit:
        study.leave(earlier.volunteer.key)
    request.state.entered = visit.volunteer.key
    # A code that is used up gets a visit too, since its holder may want to withdraw.
    limit = None if visit.pick else study.limit(visit)
    if limit:
        response: Response = pages.render(
            request, "finished", {"limit": limit}, HTTPStatus.FORBIDDEN
        )
    else:
        response = _redirect()
    set_cookie(request, response, VISIT, visit.volunteer.key)
    return response


def _pick(request: Request, form: Form, visit: Visiting) -> Response:
    study = _study(request)
    values = {field: form.get(f"field{n}", "") for n, field in enumerate(study.settings.fields)}
    study.pick(visit, values, form.get("words", ""))
    return _redirect()


def _search(request: Request, form: Form, visit: Visiting) -> Response:
    _study(request).search(visit, form.get("pick", ""), is_own=form.get("own") == "yes")
    return _redirect()


def _answer(request: Request, form: Form, visit: Visiting) -> Response:
    try:
        texts = int(form.get("texts", ""))
        found = [int(form.get(f"to{k}", "")) for k in CUTOFFS]
    except ValueError:
        raise Refusal(
            HTTPStatus.BAD_REQUEST, "Give a whole number in every box, 0 where there is none."
        ) from None
    _study(request).answer(visit, form.get("pick", ""), Answer(texts, found))
    return _redirect("/thanks")


def _again(request: Request, form: Form, visit: Visiting) -> Response:
    unless_searched = form.get("unless") == "searched"
    _study(request).begin_again(visit, form.get("pick", ""), unless_searched=unless_searched)
    return _redirect()


def _leave(request: Request, form: Form) -> Response:
    _study(request).leave(_key(request, form))
    return _farewell(request, form, "/thanks?left=1")


def _withdraw(request: Request, form: Form) -> Response:
    counted = _study(request).withdraw(_key(request, form))
    return _farewell(request, form, f"/thanks?withdrawn=1&counted={counted}")


def _key(request: Request, form: Form) -> str:
    """The form names its volunteer, so it still works once the visit and its cookie are gone."""
    return form.get("visit") or request.cookies.get(VISIT, "")


def _farewell(request: Request, form: Form, path: str) -> Response:
    response = _redirect(path)
    # The browser may have gone on with another code, whose visit is not this form's to end.
    if request.cookies.get(VISIT) in (None, _key(request, form)):
        for name in (VISIT, CONSENT):
            response.delete_cookie(name)
    return response
