"""The judges that an operator has configured. A request can only pick among them by name."""

from collections.abc import AsyncIterator, Sequence
from typing import TYPE_CHECKING, Protocol

from das import JudgeInfo
from das.errors import InvalidInput, NotFound
from das.limits import MAX_GROUP_SIZE, check_range
from das_judge.likelihood import LikelihoodJudge
from das_judge.spec import JudgeSpec
from das_serving.extras import require_extra
from das_serving.messages import PairScore, RankRequest, ScoreRequest, Verdict

if TYPE_CHECKING:
    from das_judge.causal import CausalModel


class Judge(Protocol):
    info: JudgeInfo

    async def prepare(self) -> None:
        """Load now what the first call would have to."""

    async def rank(self, request: RankRequest) -> Verdict: ...


class Panel:
    def __init__(self, specs: Sequence[JudgeSpec]) -> None:
        self.judges = {spec.name: _build(spec) for spec in specs}

    async def rank(self, request: RankRequest) -> Verdict:
        check_range("The number of candidates", len(request.candidates), 2, MAX_GROUP_SIZE)
        _check_texts(request.target, *request.candidates)
        return await self._pick(request.judge).rank(request)

    def score(self, request: ScoreRequest) -> AsyncIterator[PairScore]:
        judge = self._pick(request.judge)
        if not isinstance(judge, LikelihoodJudge):
            raise InvalidInput(f"The judge {request.judge} ranks groups, and scores no pairs.")
        _check_texts(request.target, *(candidate.text for candidate in request.candidates))
        return judge.score(request.target, request.candidates)

    def _pick(self, name: str) -> Judge:
        if name not in self.judges:
            raise NotFound(f"No such judge here. There are: {', '.join(self.judges) or 'none'}.")
        return self.judges[name]


def _build(spec: JudgeSpec) -> Judge:
    require_extra("models", f"The {spec.kind} judge")
    return LikelihoodJudge(spec, lambda: _load(spec))


def _load(spec: JudgeSpec) -> "CausalModel":
    from das_judge.causal import CausalModel

    return CausalModel(spec.model_name)


def _check_texts(*texts: str) -> None:
    if not all(texts):
        raise InvalidInput("The judge cannot compare an empty text.")
