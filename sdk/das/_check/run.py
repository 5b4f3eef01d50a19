"""Runs a check."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, overload

from das._check import crowds
from das._check.alone import check_alone
from das._check.evened import EvenedCrowd
from das._check.outcome import LINKED, Check, Placing
from das._check.verdict import HIGH_CHANCE, by_identifiers, decide, worst
from das._check.writer import Writer
from das._identifiers import NameModel, find_identifiers
from das._measure.attacks import LINKED_WITHIN
from das._measure.in_memory import InProcess
from das._types import Document, Estimate, OnProgress, SearchOptions, Target
from das.errors import InvalidInput
from das.limits import check_document
from das.notices import BACKGROUND_KIND
from das_linking import Habit, chance_in_top
from das_linking.evaluation.mismatch import DOUBTFUL, FEWEST_TEXTS, mismatch
from das_linking.evaluation.near_duplicates import without_copies

if TYPE_CHECKING:
    from das._client.client import Client

_HABITS = 12


@overload
def check(
    draft: str,
    mine: Iterable[Document | str],
    *,
    ignore_versions: bool = False,
    name_model: NameModel | None = None,
) -> Check: ...
@overload
def check(
    client: "Client",
    corpus: str,
    draft: str,
    mine: Iterable[Document],
    options: SearchOptions | None = None,
    *,
    ignore_versions: bool = False,
    name_model: NameModel | None = None,
    on_progress: OnProgress | None = None,
) -> Check: ...
def check(*args: Any, **kwargs: Any) -> Check:
    """Say whether a draft points to its writer's earlier texts. Nothing is stored or cached.

    `check(draft, mine)` needs no background, and so never says "not linked".
    `check(client, corpus, draft, mine, options)` hides `mine` among a stored corpus and ranks them.
    With `ignore_versions`, texts that are largely the draft are taken for unpublished earlier drafts.
    """
    has_client = hasattr(args[0], "search_many") if args else "client" in kwargs
    return _check_at_services(*args, **kwargs) if has_client else check_alone(*args, **kwargs)


def _check_at_services(
    client: "Client",
    corpus: str,
    draft: str,
    mine: Iterable[Document],
    options: SearchOptions | None = None,
    *,
    ignore_versions: bool = False,
    name_model: NameModel | None = None,
    on_progress: OnProgress | None = None,
) -> Check:
    writer = Writer.of(draft, mine, ignore_versions=ignore_versions)
    ranked = crowds.rank_at_services(client, corpus, draft, writer.texts, options, on_progress)
    sample = crowds.stored_sample(client, corpus)
    if sample is None:
        unread = (
            "Your token may not read the corpus, so whether it is of your texts' kind was not "
            "measured, nor what someone finds who evens out all texts. Among another kind, anyone "
            "stands out."
        )
        return _conclude(
            writer, replace(ranked, warnings=[*ranked.warnings, unread]), None, name_model
        )
    return _conclude(writer, ranked, without_copies(sample, [draft, *writer.texts]), name_model)


def check_against(
    background: Iterable[Document],
    draft: str,
    mine: Iterable[Document],
    *,
    models: InProcess | None = None,
    ignore_versions: bool = False,
    name_model: NameModel | None = None,
    on_progress: OnProgress | None = None,
) -> Check:
    """`check` among other people's texts as they are given, with no service and no judge."""
    writer = Writer.of(draft, mine, ignore_versions=ignore_versions)
    others = strangers_texts(background, writer)
    ranked = crowds.rank_here(others, draft, writer.texts, models or InProcess(), on_progress)
    return _conclude(writer, ranked, crowds.sample_of(others), name_model)


def estimate_check(
    client: "Client",
    corpus: str,
    draft: str,
    mine: Iterable[Document],
    options: SearchOptions | None = None,
    *,
    ignore_versions: bool = False,
) -> Estimate:
    """Say what `check` would cost, without calling or loading the judge's model."""
    extras = crowds.disguised(Writer.of(draft, mine, ignore_versions=ignore_versions).texts)
    targets = [Target(text=draft)]
    return client.estimate(corpus, targets, crowds.private(options), extra_candidates=extras)


def strangers_texts(background: Iterable[Document], writer: Writer) -> list[str]:
    texts = []
    for document in background:
        check_document(document)
        texts.append(document.text)
    others = without_copies(list(filter(str.strip, texts)), [writer.draft, *writer.texts])
    if not others:
        raise InvalidInput(f"The background has no text but yours. {BACKGROUND_KIND}")
    return others


def _conclude(
    writer: Writer,
    ranked: crowds.Ranked,
    readable: Sequence[str] | None,
    name_model: NameModel | None,
) -> Check:
    """Take the worst of three cases: the draft's identifiers, the texts as written, and evened out.

    `readable` is a sample of the background, or None where it may not be read.
    """
    sample = list(dict.fromkeys(readable or ()))
    own = len(writer.mine)
    chance = chance_in_top(LINKED_WITHIN, candidates=ranked.candidates, same_author=own)
    measurable = len(sample) >= FEWEST_TEXTS
    unlike = mismatch([writer.draft, *writer.texts], sample) if measurable else None
    passages = writer.passages(sample)
    (identifiers,) = find_identifiers([writer.draft], name_model=name_model)
    others = ranked.candidates - own if readable is None else len(sample)
    by_rank = partial(decide, passages=passages, others=others, chance=chance, mismatch=unlike)

    as_near = partial(crowds.strangers_as_near, sample, writer.draft, writer.texts)
    as_written = by_rank(
        rank=min(ranked.ranks.values(), default=None),
        strangers_as_near=as_near if measurable else None,
    )
    as_evened = None
    evened_rank = None
    if measurable and as_written[0] != LINKED:
        evened = EvenedCrowd(sample, writer.texts, ranked.candidates - own)
        draft = evened.prepare(writer.draft)
        evened_rank = evened.rank(draft)
        verdict, reason = by_rank(
            rank=evened_rank, strangers_as_near=partial(evened.strangers_as_near, draft)
        )
        as_evened = (verdict, f"{reason} That is for someone who evens out all texts first.")
    verdict, reason = worst(as_written, as_evened, by_identifiers(identifiers))

    warnings = [*ranked.warnings, *writer.warnings()]
    if chance > HIGH_CHANCE:
        warnings.append("The background is too small to hide in: even chance would often link you.")
    if as_written[0] == LINKED and not passages and unlike is not None and unlike > DOUBTFUL:
        warnings.append(
            "Your texts are somewhat unlike the background. If it is of another kind, the link may "
            "come from that alone."
        )
    order = dict.fromkeys([*ranked.ranks, *range(own)])
    return Check(
        verdict=verdict,
        reason=reason,
        passages=passages,
        candidates=ranked.candidates,
        mine=[Placing(writer.mine[number].id, ranked.ranks.get(number)) for number in order],
        evened_rank=evened_rank,
        identifiers=identifiers,
        within=LINKED_WITHIN,
        chance=chance,
        chance_rank=(ranked.candidates + 1) / (own + 1),
        habits=_strongest(ranked.habits),
        mismatch=unlike,
        judge_model=ranked.judge_model,
        judge_calls=ranked.judge_calls,
        warnings=warnings,
    )


def _strongest(by_text: Sequence[Sequence[Habit]]) -> list[Habit]:
    habits: dict[tuple[str, str], Habit] = {}
    for habit in (habit for own in by_text for habit in own):
        key = (habit.kind, habit.description or habit.in_target)
        known = habits.get(key)
        habits[key] = replace(known, weight=known.weight + habit.weight) if known else habit
    return sorted(habits.values(), key=lambda habit: -habit.weight)[:_HABITS]
