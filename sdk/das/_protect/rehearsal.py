"""Measures the outsider, who holds texts that the cure never saw.

The real release cannot show that, since all of its texts guided it. So every author's texts are
dealt into folds. Each fold is cured anew, by a guide that knows that fold alone, and the adversary
holds the other folds, prepared in the same way.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import median_low

from das._measure.adversaries import TEXT, outside_adversaries
from das._measure.attacks import Attack, Rate
from das._measure.exposed import PRECISION
from das._measure.folds import deal, tied_groups
from das._measure.guesses import Guess
from das._measure.texts import Labelled, attack_texts, labelled_corpus
from das._protect.corpus import Corpus, Row
from das._protect.evidence import can_be_trusted, found_among, is_enough
from das_linking.features.counts import RememberedCounts

# Rank@10 from outside is no finding, so a sample of each fold serves.
_SEARCHED_TARGETS = 400
# Long texts are always easier to name, so they fail only beyond this share.
_MOST_NAMED = 0.3


@dataclass(frozen=True)
class Fold:
    """Some of every author's texts, in the forms that a rehearsal needs."""

    #: As they would be released, by keys that no other fold has.
    released: Mapping[int, Labelled]
    #: As an adversary who held them would prepare them.
    held: Sequence[Labelled]


@dataclass(frozen=True)
class Outsider:
    """The attacks of someone who holds other texts by the same authors."""

    attacks: Mapping[str, Attack]
    #: Whether it holds real public texts, and not a fold of the corpus.
    is_public: bool = False
    #: The number of folds behind it, where that is not the cure's usual one.
    folds: int = 0
    #: The keys of the targets that are, or are cut from, the longest texts.
    longest: Collection[int] = ()

    def __bool__(self) -> bool:
        return bool(self._naming)

    @property
    def _naming(self) -> dict[str, Attack]:
        return {name: attack for name, attack in self.attacks.items() if name != TEXT}

    @property
    def strongest(self) -> str:
        """The name of the adversary whose first guess is most often right."""
        return max(self._naming, key=lambda name: self.attacks[name].right().above_chance)

    @property
    def named(self) -> Rate:
        return self.attacks[self.strongest].right()

    def exposed(self, precision: float) -> Rate:
        rates = (attack.exposed(precision) for attack in self._naming.values())
        return max(rates, key=lambda rate: rate.above_chance)

    def named_among_longest(self, limit: float) -> float | None:
        """Measure how often it names the longest texts, where that is far over the limit."""
        return found_among(self.attacks[self.strongest], 1, self.longest, max(limit, _MOST_NAMED))

    def exceeds(self, limit: float, margin: float = 0.0) -> bool:
        """Say whether it names or exposes too many, with `margin` added to the share that it names."""
        if not (self and can_be_trusted(named := self.named)):
            return False
        return (
            named.above_chance + margin > limit
            or self.named_among_longest(limit) is not None
            or self.exposed(PRECISION).above_chance > limit
        )

    def on(self, keys: Collection[int]) -> "Outsider":
        """The same attacks, on these targets alone."""
        attacks = {name: attack.on(keys) for name, attack in self.attacks.items()}
        return replace(self, attacks={name: one for name, one in attacks.items() if one.guesses})


def deal_rows(rows: Sequence[Row], count: int, seed: int) -> list[list[int]]:
    """Deal the rows' places into folds, evenly for each author. Near-duplicates stay together."""
    if not rows:
        return []
    texts = {place: Labelled(row.draft.evened, row.authors) for place, row in enumerate(rows)}
    corpus = labelled_corpus(texts, seed=seed, copies=False)
    folds = deal(corpus, tied_groups(corpus, corpus.present), count, f"{seed}/outside")
    return [sorted(int(corpus.originals[position].id) for position in fold) for fold in folds]


def texts_held(corpus: Corpus, folds: int, seed: int, *, public: bool) -> int:
    """Find the median number of texts by a target's author that the outsider holds."""
    if public:
        authors = {author for row in corpus.rows for author in row.authors}
        counts = Counter(author for row in corpus.public for author in row.authors & authors)
        return median_low(counts.values())
    rows = [row for _, row in corpus.trial_rows()]
    works: dict[int, list[int]] = defaultdict(list)
    for number, fold in enumerate(deal_rows(rows, folds, seed)):
        for place in fold:
            works[min(rows[place].authors, default=0)].append(number)
    held = [len(own) - own.count(number) for own in works.values() for number in own]
    return median_low([texts for texts in held if texts] or [0])


def rehearse(folds: Sequence[Fold], seed: int) -> Outsider:
    """Have the outsider name the authors of each fold, from the other folds."""
    return Outsider(_attack_folds(folds, outside_adversaries(), seed, None))


def search_from_outside(outsider: Outsider, folds: Sequence[Fold], seed: int) -> Outsider:
    """Add the text adversary, who searches the other folds for a sample of each one's texts."""
    found = _attack_folds(folds, [TEXT], seed, _SEARCHED_TARGETS)
    return replace(outsider, attacks={**outsider.attacks, **found})


def from_outside(released: Mapping[int, Labelled], held: Sequence[Labelled], seed: int) -> Outsider:
    """Have an outsider who holds public texts name the authors of the released ones."""
    if not (held and released):
        return Outsider({})
    return Outsider(attack_texts(released, outside_adversaries(), held=held, seed=seed), True)


def _attack_folds(
    folds: Sequence[Fold], adversaries: Sequence[str], seed: int, queries: int | None
) -> dict[str, Attack]:
    guesses: dict[str, list[Guess]] = defaultdict(list)
    counts = RememberedCounts()
    for fold in folds:
        held = [text for other in folds if other is not fold for text in other.held]
        if held and fold.released:
            attacks = attack_texts(
                fold.released, adversaries, held=held, seed=seed, queries=queries, counts=counts
            )
            for name, attack in attacks.items():
                guesses[name] += attack.guesses
    return {name: Attack(own) for name, own in guesses.items()}


def worst(outsiders: Iterable[Outsider], limit: float) -> Outsider:
    """Choose the outsider who counts: one over the limit, or else with evidence, who names most."""

    def weight(one: Outsider) -> tuple[bool, bool, float]:
        return one.exceeds(limit), is_enough(one.named), one.named.above_chance

    return max(filter(None, outsiders), key=weight, default=Outsider({}))
