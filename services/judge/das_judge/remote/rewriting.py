"""Gets one passage rewritten by an endpoint, or says why that failed."""

from typing import TYPE_CHECKING

from das_judge.fitting import most_tokens
from das_judge.prompting import control_tokens
from das_judge.remote.failures import TooLong
from das_judge.replies import NoVerdict
from das_judge.rewriting import TOO_LONG, read_rewrite, rewrite_messages, rewrite_tokens
from das_judge.spec import JudgeSpec
from das_serving.wire.messages import Rewritten

if TYPE_CHECKING:
    from das_judge.remote.endpoint import Endpoint, Reply

_ATTEMPTS = 2
_CONTROL_TOKENS = control_tokens()


class RewriteCall:
    """The attempts at one rewrite."""

    def __init__(self, spec: JudgeSpec, endpoint: "Endpoint", passage: str, context: int) -> None:
        self._spec = spec
        self._endpoint = endpoint
        self._messages = rewrite_messages(passage, _CONTROL_TOKENS)
        self._limit = rewrite_tokens(passage)
        self._room = context - sum(most_tokens(message["content"]) for message in self._messages)
        self._replies: list[Reply] = []

    async def run(self) -> Rewritten:
        """Ask until a reply is usable. It raises `NoVerdict` where the endpoint gives no reply."""
        # A passage is never shortened, since its rewrite would stand for all of it.
        if self._limit > self._room:
            return self.answer(failure=TOO_LONG)
        profile = self._spec.endpoint_profile
        failure = ""
        for attempt in range(_ATTEMPTS):
            limit = min(self._limit + (attempt + 1) * profile.thinking_tokens, self._room)
            body = profile.request(self._spec.model, self._messages, limit, attempt)
            try:
                reply = await self._endpoint.complete(body)
            except TooLong:
                return self.answer(failure=TOO_LONG)
            self._replies.append(reply)
            try:
                return self.answer(text=read_rewrite(reply.text, cut_off=reply.cut_off))
            except NoVerdict as error:
                failure = str(error)
        return self.answer(failure=failure)

    def answer(self, *, text: str = "", failure: str = "", transient: bool = False) -> Rewritten:
        return Rewritten(
            text=text,
            failure=failure,
            transient=transient,
            model=self._replies[-1].model if self._replies else "",
            input_tokens=sum(reply.input_tokens for reply in self._replies),
            output_tokens=sum(reply.output_tokens for reply in self._replies),
        )
