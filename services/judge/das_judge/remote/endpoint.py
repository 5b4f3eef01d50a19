"""One chat completion, through the `openai` SDK: capped, timed, and repeated where that may help."""

import asyncio
import os
import time
from dataclasses import dataclass
from typing import Any

import openai
import pydantic
import tenacity

from das.errors import JudgeFailed, SetupError, Unavailable
from das_judge.remote.failures import Disconnected, Transient, Unsupported, interpret
from das_judge.replies import NoVerdict
from das_judge.spec import JudgeSpec

_ATTEMPTS = 6
_PROBE_SECONDS = 30.0
_CONNECTION_ATTEMPTS = 3
# A request works without these. `store` is not among them: it keeps texts out of OpenAI's logs.
_OPTIONAL = (
    "temperature",
    "seed",
    "response_format",
    "chat_template_kwargs",
    "reasoning_effort",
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
    text: str
    cut_off: bool
    model: str
    input_tokens: int
    output_tokens: int


class Endpoint:
    def __init__(self, spec: JudgeSpec) -> None:
        self._spec = spec
        self._key = os.environ.get(spec.api_key_env, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise SetupError(f"{spec.api_key_env} holds a character that no API key has.")
        self._client = openai.AsyncOpenAI(
            base_url=spec.base_url,
            # Given nothing, the SDK would send this endpoint the user's own OpenAI key and account.
            api_key=self._key or "none",
            default_headers={"OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit},  # type: ignore[dict-item]
            max_retries=0,
            # Keep-alive lines defeat a read timeout, so the judge sets a total deadline instead.
            timeout=openai.Timeout(None, connect=10),
            # A redirect would take the texts to an address that the operator never named.
            http_client=openai.DefaultAioHttpClient(follow_redirects=False),
        )
        self._refused: set[str] = set()
        self._paused_until = self._trusted_until = 0.0

    async def close(self) -> None:
        await self._client.close()

    async def probe(self) -> None:
        """Ask for the list of models, which is free. An endpoint without one still counts as up."""
        if time.monotonic() < self._trusted_until:
            return
        try:
            await self._client.get("/models", cast_to=bytes, options={"timeout": 10})
        except openai.APIConnectionError:
            raise self._unreachable() from None
        except openai.APIStatusError as error:
            # A key that is limited to completions gets 403 here.
            if error.status_code == 401:
                raise interpret(401, {}, "", [], self._spec.api_key_env) from None
            if error.status_code > 501:
                raise self._unreachable() from None
        self._trusted_until = time.monotonic() + _PROBE_SECONDS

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
        return (
            tenacity.wait_exponential(0.25, max=30, exp_base=3) + tenacity.wait_random(0, 0.25)
        )(state)

    def _stop(self, state: tenacity.RetryCallState) -> bool:
        disconnected = state.outcome and isinstance(state.outcome.exception(), Disconnected)
        return state.attempt_number >= (_CONNECTION_ATTEMPTS if disconnected else _ATTEMPTS)

    async def _attempt(self, wanted: dict[str, Any]) -> Reply:
        await asyncio.sleep(self._paused_until - time.monotonic())
        body = {name: value for name, value in wanted.items() if name not in self._refused}
        if "max_tokens" in wanted.keys() - body.keys():
            body["max_completion_tokens"] = wanted["max_tokens"]
        try:
            raw = await self._client.post("/chat/completions", body=body, cast_to=bytes)
            completion = _Completion.model_validate_json(raw)
        except openai.APIStatusError as error:
            optional = [name for name in _OPTIONAL if name in body]
            response = error.response
            raise interpret(
                response.status_code,
                response.headers,
                response.text,
                optional,
                self._spec.api_key_env,
            ) from None
        except openai.APIConnectionError:
            raise Disconnected("the connection failed") from None
        except pydantic.ValidationError:
            return Reply("", False, "", 0, 0)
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
