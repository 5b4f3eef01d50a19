"""The judges that an operator has configured. A request can only pick among them by name."""

from collections import Counter
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from typing import Protocol

from das import JudgeInfo
from das.errors import DasError, InvalidInput, NotFound
from das.limits import MAX_GROUP_SIZE, MAX_PASSAGE_BYTES, check_range
from das_judge.chat import ChatJudge, ChatModel
from das_judge.likelihood import LanguageModel, LikelihoodJudge
from das_judge.remote.judge import RemoteJudge
from das_judge.spec import JudgeSpec
from das_serving.extras import require_extra
from das_serving.wire.messages import (
    JudgeRewriteRequest,
    PairScore,
    RankRequest,
    Rewritten,
    ScoreRequest,
    Verdict,
)


class Judge(Protocol):
    """A judge orders a group of candidates by how likely each is to share the target's author."""

    info: JudgeInfo

    async def prepare(self) -> None:
        """Load now what the first call would have to, and raise if that call could not work."""

    async def close(self) -> None: ...

    async def rank(self, request: RankRequest) -> Verdict: ...


class JudgeRegistry:
    """The configured judges, by name. It checks each request, routes it and counts its tokens."""

    def __init__(self, specs: Sequence[JudgeSpec]) -> None:
        self.judges = {spec.name: _build(spec) for spec in specs}
        self._on_request = {spec.name for spec in specs if spec.on_request}
        self._usage = Counter(
            dict.fromkeys(("answers", "failures", "input_tokens", "output_tokens"), 0)
        )

    def describe(self) -> list[JudgeInfo]:
        return [
            replace(judge.info, on_request=name in self._on_request)
            for name, judge in self.judges.items()
        ]

    async def check(self) -> None:
        """Passes while any judge can serve: one provider's outage must not take the others down."""
        errors = []
        # One that is on request loads its model when a search first asks for it.
        standing = [judge for name, judge in self.judges.items() if name not in self._on_request]
        for judge in standing:
            try:
                await judge.prepare()
            except DasError as error:
                errors.append(error)
        if errors and len(errors) == len(standing):
            raise errors[0]

    async def usage(self) -> dict[str, float]:
        return {f"judge_{name}_total": count for name, count in self._usage.items()}

    async def rank(self, request: RankRequest) -> Verdict:
        check_range("The number of candidates", len(request.candidates), 2, MAX_GROUP_SIZE)
        check_range("The number of places", request.places, 0, MAX_GROUP_SIZE)
        _check_texts(request.target, *request.candidates)
        verdict = await self._pick(request.judge).rank(request)
        self._usage.update(
            answers=1,
            failures=int(not verdict.order),
            input_tokens=verdict.input_tokens,
            output_tokens=verdict.output_tokens,
        )
        return verdict

    async def score(self, request: ScoreRequest) -> AsyncIterator[PairScore]:
        judge = self._pick(request.judge)
        if not isinstance(judge, LikelihoodJudge):
            raise InvalidInput(f"The judge {request.judge} ranks groups, and scores no pairs.")
        _check_texts(request.target, *(candidate.text for candidate in request.candidates))
        async for score in judge.score(request.target, request.candidates):
            self._usage.update(answers=1, input_tokens=score.input_tokens)
            yield score

    async def rewrite(self, request: JudgeRewriteRequest) -> list[Rewritten]:
        judge = self._pick(request.judge)
        if not isinstance(judge, ChatJudge | RemoteJudge):
            raise InvalidInput(
                f"The judge {request.judge} scores texts, and cannot rewrite. Use a chat or remote one."
            )
        check_range("The number of passages", len(request.passages), 1, judge.info.rewrite_batch)
        for passage in request.passages:
            check_range("A passage's bytes", len(passage.encode()), 1, MAX_PASSAGE_BYTES)
        answers = await judge.rewrite(request.passages)
        for answer in answers:
            self._usage.update(
                answers=1,
                failures=int(not answer.text),
                input_tokens=answer.input_tokens,
                output_tokens=answer.output_tokens,
            )
        return answers

    def _pick(self, name: str) -> Judge:
        if name not in self.judges:
            raise NotFound(f"No such judge here. There are: {', '.join(self.judges) or 'none'}.")
        return self.judges[name]


def _build(spec: JudgeSpec) -> Judge:
    if spec.kind == "remote":
        return RemoteJudge(spec)
    require_extra("models", f"The {spec.kind} judge")
    if spec.kind == "chat":
        return ChatJudge(spec, lambda: _load_instruct(spec))
    return LikelihoodJudge(spec, lambda: _load_causal(spec))


def _load_causal(spec: JudgeSpec) -> LanguageModel:
    # The two loaders import late: torch is an optional extra, and takes seconds to load.
    from das_judge.causal import CausalModel

    return CausalModel(spec.model_name)


def _load_instruct(spec: JudgeSpec) -> ChatModel:
    from das_judge.instruct import InstructModel, check_hardware

    check_hardware(spec)
    return InstructModel(spec.model_name)


def _check_texts(*texts: str) -> None:
    if not all(texts):
        raise InvalidInput("The judge cannot compare an empty text.")
