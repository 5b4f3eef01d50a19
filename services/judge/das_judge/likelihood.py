"""The likelihood judge: log P(candidate, given the target) - log P(candidate), for each token.

Adapted from Hu, Zheng and Huang (EMNLP 2024). A model too small to follow a prompt still finds
a text less surprising once it has read another by the same author.
"""

from collections import OrderedDict
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from functools import partial
from statistics import fmean
from typing import Any, Protocol

from das import JudgeInfo
from das_judge.spec import JudgeSpec, fingerprint
from das_linking.digests import digest
from das_serving.models import ModelThread
from das_serving.sampling import windows
from das_serving.wire.messages import PairScore, RankRequest, ScoreCandidate, Verdict

_OPENING = "A text:\n\n"
_BRIDGE = "\n\nAnother text by the same author:\n\n"
_MIN_WINDOW_TOKENS = 64
_BATCH_TOKENS = 512
# A tournament meets each pair many times.
_REMEMBERED_PAIRS = 50_000


class LanguageModel(Protocol):
    """What the likelihood judge needs of a causal language model."""

    def tokens(self, text: str) -> list[int]: ...

    def read(self, tokens: Sequence[int]) -> Any: ...

    def log_probabilities(
        self, prefix: Any, rows: Sequence[Sequence[int]]
    ) -> list[list[float]]: ...


class LikelihoodJudge:
    """A judge that scores each candidate by how much likelier the target makes it."""

    def __init__(self, spec: JudgeSpec, load: Callable[[], LanguageModel]) -> None:
        self._spec = spec
        self._load = load
        self._model: LanguageModel | None = None
        self._thread = ModelThread()
        self._remembered: OrderedDict[tuple[str, str], float] = OrderedDict()
        self.info = JudgeInfo(
            name=spec.name,
            kind=spec.kind,
            model=spec.model_name,
            scores_pairs=True,
            fingerprint=fingerprint(
                spec, _OPENING, _BRIDGE, spec.target_tokens, spec.candidate_tokens
            ),
            target_tokens=spec.target_tokens,
            candidate_tokens=spec.candidate_tokens,
        )

    async def prepare(self) -> None:
        if self._model is None:
            await self._thread.run(self._loaded_model)

    async def close(self) -> None:
        """The model goes with the process."""

    async def score(
        self, target: str, candidates: Sequence[ScoreCandidate]
    ) -> AsyncIterator[PairScore]:
        batches = self._batches(target, candidates)
        while scores := await self._thread.run(partial(next, batches, None)):
            for score in scores:
                yield score

    async def rank(self, request: RankRequest) -> Verdict:
        return await self._thread.run(partial(self._rank, request))

    def _loaded_model(self) -> LanguageModel:
        """Load the model on first use. Only the model's thread calls this."""
        if self._model is None:
            self._model = self._load()
        return self._model

    def _rank(self, request: RankRequest) -> Verdict:
        known = OrderedDict() if request.no_cache else self._remembered
        keys = [(digest(request.target), digest(text)) for text in request.candidates]
        new = {
            key: text
            for key, text in zip(keys, request.candidates, strict=True)
            if key not in known
        }
        batches = self._batches(request.target, [ScoreCandidate(text) for text in new.values()])
        scores = [score for batch in batches for score in batch]
        known.update((list(new)[score.position], score.score) for score in scores)
        order = sorted(range(len(keys)), key=lambda position: -known[keys[position]])
        while len(known) > _REMEMBERED_PAIRS:
            known.popitem(last=False)
        return Verdict(
            order=order,
            model=self.info.model,
            input_tokens=sum(score.input_tokens for score in scores),
            texts_cut=sum(score.texts_cut for score in scores),
        )

    def _batches(
        self, target: str, candidates: Sequence[ScoreCandidate]
    ) -> Iterator[list[PairScore]]:
        if not candidates:
            return
        model = self._loaded_model()
        opening = model.tokens(_OPENING)
        bridge = model.tokens(_BRIDGE)
        target_tokens, target_cut = self._sample(target, self._spec.target_tokens)
        # Each prefix holds back its last token, whose output predicts a candidate's first.
        alone = model.read(opening[:-1])
        after_target = model.read(opening + target_tokens + bridge[:-1])
        # The target is read once, so only the first score counts its cost.
        shared_tokens = len(opening + target_tokens + bridge)
        shared_cuts = int(target_cut)

        samples = [
            self._sample(candidate.text, self._spec.candidate_tokens) for candidate in candidates
        ]
        by_length = sorted(range(len(samples)), key=lambda position: len(samples[position][0]))
        size = max(1, _BATCH_TOKENS // self._spec.candidate_tokens)
        for start in range(0, len(by_length), size):
            batch = {position: samples[position][0] for position in by_length[start : start + size]}
            unknown = {p: tokens for p, tokens in batch.items() if candidates[p].baseline is None}
            given = self._means(after_target, bridge[-1], batch)
            baselines = self._means(alone, opening[-1], unknown)
            scores = []
            for position, tokens in batch.items():
                baseline = baselines.get(position, candidates[position].baseline or 0.0)
                readings = 2 if position in unknown else 1
                scores.append(
                    PairScore(
                        position=position,
                        score=given[position] - baseline,
                        baseline=baseline,
                        model=self.info.model,
                        input_tokens=shared_tokens + len(tokens) * readings,
                        texts_cut=shared_cuts + samples[position][1],
                    )
                )
                shared_tokens = 0
                shared_cuts = 0
            yield scores

    def _means(self, prefix: Any, lead: int, texts: dict[int, list[int]]) -> dict[int, float]:
        if not texts:
            return {}
        rows = self._loaded_model().log_probabilities(
            prefix, [[lead, *tokens] for tokens in texts.values()]
        )
        return dict(zip(texts, map(fmean, rows), strict=True))

    def _sample(self, text: str, budget: int) -> tuple[list[int], bool]:
        tokens = self._loaded_model().tokens(text)
        kept = windows(len(tokens), budget, _MIN_WINDOW_TOKENS)
        return [token for window in kept for token in tokens[window]], len(tokens) > budget
