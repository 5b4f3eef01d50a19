"""Revises a draft so that it reads well and points less to its writer, and says whether that worked."""

import math
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from das._check import crowds
from das._check.evened import EvenedCrowd
from das._check.outcome import LINKED, NOT_LINKED, Check, Passage, Suggestion
from das._check.revision import Revision, sentences_of
from das._check.run import check_against, strangers_texts
from das._check.substitutions import substitute
from das._check.verdict import Decision, decide, worst
from das._check.writer import Writer
from das._editing.conventions import Conventions
from das._editing.evening import even_out, to_pieces
from das._editing.pieces import count_words
from das._identifiers import find_identifiers, replace_identifiers
from das._measure.attacks import LINKED_WITHIN
from das._measure.in_memory import Encoder, InProcess
from das._rewriting.checks import Checks
from das._rewriting.facts import Facts
from das._rewriting.rewriter import CheckedRewriter, RewritingJudge, unsendable
from das._types import Document, Estimate
from das.errors import InvalidInput
from das_linking.digests import digest
from das_linking.evaluation.mismatch import FEWEST_TEXTS

if TYPE_CHECKING:
    from das._client.client import Client

# The ranker that guides the changes also measures them, so a rank just outside the ten is too near.
_SAFE_RANK = 5 * LINKED_WITHIN
# One in so many of the writer's texts guides nothing, so that it can show what others would.
_HELD_BACK_ONE_IN = 3
_REWRITING_ROUNDS = 4
_GIVEAWAYS = 5


def suggest(
    background: Iterable[Document],
    draft: str,
    mine: Iterable[Document],
    *,
    max_change: float = 0.15,
    ignore_versions: bool = False,
    client: "Client | None" = None,
    judge: str = "",
    max_calls: int | None = None,
    meaning: Encoder | None = None,
    check: Callable[[str], Check] | None = None,
) -> Suggestion:
    """Remove a draft's identifiers, even it out, and put commoner forms in place of its giveaways.

    With a `client`, its `judge` then rewrites the most revealing sentences, and caches none. The
    encoder `meaning` helps to check those. `check` gives the verdict on the new text, in place of
    `check_against` on the same background.
    """
    if not 0 <= max_change <= 1:
        raise InvalidInput(
            f"--max-change takes a share from 0 to 1, such as 0.15, not {max_change}."
        )
    background = list(background)
    mine = list(mine)
    writer = Writer.of(draft, mine, ignore_versions=ignore_versions)
    sample = crowds.sample_of(strangers_texts(background, writer))
    crowd = EvenedCrowd(sample, writer.texts, len(sample))
    scrubbed = _scrubbed(draft)
    if not count_words(to_pieces(scrubbed, crowd.conventions)):
        raise InvalidInput("The draft has no word in it.")

    order = sorted(range(len(crowd.mine)), key=lambda number: digest(crowd.mine[number]))
    unseen = set(order[: len(order) // _HELD_BACK_ONE_IN])
    guiding = [text for number, text in enumerate(crowd.mine) if number not in unseen]
    revision = Revision(scrubbed, guiding, crowd.others, crowd.conventions, max_change)
    revision.use_commoner_forms()
    revision.even_out()
    adapted = _AdaptedCrowd(crowd, revision)

    def shared_passages() -> list[Passage]:
        return replace(writer, draft=revision.text, versions=frozenset()).passages(sample)

    rewriter = None
    if client:
        found = RewritingJudge.find(client, judge, max_calls=max_calls, no_cache=True)
        rewriter = CheckedRewriter(found, Checks(crowd.conventions, meaning=meaning))
        _rewrite(revision, rewriter, partial(adapted.ranks, left_out=unseen), shared_passages)

    check = check or partial(check_against, background, mine=mine, ignore_versions=ignore_versions)
    checked = check(revision.text)
    ranks = adapted.ranks(revision.text)
    rank = min(ranks.values(), default=None)
    verdict, reason = worst(
        (checked.verdict, checked.reason), adapted.decide(revision.text, rank, checked)
    )
    is_clear = verdict == NOT_LINKED
    return Suggestion(
        text=revision.text,
        changed=revision.lost / revision.words,
        rank=rank,
        candidates=len(crowd.mine) + len(crowd.others),
        linked=verdict == LINKED or (rank or math.inf) <= LINKED_WITHIN,
        passages=checked.passages,
        verdict=verdict,
        reason=reason,
        changes=revision.changes,
        to_reword=[] if is_clear else revision.giveaways(checked.passages, _GIVEAWAYS),
        unseen=len(unseen),
        unseen_rank=_best_among_strangers(ranks, unseen),
        rewriting=rewriter.summary() if rewriter else None,
    )


def estimate_suggest(client: "Client", draft: str, *, judge: str = "") -> Estimate:
    """Say what it would cost to have every sentence of a draft rewritten, which is the most."""
    conventions = Conventions.of([draft])
    text = even_out(_scrubbed(draft), conventions)
    sentences = [text[span.start : span.end] for span in sentences_of(text, conventions)]
    found = RewritingJudge.find(client, judge, max_calls=None, no_cache=True)
    return found.estimate(
        [one for one in sentences if not unsendable(one, Facts.of(one, conventions))]
    )


class _AdaptedCrowd:
    """The texts of an adversary who evens them out, and makes the revision's substitutions in all."""

    def __init__(self, crowd: EvenedCrowd, revision: Revision) -> None:
        self._mine = [substitute(text, revision.equivalents) or text for text in crowd.mine]
        self._others = [substitute(text, revision.equivalents) or text for text in crowd.others]

    def ranks(self, draft: str, left_out: Collection[int] = ()) -> dict[int, int]:
        """Rank the writer's texts, each by its number among those that are not left out."""
        mine = [text for number, text in enumerate(self._mine) if number not in left_out]
        return crowds.rank_here(self._others, draft, mine, InProcess(), None).ranks

    def decide(self, draft: str, rank: int | None, checked: Check) -> Decision:
        as_near = partial(crowds.strangers_as_near, self._others, draft, self._mine)
        verdict, reason = decide(
            passages=(),
            rank=rank,
            others=len(self._others),
            chance=checked.chance or 0.0,
            mismatch=checked.mismatch,
            strangers_as_near=as_near if len(self._others) >= FEWEST_TEXTS else None,
        )
        return verdict, f"{reason} That is for someone who makes the same changes in all texts."


def _scrubbed(draft: str) -> str:
    return replace_identifiers(draft, find_identifiers([draft])[0])


def _rewrite(
    revision: Revision,
    rewriter: CheckedRewriter,
    ranks: Callable[[str], dict[int, int]],
    shared_passages: Callable[[], Sequence[Passage]],
) -> None:
    """Have sentences rewritten, a few at a time, until the writer's texts are well out of sight."""
    words = math.ceil(revision.words / _REWRITING_ROUNDS)
    for _ in range(_REWRITING_ROUNDS):
        passages = shared_passages()
        if not passages and min(ranks(revision.text).values(), default=math.inf) > _SAFE_RANK:
            return
        if not revision.rewrite_some(rewriter, passages, words):
            return
        revision.even_out()


def _best_among_strangers(ranks: dict[int, int], chosen: set[int]) -> int | None:
    """Give the best rank of the chosen texts, as if the writer's others were not there."""
    best = min((rank for number, rank in ranks.items() if number in chosen), default=None)
    return None if best is None else best - sum(rank < best for rank in ranks.values())
