"""The study's routes. Every post is answered by a redirect, so Back and Reload never send it again."""

from collections.abc import Awaitable, Callable
from http import HTTPStatus
from typing import Annotated

from fastapi import Depends, FastAPI, Request, Response
from fastapi.responses import JSONResponse, PlainTextResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles

from das import DasError
from das.errors import NotFound
from das_serving.server.logs import log, log_fault
from das_study.guards import (
    BROWSER,
    CONSENT,
    HEADERS,
    VISIT,
    Guards,
    held_keys,
    join_keys,
    set_cookie,
    split_keys,
)
from das_study.outcomes import Left, Refused
from das_study.pages import Pages, describe
from das_study.refusals import Refusal, out_of_date
from das_study.study import Study
from das_study.totals import COUNTS, Answer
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
    # A browser may open a form's address as a page.
    app.exception_handler(HTTPStatus.METHOD_NOT_ALLOWED.value)(_back_to_start)
    app.get("/")(_home)
    app.get("/thanks")(_thanks)
    app.get("/withdraw")(_withdrawal)
    app.get("/no-cookie")(_no_cookie)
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
        response = _refuse(
            request,
            Refusal(HTTPStatus.INTERNAL_SERVER_ERROR, "Something went wrong. Please try again."),
        )
    response.headers.update(HEADERS)
    return response


def _refuse(request: Request, error: DasError) -> Response:
    if not isinstance(error, Refusal):
        log.warning("orchestrator call failed", status=error.status)
        error = Refusal(
            HTTPStatus.SERVICE_UNAVAILABLE,
            "The search service is not answering. Please try again shortly.",
        )
    if request.method != "POST":
        return PlainTextResponse(str(error), error.http_status)
    if BROWSER not in request.cookies:
        return _redirect("/no-cookie")
    path = "/withdraw" if request.url.path == "/withdraw" else "/"
    refused = Refused(
        error.http_status, str(error), error.field, getattr(request.state, "code", "")
    )
    return _pages(request).redirect(request, path, refused)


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
    request.state.code = typed.get("code", "")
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
    cause = "Your visit had ended" if visit else "You had entered no invitation code"
    raise Refusal(HTTPStatus.FORBIDDEN, f"{cause}, so what you sent was not taken.")


Form = Annotated[dict[str, str], Depends(_form)]
Visiting = Annotated[Visit, Depends(_visit)]


def _redirect(path: str = "/") -> Response:
    return RedirectResponse(path, 303)


def _home(request: Request) -> Response:
    return _pages(request).current(request)


def _withdrawal(request: Request) -> Response:
    return _pages(request).withdrawal(request)


def _no_cookie(request: Request) -> Response:
    response = _pages(request).render(request, "no_cookie", {}, HTTPStatus.FORBIDDEN)
    # The post may have come from another site, and a new cookie would displace the real one.
    del response.headers["set-cookie"]
    return response


def _thanks(request: Request) -> Response:
    pages = _pages(request)
    visit = pages.visit(request)
    if isinstance(visit, Visit) and visit.receipts and not visit.pick:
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
        raise Refusal(HTTPStatus.BAD_REQUEST, "To take part, tick the box.", "agree")
    response = _redirect()
    set_cookie(request, response, CONSENT, request.app.state.guards.token(request, CONSENT))
    return response


def _enter(request: Request, form: Form) -> Response:
    _consented(request)
    study = _study(request)
    browser = request.app.state.guards.browser(request)
    key = study.identify(form.get("code", ""))
    earlier = [other for other in study.answers(held_keys(request)).keys if other != key]
    study.leave(earlier, browser)
    try:
        study.enter(form["code"], browser)
        response = _redirect()
    except Refusal as refusal:
        response = _refuse(request, refusal)
    # The browser keeps a used-up or revoked code's key too, since its holder may want to withdraw.
    set_cookie(request, response, VISIT, join_keys([*earlier, key]))
    return response


def _pick(request: Request, form: Form, visit: Visiting) -> Response:
    study = _study(request)
    values = {field: form.get(f"field{n}", "") for n, field in enumerate(study.settings.fields)}
    visit.typed = form
    study.pick(visit, values, form.get("words", ""))
    return _redirect()


def _search(request: Request, form: Form, visit: Visiting) -> Response:
    _study(request).search(visit, form.get("pick", ""), is_own=form.get("own") == "yes")
    return _redirect()


def _answer(request: Request, form: Form, visit: Visiting) -> Response:
    if (pick := visit.pick) and form.get("pick", pick.id) == pick.id:
        pick.typed = form
    texts, *found = (_count(form, name) for name in COUNTS)
    _study(request).answer(visit, form.get("pick", ""), Answer(texts, found))
    return _redirect("/thanks")


def _count(form: Form, name: str) -> int:
    try:
        return int(form.get(name, ""))
    except ValueError:
        message = "Give a whole number, 0 where there is none."
        raise Refusal(HTTPStatus.BAD_REQUEST, message, name) from None


def _again(request: Request, form: Form, visit: Visiting) -> Response:
    unless_searched = form.get("unless") == "searched"
    _study(request).begin_again(visit, form.get("pick", ""), unless_searched=unless_searched)
    return _redirect()


def _leave(request: Request, form: Form) -> Response:
    keys = _named_keys(request, form)
    _study(request).leave(keys, request.app.state.guards.browser(request))
    return _farewell(request, keys, withdrawn=False)


def _withdraw(request: Request, form: Form) -> Response:
    keys = _named_keys(request, form)
    if not keys:
        raise Refusal(
            HTTPStatus.FORBIDDEN, "Nothing was withdrawn. To withdraw, enter your code.", "code"
        )
    _study(request).withdraw(keys)
    return _farewell(request, keys, withdrawn=True)


def _named_keys(request: Request, form: Form) -> tuple[str, ...]:
    """Find the codes that a form is about. It names them, so it works once the cookie is gone."""
    study = _study(request)
    held = study.answers(held_keys(request)).keys
    named = [study.identify(form["code"])] if "code" in form else split_keys(form.get("visit", ""))
    keys = study.answers(named or held).keys
    # The browser may have gone on with another code, of which the form's page said nothing.
    if keys and not set(held) <= set(keys):
        raise out_of_date()
    return keys


def _farewell(request: Request, keys: tuple[str, ...], *, withdrawn: bool) -> Response:
    left = Left(_study(request).answers(keys), withdrawn)
    response = _pages(request).redirect(request, "/", left)
    for name in (VISIT, CONSENT):
        response.delete_cookie(name)
    return response
