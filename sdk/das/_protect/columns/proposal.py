"""Finds columns that pass in place of some that fail. It coarsens before it drops."""

from collections.abc import Callable, Iterable, Sequence

from das._protect.columns.specs import Spec


def propose(
    choices: Sequence[Sequence[Spec]],
    passes: Callable[[Iterable[Spec]], bool],
    distinct_values: Callable[[Spec], int],
) -> list[Spec]:
    """Choose at most one spec for each column. `choices` has each column's, the finest first.

    It takes in as many columns as pass at their coarsest, and then makes each as fine as still passes.
    That needs a few measurements for each column, where trying every set would need thousands.
    """
    # A column that is coarsened to a single value is as good as dropped.
    usable = [
        [
            spec
            for spec in specs
            if (spec == specs[0] or distinct_values(spec) > 1) and passes([spec])
        ]
        for specs in choices
    ]
    simplest_first = sorted(filter(None, usable), key=lambda specs: distinct_values(specs[-1]))
    chosen: dict[str, Spec] = {}
    for specs in simplest_first:
        if passes([*chosen.values(), specs[-1]]):
            chosen[specs[-1].name] = specs[-1]
    for specs in sorted(filter(None, usable), key=lambda specs: distinct_values(specs[0])):
        name = specs[0].name
        if name in chosen:
            chosen[name] = next(spec for spec in specs if passes((chosen | {name: spec}).values()))
    return [chosen[specs[0].name] for specs in choices if specs[0].name in chosen]
