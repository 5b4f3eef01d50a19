"""The adversary who holds one text, and searches for others by its author."""

import math
from collections.abc import Sequence

from das._measure.attacks import AdversaryResult, Attack
from das._measure.corpus import Case, LabelledCorpus
from das._measure.guesses import Guess
from das._measure.setting import Setting
from das._types import Match, SearchResult
from das.wording import count

# Nobody reads further for a match that is worth naming.
_READ_MATCHES = 20


class TextAdversary:
    """Ranks every candidate by its style, and takes the nearest."""

    holds = "One text"
    by_row = True
    names_authors = False

    def deed(self, result: AdversaryResult) -> str:
        others = count(result.candidates, "other")
        return f"holds one text and searches {others} picks one by its author"

    def attack(self, setting: Setting) -> Attack | None:
        corpus = setting.corpus
        cases = [
            corpus.outside_case(position, setting.shown[position])
            if position in setting.shown
            else corpus.case(position, corpus.among)
            for position in corpus.eligible[: setting.queries]
        ]
        if not cases:
            return None
        results = setting.ranker.nearest([case.target for case in cases])
        return Attack.of(guesses_from(corpus, cases, results), corpus.seed)


def guesses_from(
    corpus: LabelledCorpus, cases: Sequence[Case], results: Sequence[SearchResult]
) -> list[Guess]:
    """Read each case's ranking as a guess."""
    guesses = []
    for case, result in zip(cases, results, strict=True):
        own = [match for match in result.matches if match.id in case.siblings]
        guesses.append(
            Guess(
                position=case.position,
                author=case.author,
                rank=own[0].rank if own else math.inf,
                chance=len(case.siblings) / case.candidates,
                candidates=case.candidates,
                right_choices=len(case.siblings),
                confidence=result.matches[0].score if result.matches else -math.inf,
                own_score=_best([match for match in own if match.rank <= _READ_MATCHES]),
                best_stranger=_best([m for m in result.matches if m.id not in case.siblings]),
                found={corpus.positions[match.id]: match.rank for match in own},
            )
        )
    return guesses


def _best(matches: Sequence[Match]) -> float:
    """Take the highest first-stage score. A threshold applies to that, whatever the second gave."""
    return max((match.retrieval_score for match in matches), default=-math.inf)
