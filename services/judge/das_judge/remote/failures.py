"""What an HTTP error means for a call. Its body may quote the key or a text, and is never passed on."""

import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz

from das.errors import JudgeFailed, SetupError
from das_judge.replies import NoVerdict

_TOO_LONG = re.compile(
    r"context.{0,12}(size|length|window)|too long|too many tokens|exceeds? the max|is too large",
    re.IGNORECASE,
)
_BAD_KEY = re.compile(r"api.key.{0,12}(not valid|invalid|expired)|valid api key", re.IGNORECASE)
_NO_CREDIT = re.compile(
    r"insufficient.(quota|balance)|credit.balance|credits are depleted", re.IGNORECASE
)
_SPENDING_LIMIT = re.compile(
    r"(spend|usage)_limit_(exceeded|reached)|monthly spending cap|reached your .{0,20}API usage limits"
)
_OVER_RATE = re.compile(r"Request too large.{0,300}?Limit (\d{1,12}), Requested (\d{1,12})")
_ZERO_QUOTA = re.compile(r'\blimit: 0\b|"quota_limit_value":\s*"0"')
_DAILY_QUOTA = re.compile(r'"quotaId":\s*"[^"]{0,100}PerDay')
_FILTERED = re.compile(r"content.(filter|policy|management)|invalid_prompt|Content Exists Risk")
_DELAY = re.compile(r'"retryDelay":\s*"(\d+(?:\.\d+)?)s"')
_NUMBER = re.compile(r"\d+(\.\d+)?")


class Transient(Exception):
    """The same call may work later: after `seconds`, where the endpoint says so."""

    def __init__(self, reason: str, seconds: float | None = None) -> None:
        super().__init__(reason)
        self.seconds = seconds


class Disconnected(Transient):
    """Nothing answers at the address."""


class TooLong(Exception):
    """The prompt is over the endpoint's context."""


class Unsupported(Exception):
    """The endpoint refuses the request field that is this error's message."""


def interpret(
    status: int, headers: Mapping[str, str], body: str, optional: list[str], key_name: str
) -> Exception:
    """Choose the error to raise. `optional` lists the fields that the request could do without."""
    if status in (401, 403) or (status == 400 and _BAD_KEY.search(body)):
        return SetupError(
            f"The judge's endpoint refused the API key (HTTP {status}). Check {key_name}."
        )
    if lasting := _account_limit(status, body, key_name):
        return lasting
    if status == 413 or (status in (400, 422, 500) and _TOO_LONG.search(body)):
        return TooLong()
    if status in (408, 409, 429) or status >= 500:
        return Transient(f"the endpoint answered HTTP {status}", _delay(headers, body))
    if _FILTERED.search(body):
        return NoVerdict("the endpoint's content filter refused the text")
    if refused := [name for name in optional if re.search(rf"\b{name}\b", body)]:
        return Unsupported(refused[0])
    if status in (404, 410):
        return SetupError(
            f"The judge's endpoint has no such model or path (HTTP {status}). Check --judge-model, "
            "which the provider may have retired, and --judge-url, which usually ends in /v1."
        )
    return SetupError(
        f"The judge's endpoint refused the call with HTTP {status}. Check --judge-model, "
        "--judge-profile, and --judge-url, which usually ends in /v1."
    )


def _account_limit(status: int, body: str, key_name: str) -> Exception | None:
    """Recognise a limit that no retry gets past. Most come as a 429, and some even name a delay."""
    account = f"The account behind {key_name}"
    # OpenAI gives a spending limit the type `insufficient_quota` too.
    if _SPENDING_LIMIT.search(body):
        return SetupError(
            f"{account} has reached its spending limit (HTTP {status}). Raise it with the provider."
        )
    if status == 402 or _NO_CREDIT.search(body):
        return SetupError(f"{account} has no credit left (HTTP {status}).")
    if status != 429:
        return None
    if over := _OVER_RATE.search(body):
        limit, requested = map(int, over.groups())
        return SetupError(
            f"{account} may use {limit:,} tokens a minute, and one call needs {requested:,} "
            f"(HTTP 429). Set --judge-context below {limit:,}, or have the provider raise the limit."
        )
    if _ZERO_QUOTA.search(body):
        return SetupError(
            f"{account} has a quota of 0 for this model (HTTP 429). "
            "Turn on billing with the provider, or choose another --judge-model."
        )
    if _DAILY_QUOTA.search(body):
        return JudgeFailed(
            f"{account} has used up its daily quota for this model (HTTP 429). Go on tomorrow."
        )
    return None


def _delay(headers: Mapping[str, str], body: str) -> float | None:
    told = headers.get("retry-after", "")
    if _NUMBER.fullmatch(milliseconds := headers.get("retry-after-ms", "")):
        return float(milliseconds) / 1000
    if _NUMBER.fullmatch(told):
        return float(told)
    if date := parsedate_tz(told):
        return max(0.0, mktime_tz(date) - time.time())
    in_body = _DELAY.search(body)
    return float(in_body[1]) if in_body else None
