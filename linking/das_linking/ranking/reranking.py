"""The second stage: orders a target's nearest candidates anew, by more than one dot product can hold."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from das_linking.features.views import DENSE_VIEW
from das_linking.features.weights import Weights
from das_linking.ranking.evidence import Evidence
from das_linking.ranking.scoring import DECIMALS
from das_linking.sparse import Floats, Positions

DEPTH = 100
#: The services read the candidates again, so of whole books fewer are reranked.
MAX_BYTES = 8 << 20

# A z is itself near zero, and grows as a logarithm beyond this: one view's outlier cannot decide.
SOFTNESS = 6
EXCLUSIVE_WEIGHT = 0.8
CROWDING_WEIGHT = 0.85

# A learned reranker is told the scores at these places, which say how the target's list falls away.
_LANDMARKS = [0, 2, 9, 49]
LEARNED_INPUTS = 3 * DENSE_VIEW + len(_LANDMARKS) + 7
#: How many of the first inputs cannot change the plain order: the plain score, and the target's own.
ORDER_KEEPING_INPUTS = 1 + len(_LANDMARKS) + 2


@dataclass(frozen=True)
class Reranked:
    """The nearest candidates' second-stage scores, in the order in which the first stage gave them."""

    scores: NDArray[np.float64]
    #: That each shares the target's author. Only a learned reranker gives them.
    probabilities: NDArray[np.float64] | None = None

    def merged(self, first_scores: Sequence[float]) -> tuple[Positions, NDArray[np.float64]]:
        """Return the new order of the whole ranking, and its scores in that order.

        Those beyond the second stage keep their order and their gaps, below all that it scored.
        """
        count = len(self.scores)
        beyond = np.array(first_scores[count:], np.float64)
        beyond += self.scores.min() - first_scores[count - 1]
        scores = np.append(self.scores, beyond.round(DECIMALS))
        order = np.argsort(-scores, kind="stable")
        return order, scores[order]


def depth(sizes_bytes: Sequence[int]) -> int:
    """Count the candidates that the second stage reads, given each one's size."""
    count = int(np.cumsum(sizes_bytes[:DEPTH]).searchsorted(MAX_BYTES, side="right"))
    return count if count > 1 else 0


def rerank(evidence: Evidence, weights: Weights) -> Reranked:
    """Score one target's candidates."""
    network = weights.model.reranker if weights.model else None
    # The network has seen neither a short list nor an encoder's view.
    is_unseen = len(evidence.forward) < DEPTH or evidence.target_sizes[DENSE_VIEW]
    if network is None or is_unseen or weights.unlike_model:
        return Reranked(_rounded(plain_scores(evidence)))
    logits = _rounded(network.outputs(learned_inputs(evidence, weights.documents))[:, 0])
    return Reranked(logits, (0.5 + 0.5 * np.tanh(logits / 2)).round(DECIMALS))


def plain_scores(evidence: Evidence) -> Floats:
    """Return the scores that need no labels."""
    by_view = softened(evidence.forward) + softened(evidence.backward)
    by_view += EXCLUSIVE_WEIGHT * evidence.exclusive
    return np.asarray(by_view @ evidence.view_weights - CROWDING_WEIGHT * evidence.crowding)


def learned_inputs(evidence: Evidence, documents: int) -> Floats:
    """Make a row for each of DEPTH candidates. The first column is the plain score, softened."""
    plain = softened(plain_scores(evidence), 10 * SOFTNESS)
    descending = -np.sort(-plain)
    # Copies of one text get one rank.
    rank = 1 + (-descending).searchsorted(-plain - 1e-4)
    of_target = [*descending[_LANDMARKS], evidence.target_length, np.log(documents)]
    by_view = (evidence.forward, evidence.backward, evidence.exclusive)
    columns = [
        plain,
        np.tile(of_target, (len(plain), 1)),
        np.log(rank),
        evidence.crowding,
        evidence.length,
        abs(evidence.length - evidence.target_length),
        *(softened(matrix[:, :DENSE_VIEW]) for matrix in by_view),
    ]
    return np.column_stack(columns).astype(np.float32)


def softened(values: Floats, softness: float = SOFTNESS) -> Floats:
    """Compute `softness * asinh(values / softness)`. NumPy's arcsinh would take four times as long."""
    size = np.abs(values, dtype=np.float32) / np.float32(softness)
    size += np.sqrt(size * size + 1)
    return np.asarray(np.copysign(np.float32(softness) * np.log(size), values), np.float32)


def _rounded(scores: Floats) -> NDArray[np.float64]:
    return scores.astype(np.float64).round(DECIMALS) + 0.0
