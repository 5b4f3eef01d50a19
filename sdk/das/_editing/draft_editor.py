"""One round of edits: scores the words of some drafts, and hands each to an editor."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

import numpy as np

from das._editing.drafts import Draft, Editor
from das_linking.explaining.word_scores import Guide
from das_linking.features.counts import Spans

#: The share of its words that a text loses before it is scored and ranked anew.
STEP = 0.025

#: Each text's authors as numbers, by its position.
Authors = Sequence[frozenset[int]] | Mapping[int, frozenset[int]]


class DraftEditor:
    """Edits drafts, by position. Its guide knows them and the `known` texts, and no others.

    The known texts are evened out already, and are never changed.
    """

    def __init__(
        self,
        drafts: Mapping[int, Draft],
        authors: Authors,
        editor: Editor,
        known: Sequence[tuple[str, frozenset[int]]] = (),
    ) -> None:
        self.drafts = drafts
        self._editor = editor
        self._places = {position: place for place, position in enumerate(drafts)}
        self._texts = [*((draft.evened, authors[p]) for p, draft in drafts.items()), *known]

    @cached_property
    def _guide(self) -> Guide:
        return Guide([text for text, _ in self._texts], [authors for _, authors in self._texts])

    def edit(
        self,
        goals: Mapping[int, int],
        limits: Mapping[int, int],
        partners: Mapping[int, Collection[int]] | None = None,
    ) -> None:
        """Edit each draft until it has lost the words of its goal, and never more than its limit.

        `partners` has the drafts that some are linked to now.
        """
        wanted = [p for p, goal in goals.items() if self.drafts[p].lost < min(goal, limits[p])]
        if not wanted:
            return
        changed = [p for p, draft in self.drafts.items() if draft.pieces is not draft.original]
        shown = {position: self.drafts[position].unmasked for position in {*wanted, *changed}}
        words = {
            self._places[p]: Spans(np.array(shown[p].starts), np.array(shown[p].ends))
            for p in wanted
        }
        linked = {
            self._places[p]: [self._places[other] for other in others]
            for p, others in (partners or {}).items()
        }
        edited = {self._places[p]: one.text for p, one in shown.items()}
        scores = self._guide.score(edited, words, linked)
        for p in wanted:
            self._editor.edit(self.drafts[p], scores[self._places[p]], goals[p], limits[p])
