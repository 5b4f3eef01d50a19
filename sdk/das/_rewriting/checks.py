"""Decides whether a rewrite may stand for its passage. The checks count; none of them reads."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from das._editing.conventions import Conventions
from das._editing.languages import UNKNOWN
from das._identifiers import Identifier, NameModel, find_identifiers
from das._measure.in_memory import Encoder
from das._rewriting.facts import Facts

_SHORTEST = 0.6
_LONGEST = 1.5
_SPARE_WORDS = 3
# The share of each side's stems that the other must have. An encoder sees through synonyms, so
# fewer do with one.
_LEAST_OVERLAP = 0.5
_LEAST_OVERLAP_WITH_ENCODER = 0.3
_LEAST_COSINE = 0.75


def _same_numbers(old: Facts, new: Facts) -> bool:
    def forms(facts: Facts) -> tuple[list[str], list[str]]:
        """Give the numbers with "one" left out, and with it read as a number."""
        return (
            [number for number in facts.numbers if number != "one"],
            ["1" if number == "one" else number for number in facts.numbers],
        )

    pairs = zip(forms(old), forms(new), strict=True)
    return old.signs == new.signs and any(before == after for before, after in pairs)


def _like_length(old: Facts, new: Facts) -> bool:
    shortest = max(_SHORTEST * old.words - _SPARE_WORDS / 2, 1)
    return shortest <= new.words <= _LONGEST * old.words + _SPARE_WORDS


def _same_language(old: Facts, new: Facts) -> bool:
    is_unclear = UNKNOWN in (old.language, new.language)
    return new.is_readable and (is_unclear or old.language == new.language)


#: Each cause of failure, and the test that a rewrite must pass to avoid it.
_TESTS: dict[str, Callable[[Facts, Facts], bool]] = {
    "unchanged": lambda old, new: old.wording != new.wording,
    "language": _same_language,
    "length": _like_length,
    "placeholders": lambda old, new: old.placeholders == new.placeholders,
    "quotations or code": lambda old, new: (old.quotations, old.code) == (new.quotations, new.code),
    "numbers": _same_numbers,
    "negations": lambda old, new: old.negations == new.negations,
    # A model is apt to answer a question, in the question's own words.
    "questions": lambda old, new: old.asks == new.asks,
}


@dataclass(frozen=True)
class Checks:
    """The checks, with what they know of the corpus and the models that help them."""

    conventions: Conventions
    #: The kinds of identifier that may stay, where the passage has them too.
    allow: Collection[str] = ()
    name_model: NameModel | None = None
    meaning: Encoder | None = None

    def faults(self, pairs: Sequence[tuple[Facts, Facts]]) -> list[str]:
        """Name the first check that each passage's rewrite fails, or nothing where it passes all."""
        faults = [
            next((cause for cause, passes in _TESTS.items() if not passes(*pair)), "")
            for pair in pairs
        ]
        for cause, test in (("identifiers", self._name_no_one), ("meaning", self._mean_the_same)):
            left = [place for place, fault in enumerate(faults) if not fault]
            results = test([pairs[place] for place in left]) if left else []
            for place, passes in zip(left, results, strict=True):
                faults[place] = "" if passes else cause
        return faults

    def _name_no_one(self, pairs: Sequence[tuple[Facts, Facts]]) -> list[bool]:
        found = find_identifiers([new.text for _, new in pairs], name_model=self.name_model)

        def may_stay(one: Identifier, old: Facts) -> bool:
            return one.kind in self.allow and one.text in old.text

        return [
            all(may_stay(one, old) for one in own)
            for (old, _), own in zip(pairs, found, strict=True)
        ]

    def _mean_the_same(self, pairs: Sequence[tuple[Facts, Facts]]) -> list[bool]:
        overlaps = [_overlap(old.stems, new.stems) for old, new in pairs]
        if self.meaning is None:
            return [overlap >= _LEAST_OVERLAP for overlap in overlaps]
        before = self.meaning.encode([old.text for old, _ in pairs])
        after = self.meaning.encode([new.text for _, new in pairs])
        return [
            overlap >= _LEAST_OVERLAP_WITH_ENCODER and cosine >= _LEAST_COSINE
            for overlap, cosine in zip(overlaps, (before * after).sum(axis=1).tolist(), strict=True)
        ]


def _overlap(old: set[str], new: set[str]) -> float:
    """Measure the lower of the share that was kept, and the share that is not new."""
    return len(old & new) / max(len(old), len(new)) if old or new else 1.0
