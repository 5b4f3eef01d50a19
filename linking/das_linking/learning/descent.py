"""Trains a network by gradient descent, with AdamW."""

from collections.abc import Callable

import numpy as np

from das_linking.learning.network import Network
from das_linking.sparse import Floats

#: A batch's inputs, and a function from the network's outputs to the loss's gradient in them.
TrainingBatch = tuple[Floats, Callable[[Floats], Floats]]

_WARM_UP_SHARE = 0.1
_MOMENTUM = 0.9
_SQUARES_MOMENTUM = 0.999


def train(
    start: Network,
    batch_for: Callable[[int], TrainingBatch],
    *,
    steps: int,
    rate: float,
    decay: float,
) -> Network:
    """Train a copy of `start`. The rate rises for the first tenth of the steps, and then falls to zero."""
    network = Network(*(array.copy() for array in start))
    means = [np.zeros_like(array) for array in network]
    squares = [np.zeros_like(array) for array in network]
    for step in range(1, steps + 1):
        done = step / (steps + 1)
        size = rate * min(done / _WARM_UP_SHARE, (1 - done) / (1 - _WARM_UP_SHARE))
        slopes = gradients(network, *batch_for(step))
        for array, slope, mean, square in zip(network, slopes, means, squares, strict=True):
            mean += (1 - _MOMENTUM) * (slope - mean)
            square += (1 - _SQUARES_MOMENTUM) * (slope * slope - square)
            spread = np.sqrt(square / (1 - _SQUARES_MOMENTUM**step)) + 1e-8
            array *= 1 - size * decay
            array -= size * mean / (1 - _MOMENTUM**step) / spread
    return network


def gradients(network: Network, inputs: Floats, loss_slope: Callable[[Floats], Floats]) -> Network:
    """Compute the loss's gradient in each of the network's arrays."""
    hidden = network.hidden(inputs)
    at_outputs = loss_slope(network.outputs(inputs, hidden))
    at_hidden = (at_outputs @ network.outer.T) * (hidden > 0)
    return Network(
        direct=inputs.T @ at_outputs,
        inner=inputs.T @ at_hidden,
        inner_bias=at_hidden.sum(axis=0),
        outer=hidden.T @ at_outputs,
        outer_bias=at_outputs.sum(axis=0),
    )
