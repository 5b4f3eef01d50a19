"""The chat judge: LLMRank and rewriting on a local instruct model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from das_judge.fitting import Fitted, fit
from das_judge.prompting import REPLY_OPENING, Messages, Question, control_tokens, load_instructions
from das_judge.replies import NoVerdict, read_log_probabilities, read_reply, reply_tokens
from das_judge.rewriting import TOO_LONG, read_rewrite, rewrite_messages, rewrite_tokens
from das_judge.spec import JudgeSpec, describe_prompted
from das_serving.models import ModelThread
from das_serving.wire.messages import RankRequest, Rewritten, Verdict

# Models allow far more, but memory and time do not.
_DEFAULT_CONTEXT_TOKENS = 16_384


@dataclass(frozen=True)
class Completion:
    """A model's reply, how many tokens it took, and whether its limit ended it."""

    text: str
    tokens: int
    cut_off: bool


class ChatModel(Protocol):
    """What the chat judge needs of an instruct model."""

    @property
    def context_tokens(self) -> int: ...

    @property
    def control_tokens(self) -> Sequence[str]: ...

    def tokens(self, text: str) -> list[int]: ...

    def chat_tokens(self, messages: Messages, reply_opening: str) -> list[int]: ...

    def next_log_probabilities(self, prompt: Sequence[int]) -> Sequence[float]: ...

    def generate(self, prompt: Sequence[int], limit: int, stop: str) -> tuple[str, int]: ...

    def complete(
        self, prompts: Sequence[Sequence[int]], limits: Sequence[int], opening: Sequence[int]
    ) -> list[Completion]: ...


class ChatJudge:
    """A judge that ranks a group by putting the LLMRank prompt to a local instruct model."""

    def __init__(self, spec: JudgeSpec, load: Callable[[], ChatModel]) -> None:
        self._load = load
        self._model: ChatModel | None = None
        self._thread = ModelThread()
        self._instructions = load_instructions(spec.prompts)
        self.info = describe_prompted(
            spec, self._instructions, spec.context_tokens or _DEFAULT_CONTEXT_TOKENS, 1
        )

    async def prepare(self) -> None:
        if self._model is None:
            await self._thread.run(self._loaded_model)

    async def close(self) -> None:
        """The model goes with the process."""

    async def rank(self, request: RankRequest) -> Verdict:
        return await self._thread.run(partial(self._rank, request))

    async def rewrite(self, passages: Sequence[str]) -> list[Rewritten]:
        return await self._thread.run(partial(self._rewrite, passages))

    def _loaded_model(self) -> ChatModel:
        """Load the model on first use. Only the model's thread calls this."""
        if self._model is None:
            self._model = self._load()
        return self._model

    def _rank(self, request: RankRequest) -> Verdict:
        model = self._loaded_model()
        question = Question.of(request, self._instructions, control_tokens(model.control_tokens))
        label_tokens = [model.tokens(label) for label in question.labels]
        # "A" also opens "AB", so the first token decides only while every label is one letter.
        at_once = len(question.labels[-1]) == 1 and all(len(tokens) == 1 for tokens in label_tokens)
        read = 0
        written = 0
        order = []
        failure = ""
        # A generated reply gets a second attempt, with a reminder of the format.
        reminders = [False] if at_once else [False, True]
        for remind in reminders:
            fitted = self._fit(question, remind)
            prompt = model.chat_tokens(fitted.messages, REPLY_OPENING)
            read += len(prompt)
            try:
                if at_once:
                    chances = model.next_log_probabilities(prompt)
                    order = read_log_probabilities(
                        [chances[token] for (token,) in label_tokens], len(chances)
                    )
                else:
                    reply, length = model.generate(prompt, reply_tokens(question.places), stop="}")
                    written += length
                    order = read_reply(REPLY_OPENING + reply, question.labels, question.places)
                break
            except NoVerdict as error:
                failure = str(error)
        return Verdict(
            order=order,
            failure="" if order else failure,
            model=self.info.model,
            input_tokens=read,
            output_tokens=written,
            texts_cut=fitted.texts_cut,
        )

    def _fit(self, question: Question, remind: bool) -> Fitted:
        model = self._loaded_model()
        return fit(
            question,
            min(self.info.context_tokens, model.context_tokens) - reply_tokens(question.places),
            lambda text: len(model.tokens(text)),
            lambda messages: len(model.chat_tokens(messages, REPLY_OPENING)),
            remind=remind,
        )

    def _rewrite(self, passages: Sequence[str]) -> list[Rewritten]:
        model = self._loaded_model()
        control = control_tokens(model.control_tokens)
        blank, *prompts = (
            model.chat_tokens(rewrite_messages(passage, control), "") for passage in ["", *passages]
        )
        limits = list(map(rewrite_tokens, passages))
        context = min(self.info.context_tokens, model.context_tokens)
        fitting = [n for n, prompt in enumerate(prompts) if len(prompt) + limits[n] <= context]
        replies = model.complete([prompts[n] for n in fitting], [limits[n] for n in fitting], blank)
        answers = [Rewritten(failure=TOO_LONG)] * len(passages)
        for place, reply in zip(fitting, replies, strict=True):
            text = ""
            failure = ""
            try:
                text = read_rewrite(reply.text, cut_off=reply.cut_off)
            except NoVerdict as error:
                failure = str(error)
            answers[place] = Rewritten(
                text=text,
                failure=failure,
                model=self.info.model,
                input_tokens=len(prompts[place]),
                output_tokens=reply.tokens,
            )
        return answers
