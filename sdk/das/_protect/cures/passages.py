"""The cure that releases shuffled passages, and withholds those that give their author away.

How much to mask, rewrite and withhold is found in a rehearsal on the two halves of each author's
texts. The real release then gets as much, by a guide that knows all of them.
"""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from statistics import fmean

from das._measure.attacks import Attack
from das._measure.texts import Labelled
from das._protect.corpus import Row
from das._protect.cures.cured import Cured, Job, Released, find_links
from das._protect.cures.cutting import Passage, cut
from das._protect.cures.passage_set import PassageSet, plain_passages
from das._protect.evidence import is_enough, longest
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

#: With more folds, each one's guide would know too little to show what the real one achieves.
FOLDS = 2
#: A passage is linked when its nearest from another text is by its author. Among dozens of passages
#: by each author, ten nearest would say little.
LINKED_WITHIN = 1

_SEARCHED_PASSAGES = 2000
_WITHHOLDING_STEP = 0.01
_RELINKING_STEP = 0.05
# Masks cost fewer words than withholding would, up to about this share of what that needs.
_MASKS_FOR_WITHHOLDING = 0.4
# The rehearsal's outsider holds half of each author's texts, and a real one may hold more. So the
# cure aims below the limit by the interval's reach, or at most by this share of the limit.
_MARGIN = 0.15
# With masks, the rehearsal's guide is so much weaker than the real one that its figure errs high.
_MARGIN_WITH_MASKS = 0.05
# Where less than this is withheld, the guide hardly matters, and half of an author's texts would be
# too weak an outsider. Then a second one is tried, with this many folds.
_BARELY_GUIDED = 0.05
_MOST_FOLDS = 4
# A fold's keys start at a multiple of this, so that no two folds share one.
_KEYS_A_FOLD = 1 << 40


def release_passages(job: Job) -> Cured:
    """Cut a corpus into passages, and edit or withhold as few of them as the targets need."""
    options = job.options
    corpus = job.corpus
    if not corpus.own:
        return _cured(job, None, set(), {}, Outsider({}), [])
    rehearsal = _Rehearsal(job.on(job.measured.corpus))
    rehearsal.edit()
    withheld = rehearsal.least_withheld()

    real = PassageSet(job, corpus.own)
    real.mask(rehearsal.change)
    if rehearsal.rewritten:
        real.rewrite(rehearsal.rewritten)
    held = {
        "public": plain_passages(list(job.measured.corpus.public), options.passage_words),
        "previous": plain_passages(list(job.measured.corpus.previous), options.passage_words),
    }
    tried = real.cut_from(job.measured.positions)
    by_public = from_outside(real.labelled(tried), held["public"], options.seed)
    long_passages = real.cut_from(longest(corpus.own))
    by_public = replace(by_public, longest=long_passages)
    on_release = [by_public]
    if withheld < _BARELY_GUIDED and not (rehearsal.change or rehearsal.rewritten):
        on_release.append(replace(_with_most_texts(job, real), longest=long_passages))
    for outsider in filter(None, on_release):
        withheld = _least(job, partial(_on_kept, outsider, real), withheld)
    counts = RememberedCounts()
    while True:
        job.report("measuring the release")
        kept = real.kept(withheld)
        sources = {key: real.sources[key] for key in sorted(kept & tried)}
        texts = {key: Labelled(real.passages[key].text, real.authors(key)) for key in sources}
        links = find_links(texts, held, options.seed, queries=_SEARCHED_PASSAGES, counts=counts)
        rejoined = _rejoined(links.get("within"), sources)
        links = _across_texts(links, sources)
        if withheld >= options.max_withheld or not _too_linked(links, options.max_linked):
            break
        withheld = min(withheld + _RELINKING_STEP, options.max_withheld)

    rehearsed = rehearsal.with_search(withheld)
    outsider = worst([rehearsed, *(one.on(kept) for one in on_release)], options.max_named)
    if outsider.folds:
        # Only the rehearsal has the text adversary's search.
        outsider = replace(outsider, attacks={**rehearsed.attacks, **outsider.attacks})
    steps = rehearsal.steps
    if len(kept) < len(real.passages):
        steps.append(rehearsal.step("withheld", outsider, len(real.passages) - len(kept)))
    cured = _cured(job, real, kept, links, outsider, steps)
    return replace(cured, rejoined=rejoined, longest=long_passages)


class _Rehearsal:
    """The cure on each half of every author's texts, against someone who holds the other half."""

    def __init__(self, job: Job) -> None:
        self._job = job
        rows = [row for _, row in job.corpus.trial_rows()]
        self._longest = longest(dict(enumerate(rows)))
        self._halves = [
            PassageSet(job, {place: rows[place] for place in places}, number * _KEYS_A_FOLD)
            for number, places in enumerate(deal_rows(rows, FOLDS, job.options.seed))
        ]
        #: The share of words that were masked, and of passages that were rewritten.
        self.change = 0.0
        self.rewritten = 0.0
        self.steps: list[Step] = []
        self._attack("cut")

    def edit(self) -> None:
        """Mask, and then rewrite, while the outsider does too well."""
        options = self._job.options
        if options.change and (needed := self.least_withheld()):
            self._mask(min(_MASKS_FOR_WITHHOLDING * needed, options.change))
        if self._job.rewrite and (share := self.least_withheld()):
            self.rewritten = share
            for half in self._halves:
                half.rewrite(share)
            self._attack("rewritten")

    def least_withheld(self) -> float:
        return _least(self._job, self.at, 0.0)

    def at(self, withheld: float) -> Outsider:
        """The attacks on what stays of each half when this share is withheld."""
        return self._outsider.on(set().union(*(half.kept(withheld) for half in self._halves)))

    def with_search(self, withheld: float) -> Outsider:
        """The same, with the text adversary's search among the passages that the outsider holds."""
        folds = [half.as_fold(half.kept(withheld)) for half in self._halves]
        return search_from_outside(self.at(withheld), folds, self._job.options.seed)

    def step(self, stage: str, outsider: Outsider, withheld: int = 0) -> Step:
        passages = [one for half in self._halves for one in half.passages.values()]
        changed = sum(one.masked for one in passages) / max(sum(one.words for one in passages), 1)
        named = outsider.named.value if outsider else None
        return Step(stage=stage, changed=changed, withheld=withheld, within=None, named=named)

    def _mask(self, change: float) -> None:
        self.change = change
        for half in self._halves:
            half.mask(change)
        self._attack("edited")

    def _attack(self, stage: str) -> None:
        self._job.report("measuring the outside adversary")
        folds = [half.as_fold(half.passages) for half in self._halves]
        keys = set().union(*(half.cut_from(self._longest) for half in self._halves))
        self._outsider = replace(rehearse(folds, self._job.options.seed), longest=keys)
        self.steps.append(self.step(stage, self._outsider))


def _with_most_texts(job: Job, real: PassageSet) -> Outsider:
    """Attack the release itself, as someone who holds most of each author's other texts.

    Those texts guide any withholding, so its figures count only where they are the worse ones.
    """
    job.report("measuring the outside adversary")
    rows = {p: row for p, row in job.corpus.own.items() if p in job.measured.positions}
    positions = list(rows)
    folds = []
    for places in deal_rows(list(rows.values()), _MOST_FOLDS, job.options.seed):
        own = real.labelled(real.cut_from({positions[p] for p in places}))
        folds.append(Fold(own, list(own.values())))
    return replace(rehearse(folds, job.options.seed), folds=_MOST_FOLDS)


def _on_kept(outsider: Outsider, real: PassageSet, withheld: float) -> Outsider:
    return outsider.on(real.kept(withheld))


def _passes(job: Job, outsider: Outsider) -> bool:
    """Say whether the target holds with a margin, or nothing can be shown either way."""
    if not outsider or not is_enough(named := outsider.named):
        return True
    limit = job.options.max_named
    most = limit * (_MARGIN_WITH_MASKS if job.options.change else _MARGIN)
    return not outsider.exceeds(limit, min(named.interval[1] - named.value, most))


def _least(job: Job, outsider_at: Callable[[float], Outsider], start: float) -> float:
    """Find the least share from `start` whose withholding passes, or else the most that is allowed."""
    most = job.options.max_withheld
    share = start
    while share < most and not _passes(job, outsider_at(share)):
        share = round(share + _WITHHOLDING_STEP, 6)
    return min(share, most)


def _too_linked(links: Mapping[str, Attack], limit: float) -> bool:
    rates = [attack.right(LINKED_WITHIN) for attack in links.values()]
    return any(is_enough(rate) and rate.chance <= limit < rate.value for rate in rates)


def _cured(
    job: Job,
    real: PassageSet | None,
    kept: set[int],
    links: Mapping[str, Attack],
    outsider: Outsider,
    steps: Sequence[Step],
) -> Cured:
    corpus = job.corpus
    words = job.options.passage_words
    rows = [
        _released(position, corpus.rows[position], passage)
        for position in sorted(corpus.shared)
        for passage in cut(corpus.rows[position].draft, words)
    ]
    made = len(rows)
    if real:
        made += len(real.passages)
        for key in sorted(kept):
            source = real.sources[key]
            rows.append(_released(source, corpus.rows[source], real.passages[key]))
    return Cured(
        rows=rows,
        links=links,
        linked_within=LINKED_WITHIN,
        outsider=outsider,
        steps=steps,
        made=made,
        rewritten=len(real.rewritten & kept) if real else 0,
    )


def _released(position: int, row: Row, passage: Passage) -> Released:
    texts = [
        passage.text if column == passage.column else "" for column in range(len(row.scrubbed))
    ]
    return Released(position, row.authors, texts, passage.words, passage.masked)


def _rejoined(within: Attack | None, sources: Mapping[int, int]) -> tuple[float, float] | None:
    """Measure how often a passage's nearest is from the same text, and what guessing gives."""
    if within is None:
        return None
    sizes = Counter(sources.values())
    hits = [
        any(
            rank == 1 and sources[key] == sources[guess.position]
            for key, rank in guess.found.items()
        )
        for guess in within.guesses
    ]
    chances = [(sizes[sources[guess.position]] - 1) / guess.candidates for guess in within.guesses]
    return fmean(hits), fmean(chances)


def _across_texts(links: Mapping[str, Attack], sources: Mapping[int, int]) -> dict[str, Attack]:
    """Take a passage's own text out of its candidates. `_rejoined` measures those links."""
    sizes = Counter(sources.values())
    guesses = []
    for guess in links["within"].guesses if "within" in links else ():
        source = sources[guess.position]
        rank = min(
            (n for key, n in guess.found.items() if sources[key] != source), default=math.inf
        )
        ahead = sum(n < rank for key, n in guess.found.items() if sources[key] == source)
        candidates = guess.candidates - (sizes[source] - 1)
        if (right := guess.right_choices - (sizes[source] - 1)) > 0:
            guess = replace(guess, candidates=candidates, right_choices=right)
            guesses.append(replace(guess, rank=rank - ahead, chance=right / candidates))
    others = {name: attack for name, attack in links.items() if name != "within"}
    return {"within": Attack(guesses), **others} if guesses else others
