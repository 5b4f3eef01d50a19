"""Which of a deployment's judges a search gets. The orchestrator and its clients must agree on that."""

from collections.abc import Sequence

from das._types import NO_JUDGE, JudgeInfo, Retrieval, SearchOptions
from das.errors import InvalidInput, NotFound


def needs_judge(options: SearchOptions) -> bool:
    """Whether the options mean nothing without one."""
    return options.tournament is not None or options.retrieval == Retrieval.NONE


def pick_judge(name: str, judges: Sequence[JudgeInfo], *, needed: bool) -> JudgeInfo | None:
    """The one of that name, or without a name the first. One that is on request must be `needed`."""
    if name == NO_JUDGE:
        return None
    if not name:
        return next((judge for judge in judges if needed or not judge.on_request), None)
    for judge in judges:
        if judge.name == name:
            return judge
    names = ", ".join([*(judge.name for judge in judges), NO_JUDGE])
    raise NotFound(f"There is no judge named {name!r} here. Choose from: {names}.")


def pick_rewriting_judge(name: str, judges: Sequence[JudgeInfo]) -> JudgeInfo:
    """Choose the judge of that name, or without a name the first that can rewrite."""
    able = [judge for judge in judges if judge.rewrite_batch]
    judge = pick_judge(name, judges if name else able, needed=True)
    if judge and judge.rewrite_batch:
        return judge
    problem = f"The judge {judge.name} cannot rewrite." if judge else "Rewriting needs a judge."
    if able:
        raise InvalidInput(f"{problem} Choose from: {', '.join(one.name for one in able)}.")
    raise InvalidInput(
        f"{problem} Name an endpoint with --judge-url, or an instruct model with --judge chat "
        "--judge-model MODEL. On a server, its operator does that."
    )
