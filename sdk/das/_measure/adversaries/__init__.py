"""The adversaries. A new one is a file in this folder, and a row of `ADVERSARIES`."""

from das._measure.adversaries.account import AccountAdversary
from das._measure.adversaries.profile import ProfileAdversary
from das._measure.adversaries.text import TextAdversary
from das._measure.adversaries.trained import TrainedAdversary
from das._measure.setting import Adversary

#: The one who ranks single texts. Rank@k and "linked" are its figures.
TEXT = "text"

ADVERSARIES: dict[str, Adversary] = {
    TEXT: TextAdversary(),
    "profile": ProfileAdversary(),
    "trained": TrainedAdversary(),
    "account": AccountAdversary(),
}


def default_adversaries() -> tuple[str, ...]:
    """Name those who attack single rows. Not every corpus has accounts to join."""
    return tuple(name for name, adversary in ADVERSARIES.items() if adversary.by_row)


def outside_adversaries() -> tuple[str, ...]:
    """Name those who hold labelled texts, and name a target's author."""
    return tuple(name for name, adversary in ADVERSARIES.items() if adversary.names_authors)
