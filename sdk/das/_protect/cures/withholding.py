"""Chooses the rows whose absence breaks the most links."""

from collections.abc import Sequence

import numpy as np

from das._measure.attacks import LINKED_WITHIN
from das._measure.guesses import Guess


def partners_of(guess: Guess) -> list[int]:
    """List the released texts by a target's author that are among its ten nearest."""
    return [key for key, rank in guess.found.items() if key >= 0 and rank <= LINKED_WITHIN]


def riskiest(guesses: Sequence[Guess], goal: float, most: int, size: int) -> list[int]:
    """Choose up to `most` of `size` rows, so that `goal` would hold if no other link took their place."""
    linked = [guess for guess in guesses if guess.rank <= LINKED_WITHIN]
    targets = np.array([link.position for link in linked for _ in partners_of(link)], np.intp)
    partners = np.array([partner for link in linked for partner in partners_of(link)], np.intp)
    is_linked = np.zeros(size, bool)
    is_linked[[link.position for link in linked]] = True
    # Between rows that break as many links, the more plainly linked one goes.
    nearness = np.zeros(size)
    nearness[[link.position for link in linked]] = [0.01 / link.rank for link in linked]

    chosen: list[int] = []
    measured = len(guesses)
    while is_linked.sum() > goal * (measured - len(chosen)) and len(chosen) < most:
        # A target with three partners is a third freed by the loss of one.
        holds = np.bincount(targets, minlength=size)
        gains = np.bincount(partners, 1 / holds[targets], size) + is_linked * (1 + nearness)
        row = int(gains.argmax())
        chosen.append(row)
        left = (targets != row) & (partners != row)
        targets = targets[left]
        partners = partners[left]
        is_linked[row] = False
        is_linked[(holds > 0) & (np.bincount(targets, minlength=size) == 0)] = False
    return chosen
