"""A small neural network: a linear map, and one hidden layer beside it."""

from typing import NamedTuple

import numpy as np

from das_linking.sparse import Floats


class Network(NamedTuple):
    """Computes `x @ direct + relu(x @ inner + inner_bias) @ outer + outer_bias`."""

    direct: Floats
    inner: Floats
    inner_bias: Floats
    outer: Floats
    outer_bias: Floats

    @classmethod
    def starting_as(cls, direct: Floats, hidden: int, generator: np.random.Generator) -> "Network":
        """Make a network that computes `x @ direct` until it is trained."""
        inputs, outputs = direct.shape
        inner = generator.standard_normal((inputs, hidden), np.float32) / (3 * inputs) ** 0.5
        return cls(
            direct.astype(np.float32),
            inner,
            np.zeros(hidden, np.float32),
            np.zeros((hidden, outputs), np.float32),
            np.zeros(outputs, np.float32),
        )

    def hidden(self, inputs: Floats) -> Floats:
        return np.maximum(inputs @ self.inner + self.inner_bias, np.float32(0))

    def outputs(self, inputs: Floats, hidden: Floats | None = None) -> Floats:
        if hidden is None:
            hidden = self.hidden(inputs)
        return inputs @ self.direct + hidden @ self.outer + self.outer_bias

    def reading_raw(self, mean: Floats, deviation: Floats) -> "Network":
        """Make a network that was trained on `(x - mean) / deviation` take `x` itself."""
        direct = self.direct / deviation[:, None]
        inner = self.inner / deviation[:, None]
        return Network(
            direct,
            inner,
            self.inner_bias - mean @ inner,
            self.outer,
            self.outer_bias - mean @ direct,
        )

    def is_whole(self, inputs: int) -> bool:
        """Say whether its arrays are finite and fit one another, as those from a file may not."""
        hidden = len(self.inner_bias)
        outputs = len(self.outer_bias)
        shapes = [(inputs, outputs), (inputs, hidden), (hidden,), (hidden, outputs), (outputs,)]
        finite = all(np.isfinite(array).all() for array in self)
        return finite and [array.shape for array in self] == shapes
