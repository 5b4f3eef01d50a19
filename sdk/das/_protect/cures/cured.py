"""What a cure is given, and what it returns."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from das._editing.drafts import Editor
from das._measure.adversaries import TEXT
from das._measure.attacks import Attack
from das._measure.texts import DEPTH, Labelled, attack_texts
from das._protect.corpus import Corpus
from das._protect.outcome import Step
from das._protect.rehearsal import Outsider
from das._protect.sampling import Measured
from das._protect.settings import ProtectOptions
from das_linking.batching import OnProgress, ignore_progress
from das_linking.features.counts import RememberedCounts


@dataclass(frozen=True)
class Job:
    """A corpus to cure, and the means to do it."""

    corpus: Corpus
    options: ProtectOptions
    editor: Editor
    #: The part of the corpus on which the risk is measured.
    measured: Measured
    on_progress: OnProgress = ignore_progress
    #: Takes passages, and returns each one rewritten, or empty where that failed.
    rewrite: Callable[[Sequence[str]], Sequence[str]] | None = None

    def report(self, stage: str) -> None:
        """Tell of a stage as it begins."""
        self.on_progress(stage, 0, 0)

    def on(self, corpus: Corpus) -> "Job":
        """The same job for all of another corpus."""
        return replace(self, corpus=corpus, measured=Measured.whole(corpus))


@dataclass(frozen=True)
class Released:
    """One row of a release: a whole text, or a passage."""

    #: The position of the row that it came from.
    source: int
    authors: frozenset[int]
    #: Each text column.
    texts: Sequence[str] = field(repr=False)
    #: Its words before any edit, and how many of them were masked or rewritten.
    words: int
    lost: int = 0

    @property
    def labelled(self) -> Labelled:
        return Labelled("\n\n".join(filter(None, self.texts)), self.authors)


@dataclass(frozen=True, kw_only=True)
class Cured:
    """A release, and the attacks on it."""

    rows: Sequence[Released]
    #: The text adversary's attacks, by what it searches: "within", "public" or "previous".
    links: Mapping[str, Attack]
    #: A row is linked when one by its author is among this many nearest.
    linked_within: int
    outsider: Outsider
    #: The keys of the targets of `links` that are, or are cut from, the longest texts.
    longest: Collection[int] = ()
    steps: Sequence[Step] = ()
    #: How many rows it had, before any was withheld.
    made: int
    #: The share of passages whose nearest is from the same text, and what guessing gives.
    rejoined: tuple[float, float] | None = None
    rewritten: int = 0


def find_links(
    texts: Mapping[int, Labelled],
    held: Mapping[str, Sequence[Labelled]],
    seed: int,
    *,
    queries: int | None = None,
    quick: bool = False,
    depth: int = DEPTH,
    counts: RememberedCounts | None = None,
) -> dict[str, Attack]:
    """Search for each text among the others, and among each set of texts that is `held`."""
    searched = {"within": (), **{name: own for name, own in held.items() if own}}
    found = {
        name: attack_texts(
            texts,
            [TEXT],
            held=own,
            seed=seed,
            queries=queries,
            quick=quick,
            depth=depth,
            counts=counts,
        )
        for name, own in searched.items()
    }
    return {name: attacks[TEXT] for name, attacks in found.items() if attacks}
