"""The cure for whole texts: mask words, and at last withhold rows, until few are linked."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain

from das._editing.draft_editor import STEP, DraftEditor
from das._editing.drafts import Draft, Masker
from das._measure.attacks import LINKED_WITHIN, Attack, Rate
from das._measure.texts import DEPTH, Labelled
from das._protect.corpus import Row, as_evened
from das._protect.cures.cured import Cured, Job, Released, find_links
from das._protect.cures.withholding import partners_of, riskiest
from das._protect.evidence import longest
from das._protect.outcome import Step
from das._protect.rehearsal import (
    Fold,
    Outsider,
    deal_rows,
    from_outside,
    rehearse,
    search_from_outside,
    worst,
)
from das_linking.features.counts import RememberedCounts

#: The outsider holds two thirds of each author's texts.
FOLDS = 3

# The part of the limit on change that is spent evenly, and the most steps that the limit is cut into.
_EVEN_PART = 2 / 3
_STEPS = 6
_MAX_AIMED_ROUNDS = 8
_MAX_WITHHOLDINGS = 12
# Other links take the place of broken ones, so each withholding aims a little below the target.
_WITHHOLDING_AIM = 0.95


def mask_whole_texts(job: Job) -> Cured:
    """Cure a corpus, and then rehearse the same losses against an outsider."""
    masking = _Masking(job)
    masking.edit()
    masking.withhold()
    corpus = job.corpus
    drafts = masking.released
    job.report("measuring the outside adversary")
    trial = corpus.trial_rows()
    texts = {p: Labelled(draft.text, corpus.rows[p].authors) for p, draft in drafts.items()}
    by_public = from_outside(texts, as_evened(corpus.public), job.options.seed)
    rehearsed = _rehearse(job, trial, masking.losses)
    long_rows = longest(corpus.own)
    rehearsed = replace(rehearsed, longest=longest(dict(enumerate(row for _, row in trial))))
    outsider = worst([rehearsed, replace(by_public, longest=long_rows)], job.options.max_named)
    rows = {p: corpus.rows[p].draft for p in corpus.shared} | drafts
    return Cured(
        rows=[
            Released(p, corpus.rows[p].authors, draft.texts, draft.words, draft.lost)
            for p, draft in rows.items()
            if draft.pieces
        ],
        links=masking.links,
        linked_within=LINKED_WITHIN,
        outsider=outsider,
        longest=long_rows,
        steps=masking.steps,
        made=len(corpus.rows),
    )


def _rehearse(
    job: Job, trial: Sequence[tuple[int, Row]], losses: Sequence[Mapping[int, float]]
) -> Outsider:
    """Have each fold's texts lose as much as they did in the release, step by step.

    Withheld rows stay in: they were chosen for their links to the very texts that are held back here.
    """
    rows = [row for _, row in trial]
    folds = []
    for places in deal_rows(rows, FOLDS, job.options.seed):
        drafts = {place: rows[place].draft.fresh() for place in places}
        editor = DraftEditor(
            drafts, [row.authors for row in rows], job.editor, as_evened(job.corpus.known)
        )
        goals = [
            {place: round(lost[trial[place][0]] * draft.words) for place, draft in drafts.items()}
            for lost in losses
        ]
        for goal in goals:
            editor.edit(goal, goals[-1])
        released = {
            p: Labelled(draft.unmasked.text, rows[p].authors) for p, draft in drafts.items()
        }
        held = as_evened([rows[place] for place in places])
        # The adversary trains on its own paraphrases too. Its own masked texts would make it weaker.
        if not isinstance(job.editor, Masker):
            held += [released[place] for place, draft in drafts.items() if draft.lost]
        folds.append(Fold(released, held))
    return search_from_outside(rehearse(folds, job.options.seed), folds, job.options.seed)


class _Masking:
    """Brings a corpus's drafts to the target, and keeps a record of its steps."""

    def __init__(self, job: Job) -> None:
        corpus = job.corpus
        self._job = job
        self._goal = job.options.max_linked
        self._drafts = {position: row.draft.fresh() for position, row in corpus.own.items()}
        self._authors = [row.authors for row in corpus.rows]
        self._held = {"public": as_evened(corpus.public), "previous": as_evened(corpus.previous)}
        self._withheld: set[int] = set()
        self._counts = RememberedCounts()
        #: The latest search's attacks, their shares, and whether the first stage alone ranked.
        self.links: dict[str, Attack] = {}
        self._rates: dict[str, Rate] = {}
        self._is_quick = False
        self.steps: list[Step] = []
        #: For each round of edits, the share of its words that each draft had lost.
        self.losses: list[dict[int, float]] = []
        self._measure("evened", may_be_quick=True)

    @property
    def released(self) -> dict[int, Draft]:
        return {p: draft for p, draft in self._drafts.items() if p not in self._withheld}

    def edit(self) -> None:
        """First every text that is near a link loses the same share, and then only the linked ones.

        The first part takes out an author's habits, which is what helps against unseen texts. The
        second breaks the links that remain, in far fewer words.
        """
        if not self._can_gain():
            return
        most = self._job.options.change
        known = as_evened(self._job.corpus.known)
        editor = DraftEditor(self._drafts, self._authors, self._job.editor, known)
        limits = {position: draft.most_lost(most) for position, draft in self._drafts.items()}
        step = max(STEP, most / _STEPS)
        near: set[int] = set()
        level = 0.0
        while level < _EVEN_PART * most - 1e-9 and self._can_gain():
            near |= self._near_a_link()
            level = min(level + step, _EVEN_PART * most)
            editor.edit({p: round(level * self._drafts[p].words) for p in near}, limits)
            self._measure("edited", may_be_quick=True)

        for _ in range(_MAX_AIMED_ROUNDS):
            partners = self._partners()
            lost = {p: self._drafts[p].lost for p in partners if self._drafts[p].lost < limits[p]}
            if not (lost and self._can_gain()):
                break
            goals = {p: lost[p] + math.ceil(step * self._drafts[p].words) for p in lost}
            editor.edit(goals, limits, partners)
            if all(self._drafts[p].lost == lost[p] for p in lost):
                break
            self._measure("edited", may_be_quick=True)
        if self._is_quick:
            self._measure(self.steps.pop().stage)

    def withhold(self) -> None:
        """Withhold rows until the target holds. That is no use where guessing alone passes it."""
        size = len(self._job.corpus.rows)
        allowed = int(self._job.options.max_withheld * len(self._drafts))
        best = (self.links, self._highest(), set(self._withheld), len(self.steps))
        for _ in range(_MAX_WITHHOLDINGS):
            failing = [name for name, rate in self._rates.items() if rate.value > self._goal]
            room = allowed - len(self._withheld)
            if not failing or room <= 0 or any(self._rates[n].chance > self._goal for n in failing):
                break
            aim = _WITHHOLDING_AIM * self._goal
            self._withheld.update(riskiest(self.links[failing[0]].guesses, aim, room, size))
            self._measure("withheld")
            # Leaving nothing to measure is not the same as meeting the target.
            if len(self.links) < len(best[0]):
                break
            if self._highest() < best[1]:
                best = (self.links, self._highest(), set(self._withheld), len(self.steps))
        self.links, _, self._withheld, steps = best
        del self.steps[steps:]

    def _highest(self) -> float:
        return max((rate.value for rate in self._rates.values()), default=0)

    def _can_gain(self) -> bool:
        return any(rate.value > max(self._goal, rate.chance) for rate in self._rates.values())

    def _partners(self) -> dict[int, set[int]]:
        """Find both ends of every link, each with its other ends in the release."""
        partners: dict[int, set[int]] = defaultdict(set)
        for attack in self.links.values():
            for guess in attack.guesses:
                if guess.rank <= LINKED_WITHIN:
                    partners[guess.position].update(partners_of(guess))
                    for partner in partners_of(guess):
                        partners[partner].add(guess.position)
        return partners

    def _near_a_link(self) -> set[int]:
        near = set()
        # In a small corpus every text has one by its author among its hundred nearest.
        depth = min(DEPTH, max(LINKED_WITHIN, len(self._drafts) // 10))
        for attack in self.links.values():
            for guess in attack.guesses:
                if guess.rank <= depth:
                    near.update([guess.position, *partners_of(guess)])
        return near

    def _search(self, *, quick: bool) -> None:
        texts = {p: Labelled(draft.text, self._authors[p]) for p, draft in self.released.items()}
        self._counts.keep_only(one.text for one in chain(texts.values(), *self._held.values()))
        seed = self._job.options.seed
        self.links = find_links(texts, self._held, seed, quick=quick, counts=self._counts)
        self._rates = {name: attack.right(LINKED_WITHIN) for name, attack in self.links.items()}
        self._is_quick = quick

    def _measure(self, stage: str, *, may_be_quick: bool = False) -> None:
        """Index the release anew. The first stage alone serves where it shows that editing goes on."""
        self._job.report("protecting")
        self._search(quick=may_be_quick)
        if may_be_quick and not self._can_gain():
            self._search(quick=False)
        drafts = self.released.values()
        within = self._rates.get("within")
        self.steps.append(
            Step(
                stage=stage,
                changed=sum(one.lost for one in drafts) / max(sum(one.words for one in drafts), 1),
                withheld=len(self._withheld),
                within=within.value if within else None,
            )
        )
        losses = {p: draft.lost / max(draft.words, 1) for p, draft in self._drafts.items()}
        if losses not in self.losses[-1:]:
            self.losses.append(losses)
