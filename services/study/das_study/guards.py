"""What every request must pass: consent, a CSRF token and a size limit. Cookies are signed, not stored."""

import hmac
import secrets
from collections.abc import Sequence
from http import HTTPStatus
from urllib.parse import parse_qsl

from fastapi import Request, Response

from das_study.refusals import Refusal

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; "
        "form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
# The names of the cookies.
BROWSER = "das_browser"
CONSENT = "das_consent"
#: The keys of the codes that were entered since the browser last left, the newest last.
VISIT = "das_visit"
#: While an answer waits: how many searches the totals hold. It outlives a restart, which drops the answer.
WAITING = "das_waiting"

_MAX_FORM_BYTES = 16_384
# A cookie holds 4 KB.
_MAX_KEYS = 50


class Guards:
    """The checks on a request's consent cookie and form, and the secret that signs both."""

    def __init__(self) -> None:
        self._secret = secrets.token_bytes(32)

    def browser(self, request: Request) -> str:
        """A random name for the browser, which tokens are tied to."""
        if not hasattr(request.state, "browser"):
            known = request.cookies.get(BROWSER, "")
            request.state.browser = (
                known if known.isascii() and known.isalnum() else secrets.token_hex(16)
            )
        return str(request.state.browser)

    def token(self, request: Request, purpose: str) -> str:
        return hmac.new(
            self._secret, f"{purpose}/{self.browser(request)}".encode(), "sha256"
        ).hexdigest()

    def has_consented(self, request: Request) -> bool:
        return self._matches(request, CONSENT, request.cookies.get(CONSENT, ""))

    async def form(self, request: Request) -> dict[str, str]:
        body = b""
        async for chunk in request.stream():
            body += chunk
            if len(body) > _MAX_FORM_BYTES:
                raise Refusal(HTTPStatus.BAD_REQUEST, "The form is too long.")
        fields = dict(parse_qsl(body.decode(errors="replace")))
        if not self._matches(request, "csrf", fields.get("csrf", "")):
            raise Refusal(
                HTTPStatus.FORBIDDEN, "That page was out of date, so what you sent was not taken."
            )
        return fields

    def _matches(self, request: Request, purpose: str, given: str) -> bool:
        return hmac.compare_digest(given.encode(), self.token(request, purpose).encode())


def split_keys(joined: str) -> list[str]:
    return joined.split(".") if joined else []


def join_keys(keys: Sequence[str]) -> str:
    return ".".join(keys[-_MAX_KEYS:])


def held_keys(request: Request) -> list[str]:
    return split_keys(request.cookies.get(VISIT, ""))


def set_cookie(request: Request, response: Response, name: str, value: str) -> None:
    # A strict cookie stays behind when the link is opened from a mail or another site.
    response.set_cookie(
        name, value, httponly=True, samesite="lax", secure=request.url.scheme == "https"
    )
