"""The one function that answers who is named."""

from collections.abc import Iterable

from das._measure.adversaries import ADVERSARIES
from das._measure.attacks import Attack
from das._measure.in_memory import one_blas_thread
from das._measure.setting import Setting


def who_is_named(setting: Setting, adversaries: Iterable[str]) -> dict[str, Attack]:
    """Run these adversaries, and return their attacks by name. One with nothing to try is left out."""
    with one_blas_thread():
        attacks = {name: ADVERSARIES[name].attack(setting) for name in adversaries}
    return {name: attack for name, attack in attacks.items() if attack}
