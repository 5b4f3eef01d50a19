"""What an adversary is given for one attack, and what it must offer."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

from das._measure.attacks import AdversaryResult, Attack
from das._measure.corpus import LabelledCorpus
from das._measure.ranker import Ranker
from das_linking.ranking.profiles import Pooler


@dataclass(frozen=True)
class Setting:
    """A labelled corpus, and a ranker that has indexed its candidates."""

    corpus: LabelledCorpus
    ranker: Ranker
    #: How many targets to try. None means all.
    queries: int | None = None
    #: The texts that an adversary sees in place of some targets, by position.
    shown: Mapping[int, str] = field(default_factory=dict)

    @cached_property
    def pooler(self) -> Pooler:
        """Pools the documents, which it has by position, and after them the texts that are shown."""
        ids = [document.id for document in self.corpus.documents]
        return self.ranker.pooler(ids, list(self.shown.values()))

    def as_target(self, position: int) -> int:
        """The place in the layout of the text that an adversary sees for this target."""
        return self._shown_places.get(position, position)

    @cached_property
    def _shown_places(self) -> dict[int, int]:
        return {p: place for place, p in enumerate(self.shown, start=len(self.corpus.documents))}


class Adversary(Protocol):
    """One way of finding out who wrote a text."""

    #: What it holds, as the name of a table's row.
    holds: str
    #: Whether each guess is about one row. An account's fate is no single row's.
    by_row: bool
    #: Whether it chooses among authors whose labelled texts it holds, as an outsider does.
    names_authors: bool

    def deed(self, result: AdversaryResult) -> str:
        """What it does when it succeeds, as the words after "someone who"."""

    def attack(self, setting: Setting) -> Attack | None:
        """Make its guesses. It returns None where it finds nothing to try."""
