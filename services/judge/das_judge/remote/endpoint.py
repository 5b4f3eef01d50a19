"""One chat completion over HTTP, repeated where that may help."""

import asyncio
import json
import os
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import aiohttp
import pydantic
import tenacity

from das import __version__
from das.errors import JudgeFailed, SetupError, Unavailable
from das_judge.remote.failures import Disconnected, Transient, Unsupported, interpret
from das_judge.remote.network import proxy_for, tls_context
from das_judge.replies import NoVerdict
from das_judge.spec import JudgeSpec

_ATTEMPTS = 6
_PROBE_SECONDS = 30.0
_CONNECTION_ATTEMPTS = 3
# Servers often close a connection that has been idle for longer.
_KEEP_ALIVE_SECONDS = 5.0
# Keep-alive lines defeat a read timeout, so the judge sets a total deadline instead.
_COMPLETION_TIMEOUT = aiohttp.ClientTimeout(sock_connect=10)
_PROBE_TIMEOUT = aiohttp.ClientTimeout(connect=10, sock_read=10)
# A request works without these. `store` is not among them: it keeps texts out of OpenAI's logs.
_OPTIONAL = (
    "temperature",
    "seed",
    "response_format",
    "chat_template_kwargs",
    "reasoning_effort",
    "thinking",
    "max_tokens",
)


class _Message(pydantic.BaseModel):
    content: str | None = None


class _Choice(pydantic.BaseModel):
    # Gemini leaves the message out of a filtered reply.
    message: _Message | None = None
    finish_reason: str | None = None


class _Usage(pydantic.BaseModel):
    prompt_tokens: int | None = pydantic.Field(default=None, ge=0, lt=1 << 32)
    completion_tokens: int | None = pydantic.Field(default=None, ge=0, lt=1 << 32)
    total_tokens: int | None = pydantic.Field(default=None, ge=0, lt=1 << 32)


class _Completion(pydantic.BaseModel):
    model: str | None = None
    choices: list[_Choice] | None
    usage: _Usage | None = None


@dataclass(frozen=True)
class Reply:
    """A model's answer to one request, with the tokens that it cost."""

    text: str
    cut_off: bool
    model: str
    input_tokens: int
    output_tokens: int


@dataclass(frozen=True)
class _Response:
    status: int
    headers: Mapping[str, str]
    body: bytes


class Endpoint:
    """A client of an OpenAI-compatible server. It must be made inside a running event loop."""

    def __init__(self, spec: JudgeSpec) -> None:
        self._spec = spec
        self._key = os.environ.get(spec.api_key_env, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise SetupError(f"{spec.api_key_env} holds a character that no API key has.")
        self._proxy = proxy_for(spec.base_url)
        # The pool has no limit of its own, since the judge caps the calls in flight.
        connector = aiohttp.TCPConnector(
            limit=0, ssl=tls_context(), keepalive_timeout=_KEEP_ALIVE_SECONDS
        )
        headers = {
            "Accept": "application/json",
            "Authorization": f"Bearer {self._key or 'none'}",
            "User-Agent": f"das/{__version__}",
        }
        self._session = aiohttp.ClientSession(
            connector=connector, headers=headers, json_serialize=_compact_json
        )
        self._refused: set[str] = set()
        self._paused_until = 0.0
        self._trusted_until = 0.0

    async def close(self) -> None:
        await self._session.close()

    async def probe(self) -> None:
        """Ask for the list of models, which is free. An endpoint without one still counts as up."""
        if time.monotonic() < self._trusted_until:
            return
        try:
            response = await self._request("GET", "/models", _PROBE_TIMEOUT)
        except Disconnected:
            raise self._unreachable() from None
        # A key that is limited to completions gets 403 here.
        if response.status == 401:
            raise interpret(401, {}, "", [], self._spec.api_key_env)
        if response.status > 501:
            raise self._unreachable()
        self._trusted_until = time.monotonic() + _PROBE_SECONDS

    async def _request(
        self, method: str, path: str, timeout: aiohttp.ClientTimeout, body: object = None
    ) -> _Response:
        try:
            async with self._session.request(
                method,
                self._spec.base_url + path,
                json=body,
                timeout=timeout,
                proxy=self._proxy,
                # A redirect would take the texts to an address that the operator never named.
                allow_redirects=False,
            ) as response:
                return _Response(response.status, response.headers, await response.read())
        except (aiohttp.ClientError, OSError, UnicodeError):
            # UnicodeError is the resolver's answer to a malformed host name.
            raise Disconnected("the connection failed") from None

    def _unreachable(self) -> Unavailable:
        return Unavailable(
            f"Cannot reach the judge's endpoint at {self._spec.base_url}. Is it running?"
        )

    async def complete(self, body: dict[str, Any]) -> Reply:
        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception_type((Transient, Unsupported)),
            wait=self._wait,
            stop=self._stop,
            reraise=True,
        )
        try:
            reply: Reply = await retrying(self._attempt, body)
        except Disconnected:
            raise self._unreachable() from None
        except (Transient, Unsupported) as error:
            raise NoVerdict(str(error)) from None
        return reply

    def _wait(self, state: tenacity.RetryCallState) -> float:
        error = state.outcome and state.outcome.exception()
        if isinstance(error, Unsupported):
            self._refused.add(str(error))
            return 0
        if isinstance(error, Transient) and error.seconds is not None:
            if error.seconds > self._spec.timeout_seconds:
                raise JudgeFailed(
                    f"The judge's endpoint asks for a pause of {error.seconds:.0f} s. Go on after it."
                )
            # A rate limit is the account's, so every call waits.
            self._paused_until = max(self._paused_until, time.monotonic() + error.seconds)
            return 0
        backoff = tenacity.wait_exponential(0.25, max=30, exp_base=3)
        jitter = tenacity.wait_random(0, 0.25)
        return backoff(state) + jitter(state)

    def _stop(self, state: tenacity.RetryCallState) -> bool:
        disconnected = state.outcome and isinstance(state.outcome.exception(), Disconnected)
        return state.attempt_number >= (_CONNECTION_ATTEMPTS if disconnected else _ATTEMPTS)

    async def _attempt(self, wanted: dict[str, Any]) -> Reply:
        await asyncio.sleep(self._paused_until - time.monotonic())
        body = {name: value for name, value in wanted.items() if name not in self._refused}
        if "max_tokens" in wanted.keys() - body.keys():
            body["max_completion_tokens"] = wanted["max_tokens"]
        response = await self._request("POST", "/chat/completions", _COMPLETION_TIMEOUT, body)
        if not 200 <= response.status < 300:
            optional = [name for name in _OPTIONAL if name in body]
            text = response.body.decode(errors="replace")
            raise interpret(
                response.status, response.headers, text, optional, self._spec.api_key_env
            )
        try:
            completion = _Completion.model_validate_json(response.body)
        except pydantic.ValidationError:
            return Reply(text="", cut_off=False, model="", input_tokens=0, output_tokens=0)
        return self._reply(completion)

    def _reply(self, completion: _Completion) -> Reply:
        choice = completion.choices[0] if completion.choices else _Choice()
        usage = completion.usage or _Usage()
        read = usage.prompt_tokens or 0
        model = completion.model or self._spec.model
        return Reply(
            text=(choice.message and choice.message.content) or "",
            cut_off=choice.finish_reason == "length",
            model=(model.replace(self._key, "***") if len(self._key) > 7 else model)[:200],
            input_tokens=read,
            # Gemini bills its reasoning, and counts it in the total alone.
            output_tokens=max(usage.completion_tokens or 0, (usage.total_tokens or 0) - read),
        )


def _compact_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
