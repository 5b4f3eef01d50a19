"""Gets a valid verdict out of an endpoint, or says why there is none."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from itertools import permutations
from typing import TYPE_CHECKING, Any

from das_judge.fitting import fewest_tokens, fit, most_tokens
from das_judge.prompting import Messages, Question, control_tokens, load_instructions
from das_judge.remote.failures import TooLong
from das_judge.remote.rewriting import RewriteCall
from das_judge.replies import NoVerdict, read_reply, reply_tokens
from das_judge.spec import JudgeSpec, describe_prompted
from das_serving.fairness.queues import FairQueue
from das_serving.wire.messages import RankRequest, Rewritten, Verdict

if TYPE_CHECKING:
    from das_judge.remote.endpoint import Endpoint, Reply

_ATTEMPTS = 3
_CANCELLATION_SECONDS = 0.25
_TEMPLATE_TOKENS = 64
# Where the endpoint's context proves smaller than its profile says, the prompt shrinks by this.
_SHRINK = 0.7
_MOST_KEPT_TOKENS = 32
# Less than 2, since the estimate can be too low for a language of long, rare words.
_HALVED_ESTIMATE = 1.4
_MAX_LISTED_RANKINGS = 400
_CONTROL_TOKENS = control_tokens()


class RemoteJudge:
    """A judge that ranks groups and rewrites passages by sending prompts to an endpoint."""

    def __init__(self, spec: JudgeSpec) -> None:
        self._spec = spec
        self._instructions = load_instructions(spec.prompts)
        profile = spec.endpoint_profile
        self.info = describe_prompted(
            spec,
            self._instructions,
            spec.context_tokens or profile.context_tokens,
            spec.concurrency or profile.concurrency,
        )
        self._slots = FairQueue(self.info.concurrency)
        self._endpoint: Endpoint | None = None

    async def prepare(self) -> None:
        await self._connect().probe()

    async def close(self) -> None:
        if self._endpoint is not None:
            await self._endpoint.close()

    async def rank(self, request: RankRequest) -> Verdict:
        question = Question.of(request, self._instructions, _CONTROL_TOKENS)
        call = _Call(self._spec, self._connect(), question, self.info.context_tokens)
        try:
            async with self._place(), asyncio.timeout(self._spec.timeout_seconds):
                return call.verdict(order=await call.run())
        except TimeoutError:
            return call.verdict(failure=f"the endpoint took over {self._spec.timeout_seconds:g} s")
        except NoVerdict as error:
            return call.verdict(failure=str(error))

    async def rewrite(self, passages: Sequence[str]) -> list[Rewritten]:
        return [await self._rewrite(passage) for passage in passages]

    async def _rewrite(self, passage: str) -> Rewritten:
        call = RewriteCall(self._spec, self._connect(), passage, self.info.context_tokens)
        try:
            async with self._place(), asyncio.timeout(self._spec.timeout_seconds):
                return await call.run()
        except TimeoutError:
            failure = f"the endpoint took over {self._spec.timeout_seconds:g} s"
        except NoVerdict as error:
            failure = str(error)
        return call.answer(failure=failure, transient=True)

    @asynccontextmanager
    async def _place(self) -> AsyncIterator[None]:
        async with self._slots.entered():
            try:
                yield
            except asyncio.CancelledError:
                # A search's calls are cancelled one by one. The next must not be sent, and paid for,
                # in the moment before its own cancellation arrives.
                await asyncio.sleep(_CANCELLATION_SECONDS)
                raise

    def _connect(self) -> "Endpoint":
        if self._endpoint is None:
            # aiohttp and pydantic are slow to import, and a dry run needs neither.
            from das_judge.remote.endpoint import Endpoint

            self._endpoint = Endpoint(self._spec)
        return self._endpoint


class _Call:
    """The attempts at one verdict."""

    def __init__(
        self, spec: JudgeSpec, endpoint: "Endpoint", question: Question, context: int
    ) -> None:
        self._model = spec.model
        self._profile = spec.endpoint_profile
        self._endpoint = endpoint
        self._question = question
        self._stated_context = context
        self._context = context
        self._thinking = self._profile.thinking_tokens
        self._replies: list[Reply] = []
        self._texts_cut = 0

    async def run(self) -> list[int]:
        question = self._question
        attempt = 0
        while True:
            reply = await self._ask(attempt)
            try:
                return read_reply(reply.text, question.labels, question.places, question.texts)
            except NoVerdict:
                attempt += 1
                if attempt == _ATTEMPTS:
                    raise
                if reply.cut_off:
                    self._thinking = max(2 * self._thinking, 2000)

    def verdict(self, *, order: Sequence[int] = (), failure: str = "") -> Verdict:
        return Verdict(
            order=order,
            failure=failure,
            model=self._replies[-1].model if self._replies else "",
            input_tokens=sum(reply.input_tokens for reply in self._replies),
            output_tokens=sum(reply.output_tokens for reply in self._replies),
            texts_cut=self._texts_cut,
        )

    async def _ask(self, attempt: int) -> "Reply":
        """Ends, since `fit` refuses a context that has shrunk too far."""
        while True:
            limit = reply_tokens(self._question.places) + min(self._thinking, self._context // 4)
            fitted = fit(
                self._question,
                self._context - limit,
                most_tokens,
                _prompt_tokens,
                remind=attempt > 0,
            )
            self._texts_cut = fitted.texts_cut
            try:
                reply = await self._endpoint.complete(self._body(fitted.messages, limit, attempt))
                self._replies.append(reply)
                cut = self._profile.cuts_silently and _looks_cut(
                    reply.input_tokens, fitted.messages, self._stated_context
                )
                if not cut:
                    return reply
            except TooLong:
                pass
            self._context = int(_SHRINK * (_prompt_tokens(fitted.messages) + limit))

    def _body(self, messages: Messages, limit: int, attempt: int) -> dict[str, Any]:
        profile = self._profile
        body = profile.request(self._model, messages, limit, attempt)
        if profile.json == "object":
            body["response_format"] = {"type": "json_object"}
        elif profile.json == "schema":
            body["response_format"] = {
                "type": "json_schema",
                "json_schema": _schema(self._question, profile.array_enums),
            }
        return body


def _prompt_tokens(messages: Messages) -> int:
    return _TEMPLATE_TOKENS + sum(most_tokens(message["content"]) for message in messages)


def _looks_cut(reported: int, messages: Messages, context: int) -> bool:
    """Whether Ollama has read as many tokens as it leaves of a long prompt, or fewer than can be.

    Its real context may not be the stated one, but is most likely a round number.
    """
    if reported < 512:
        return False
    fewest = sum(fewest_tokens(message["content"]) for message in messages)
    # Older releases fill the context.
    is_full = -reported % 1024 <= 1 or 0 <= context - reported <= 1
    # Newer ones keep the first `num_keep` tokens, by default 4 or 5, and half of the remaining room.
    is_half = any((reported - 2) % half <= 1 for half in (500, 512))
    is_half |= 0 <= reported - context // 2 <= _MOST_KEPT_TOKENS // 2
    may_be_twice_as_long = _prompt_tokens(messages) >= _HALVED_ESTIMATE * reported
    return reported < fewest or is_full or (is_half and may_be_twice_as_long)


def _schema(question: Question, array_enums: bool) -> dict[str, Any]:
    ranking: dict[str, Any] = {
        "type": "array",
        "items": {"type": "string", "enum": question.labels},
        "minItems": question.places,
        "maxItems": question.places,
    }
    if array_enums and len(question.labels) ** question.places <= _MAX_LISTED_RANKINGS:
        ranking = {"enum": list(permutations(question.labels, question.places))}
    schema = {
        "type": "object",
        "properties": {"ranking": ranking},
        "required": ["ranking"],
        "additionalProperties": False,
    }
    return {"name": "verdict", "strict": True, "schema": schema}
