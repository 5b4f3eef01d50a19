"""Some texts on their way to being passages, with a guide that knows those texts and no others."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from das._editing.draft_editor import STEP, DraftEditor
from das._editing.drafts import Masker
from das._measure.shared_rows import shared_rows
from das._measure.texts import Labelled
from das._protect.corpus import Row, as_evened
from das._protect.cures.cured import Job
from das._protect.cures.cutting import Passage, cut
from das._protect.cures.giveaways import giveaway_scores
from das._protect.rehearsal import Fold
from das.processes import BATCH_TEXTS


def plain_passages(rows: list[Row], words: int) -> list[Labelled]:
    """Cut rows as an adversary would who holds them."""
    return [
        Labelled(passage.text, row.authors)
        for row in rows
        for passage in cut(row.draft, words, edited=False)
    ]


class PassageSet:
    """The passages of some rows. Each has a key, counted from `first_key`."""

    def __init__(self, job: Job, rows: Mapping[int, Row], first_key: int = 0) -> None:
        self._job = job
        self._rows = rows
        self._first_key = first_key
        self._drafts = {place: row.draft.fresh() for place, row in rows.items()}
        authors = {place: row.authors for place, row in rows.items()}
        self._editor = DraftEditor(self._drafts, authors, job.editor, as_evened(job.corpus.known))
        self._change = 0.0
        #: Masks move no border between passages, so each keeps its key. A paraphrase may.
        self._uses_masks = isinstance(job.editor, Masker)
        #: The keys of those that were rewritten, and of those whose rewriting failed.
        self.rewritten: set[int] = set()
        self.failed: set[int] = set()
        self._cut()
        self._plain = self.labelled(self.passages)

    def mask(self, change: float) -> None:
        """Have every text lose this share of its words, a step at a time."""
        limits = {place: draft.most_lost(change) for place, draft in self._drafts.items()}
        while self._change < change:
            self._change = min(self._change + 2 * STEP, change)
            goals = {p: round(self._change * draft.words) for p, draft in self._drafts.items()}
            self._editor.edit(goals, limits)
        if change:
            self._cut()
            if not self._uses_masks:
                vars(self).pop("_riskiest_first", None)

    def rewrite(self, share: float) -> None:
        """Rewrite this share of the passages, the plainest giveaways first."""
        assert self._job.rewrite
        keys = self._riskiest_first[: int(share * len(self.passages))]
        answers = self._job.rewrite([self.passages[key].unmasked for key in keys])
        for key, answer in zip(keys, answers, strict=True):
            (self.rewritten if answer else self.failed).add(key)
            if answer:
                old = self.passages[key]
                self.passages[key] = replace(old, text=answer, unmasked=answer, masked=0)
        vars(self).pop("_riskiest_first", None)

    def kept(self, withheld: float) -> set[int]:
        """Choose the passages that stay when this share is withheld. Failed rewritings never do."""
        count = int(withheld * len(self.passages))
        if count <= len(self.failed):
            return self.passages.keys() - self.failed
        return self.passages.keys() - self.failed - set(self._riskiest_first[:count])

    def cut_from(self, places: Collection[int]) -> set[int]:
        """Find the keys of the passages of these rows."""
        return {key for key, place in self.sources.items() if place in places}

    def authors(self, key: int) -> frozenset[int]:
        """Give a passage's authors. A row without a label counts as an author of its own."""
        place = self.sources[key]
        return self._rows[place].authors or frozenset([-1 - place])

    def labelled(self, keys: Iterable[int]) -> dict[int, Labelled]:
        """Give these passages as an adversary reads them, in the order of their keys."""
        return {
            key: Labelled(self.passages[key].unmasked, self.authors(key)) for key in sorted(keys)
        }

    def as_fold(self, keys: Iterable[int]) -> Fold:
        """Release these passages. An adversary trains on all as they were cut, and as rewritten.

        It leaves its own unmasked, since training on masked ones makes it weaker.
        """
        now = self.labelled(self.passages)
        unedited = set(self._plain.values())
        keys_edited = sorted(self.rewritten) if self._uses_masks else now
        edited = [now[key] for key in keys_edited if now[key] not in unedited]
        return Fold({key: now[key] for key in sorted(keys)}, [*self._plain.values(), *edited])

    def _cut(self) -> None:
        words = self._job.options.passage_words
        found = []
        for done, (place, draft) in enumerate(self._drafts.items()):
            found += [(place, passage) for passage in cut(draft, words)]
            if done % BATCH_TEXTS == 0:
                self._job.on_progress("cutting passages", done, len(self._drafts))
        keyed = list(enumerate(found, start=self._first_key))
        self.passages: dict[int, Passage] = {key: passage for key, (_, passage) in keyed}
        #: The place of each passage's row.
        self.sources = {key: place for key, (place, _) in keyed}

    @cached_property
    def _riskiest_first(self) -> list[int]:
        """Order the keys for withholding. What many authors write word for word comes last.

        Passages are scored as they were before their masks. Those hide just what the guide knows
        of an author, and an outsider knows other things.
        """
        keys = list(self.passages)
        sources = list(self.sources.values())
        edited = self.rewritten if self._uses_masks else keys
        scored = self._plain | self.labelled(edited)
        texts = [scored[key] for key in keys]
        known = plain_passages(self._job.corpus.known, self._job.options.passage_words)
        scores = giveaway_scores(texts, sources, known, self._job.on_progress)
        for group in shared_rows([one.text for one in texts], [one.authors for one in texts]):
            scores[group] = -np.inf
        scores[[key in self.failed for key in keys]] = np.inf
        return [keys[place] for place in np.argsort(-scores, kind="stable").tolist()]
