"""A writer's own check: do my earlier texts stand out, for this draft, from a crowd?"""

import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from das._audit.outcome import LINKED_WITHIN
from das._client import Client
from das._types import NO_JUDGE, Document, Estimate, Match, OnProgress, SearchOptions, Target
from das.errors import InvalidInput
from das.limits import check_text
from das_linking import Habit, chance_in_top, find_near_duplicates

#: Ranks are exact down to here.
DEPTH = 1000

_EXPLAINED_TEXTS = 3
_HABITS = 12


@dataclass(frozen=True)
class Placing:
    """One of the writer's earlier texts, and its rank for the draft."""

    id: str
    #: Among the background and the writer's other texts. None below the top 1,000.
    rank: int | None


@dataclass(frozen=True, kw_only=True)
class Check:
    """The result of `check`: how a writer's earlier texts rank for a draft, beside chance.

    Other people's documents are only counted, never named.
    """

    candidates: int
    #: The writer's texts, nearest first.
    mine: Sequence[Placing]
    #: Whether one is in the top `within`, and how often a random order would put one there.
    linked: bool
    within: int
    chance: float
    #: The mean rank of the writer's first text in a random order.
    chance_rank: float
    #: What the draft shares with the writer's nearest texts, strongest first.
    habits: Sequence[Habit]
    judge_model: str
    judge_calls: int
    warnings: Sequence[str]


def check(
    client: Client,
    corpus: str,
    draft: str,
    mine: Iterable[Document],
    options: SearchOptions | None = None,
    *,
    on_progress: OnProgress | None = None,
) -> Check:
    """Hide `mine` among a corpus, and rank them for `draft`. Nothing is stored or cached."""
    mine = list(mine)
    own, extras = _disguised(draft, mine)
    result = client.search(
        corpus,
        Target(text=draft),
        _private(options),
        extra_candidates=extras,
        on_progress=on_progress,
    )
    ranks = {match.id: match.rank for match in result.matches if match.id in own}
    nearest = [extra for extra in extras if extra.id in list(ranks)[:_EXPLAINED_TEXTS]] or extras
    explaining = SearchOptions(judge=NO_JUDGE, explain=True, top_k=_EXPLAINED_TEXTS)
    explained = client.search(
        corpus, Target(text=draft, only=()), explaining, extra_candidates=nearest
    )
    candidates = client.corpus(corpus).contents.documents + len(own)
    chance = chance_in_top(LINKED_WITHIN, candidates=candidates, same_author=len(own))
    warnings = list(result.warnings)
    if versions := len(mine) - len(own):
        warnings.append(
            f"Texts of yours that are the draft, or a version of it, were left out: {versions:,}."
        )
    if chance > 0.25:
        warnings.append("The background is too small to hide in: even chance would often link you.")
    return Check(
        candidates=candidates,
        mine=[Placing(own[name], ranks.get(name)) for name in {**ranks, **own}],
        linked=min(ranks.values(), default=DEPTH) <= LINKED_WITHIN,
        within=LINKED_WITHIN,
        chance=chance,
        chance_rank=(candidates + 1) / (len(own) + 1),
        habits=_strongest(explained.matches),
        judge_model=result.judge_model,
        judge_calls=result.judge_calls,
        warnings=warnings,
    )


def estimate_check(
    client: Client,
    corpus: str,
    draft: str,
    mine: Iterable[Document],
    options: SearchOptions | None = None,
) -> Estimate:
    """Say what `check` would cost, without calling or loading the judge's model."""
    return client.estimate(
        corpus, [Target(text=draft)], _private(options), extra_candidates=_disguised(draft, mine)[1]
    )


def _private(options: SearchOptions | None) -> SearchOptions:
    return replace(
        options or SearchOptions(), top_k=DEPTH, no_cache=True, explain=False, excerpt_characters=0
    )


def _disguised(draft: str, mine: Iterable[Document]) -> tuple[dict[str, str], list[Document]]:
    """Random ids, since a file's name can name its writer. The draft may lie among the others."""
    if not draft.strip():
        raise InvalidInput("The draft is empty.")
    texts = list(mine)
    for text in texts:
        check_text(text.text, f"The text {text.id!r}")
    check_text(draft, "The draft")
    versions = find_near_duplicates([*(text.text for text in texts), draft]).get(len(texts), ())
    others = {uuid.uuid4().hex: text for place, text in enumerate(texts) if place not in versions}
    if not others:
        raise InvalidInput(
            "There is no text of yours but the draft. Name earlier ones with --mine."
        )
    own_ids = {name: text.id for name, text in others.items()}
    extras = [Document(name, text.text) for name, text in others.items()]
    return own_ids, extras


def _strongest(matches: Sequence[Match]) -> list[Habit]:
    habits: dict[tuple[str, str], Habit] = {}
    for habit in (habit for match in matches for habit in match.habits):
        key = (habit.kind, habit.description or habit.in_target)
        known = habits.get(key)
        habits[key] = replace(known, weight=known.weight + habit.weight) if known else habit
    return sorted(habits.values(), key=lambda habit: -habit.weight)[:_HABITS]
