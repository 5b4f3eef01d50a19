"""The study's routes. Every form posts, and then returns to `/`, which shows the current step."""

from collections.abc import Awaitable, Callable
from typing import Annotated

from fastapi import Depends, FastAPI, Request, Response
from fastapi.responses import JSONResponse, PlainTextResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles

from das import DasError
from das.errors import Conflict, InvalidInput, PermissionDenied
from das_serving.logs import log, log_fault
from das_study.guards import CONSENT, HEADERS, VISIT, Guards, set_cookie
from das_study.pages import Pages, describe
from das_study.study import Study, Visit
from das_study.totals import CUTOFFS, Answer

_STATUSES = {InvalidInput: 400, PermissionDenied: 403, Conflict: 409}


def web_app(study: Study) -> FastAPI:
    app = FastAPI(openapi_url=None)
    guards = Guards()
    app.state.study = study
    app.state.guards = guards
    app.state.pages = Pages(study, guards)
    app.mount("/static", StaticFiles(packages=[("das_study", "static")]))
    app.middleware("http")(_add_security_headers)
    app.exception_handler(DasError)(_refuse)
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
    if status := _STATUSES.get(type(error)):
        return _pages(request).current(request, str(error), status)
    log.warning("orchestrator call failed", status=error.status)
    return _pages(request).current(
        request, "The search service is not answering. Please try again shortly.", 503
    )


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
        raise PermissionDenied("Please read this notice first.")


def _visit(request: Request) -> Visit:
    _consented(request)
    if visit := _pages(request).visit(request):
        return visit
    raise PermissionDenied("Please enter your invitation code first.")


Form = Annotated[dict[str, str], Depends(_form)]
Visiting = Annotated[Visit, Depends(_visit)]


def _redirect(path: str = "/") -> Response:
    return RedirectResponse(path, 303)


def _home(request: Request) -> Response:
    return _pages(request).current(request)


def _thanks(request: Request, withdrawn: bool = False) -> Response:
    return _pages(request).render(request, "thanks", {"withdrawn": withdrawn})


def _status(request: Request, visit: Visiting) -> Response:
    job = _study(request).job(visit) if visit.job else None
    return JSONResponse({"ended": not job or job.state.ended, "news": describe(job) if job else ""})


async def _live() -> Response:
    return PlainTextResponse("live\n")


def _ready(request: Request) -> Response:
    _study(request).directory.refresh()
    return PlainTextResponse("ready\n")


def _consent(request: Request, form: Form) -> Response:
    if form.get("agree") != "yes":
        raise InvalidInput("To take part, tick the box.")
    response = _redirect()
    set_cookie(request, response, CONSENT, request.app.state.guards.token(request, CONSENT))
    return response


def _enter(request: Request, form: Form) -> Response:
    _consented(request)
    key = _study(request).enter(form.get("code", ""))
    _study(request).leave(request.cookies.get(VISIT, ""))
    response = _redirect()
    set_cookie(request, response, VISIT, key)
    return response


def _pick(request: Request, form: Form, visit: Visiting) -> Response:
    study = _study(request)
    study.pick(
        visit, {field: form.get(f"field{n}", "") for n, field in enumerate(study.settings.fields)}
    )
    return _redirect()


def _search(request: Request, form: Form, visit: Visiting) -> Response:
    _study(request).search(visit, is_own=form.get("own") == "yes")
    return _redirect()


def _answer(request: Request, form: Form, visit: Visiting) -> Response:
    try:
        texts = int(form.get("texts", ""))
        found = [int(form.get(f"to{k}", "")) for k in CUTOFFS]
    except ValueError:
        raise InvalidInput("Give a whole number in every box, 0 where there is none.") from None
    _study(request).answer(visit, Answer(texts, found))
    return _redirect("/thanks")


def _again(request: Request, _: Form, visit: Visiting) -> Response:
    _study(request).forget(visit)
    return _redirect()


def _withdraw(request: Request, _: Form) -> Response:
    _study(request).leave(request.cookies.get(VISIT, ""))
    response = _redirect("/thanks?withdrawn=1")
    for name in (VISIT, CONSENT):
        response.delete_cookie(name)
    return response
