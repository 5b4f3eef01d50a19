"""Chooses the rows whose absence breaks the most links."""

import numpy as np

from das._protect.links import Links


def riskiest(result: Links, goal: float, most: int, size: int) -> list[int]:
    """Up to `most` of `size` rows, so that `goal` would hold if no other link took their place."""
    linked = [link for link in result.links if link.linked]
    targets = np.array([link.target for link in linked for _ in link.partners], np.intp)
    partners = np.array([partner for link in linked for partner in link.partners], np.intp)
    is_linked = np.zeros(size, bool)
    is_linked[[link.target for link in linked]] = True
    # Between rows that break as many links, the more plainly linked one goes.
    nearness = np.zeros(size)
    nearness[[link.target for link in linked]] = [0.01 / link.rank for link in linked]

    chosen: list[int] = []
    measured = len(result.links)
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
