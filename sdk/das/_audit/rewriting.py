"""Measures a defence on the release as it would go out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from das._audit import analysis
from das._audit.defences import normalise, survival
from das._audit.exposure import Exposure, row_adversaries
from das._audit.lone_texts import whole_id
from das._audit.outcome import Defence, Defended, DefendedAdversary
from das._audit.rankers import AuditRanker
from das._audit.searches import Searches
from das._audit.settings import AuditOptions, ReleasedTexts
from das._measure.adversaries import ADVERSARIES
from das._measure.attacks import Attack
from das._measure.corpus import Case, LabelledCorpus
from das._measure.guesses import Guess
from das._measure.naming import who_is_named
from das._measure.shares import gain, share
from das._readers.corpus import Dataset
from das._types import SearchOptions, SearchResult, Target
from das.errors import InvalidInput
from das.plugins import load_rewriter, rewrite


def rewritings(dataset: Dataset, corpus: LabelledCorpus, options: AuditOptions) -> dict[int, str]:
    """Make the rewritten texts, by position. An empty one is withheld. There are none without a defence.

    What the adversary knows already, no defence can change or take back.
    """
    open_to_change = {
        p: old for p, old in enumerate(corpus.originals) if p not in (corpus.known or ())
    }
    if options.defence:
        function = normalise if options.defence == "normalise" else load_rewriter(options.defence)
        return {
            position: _or_original(
                rewrite(function, options.defence, old.text, whole_id(old.id)), old.text
            )
            for position, old in open_to_change.items()
        }
    if options.rewritten is None:
        return {}
    given = {name for name, text in options.rewritten.items() if text.strip()}
    if unmatched := given - {document.id for document in dataset}:
        raise InvalidInput(
            f"Rewritten texts whose id is not in the corpus: {len(unmatched):,}, such as "
            f"{min(unmatched)!r}. Give each the id of its original."
        )
    is_whole_release = isinstance(options.rewritten, ReleasedTexts)
    found = {
        position: _or_original(options.rewritten.get(old.id, "").rstrip(), old.text)
        for position, old in open_to_change.items()
        if old.id in options.rewritten or is_whole_release
    }
    if not found:
        raise InvalidInput(
            "None of the rewritten texts belongs to a document that can be a target."
        )
    return found


def _or_original(rewritten: str, original: str) -> str:
    """Restore a text that only lost the white space at its end, as every rewritten one does."""
    return original if rewritten == original.rstrip() else rewritten


def warn_of_unchanged(
    corpus: LabelledCorpus, texts: Mapping[int, str], options: AuditOptions
) -> list[str]:
    same = sum(text == corpus.documents[position].text for position, text in texts.items())
    question = "" if options.defence else " Is --rewritten-field right?"
    warning = f"Rewritten texts that equal their originals: {same:,} of {len(texts):,}.{question}"
    return [warning] if 2 * same > len(texts) else []


@dataclass(frozen=True, kw_only=True)
class DefenceTrial:
    """A corpus before a defence and after it."""

    searches: Searches
    options: AuditOptions
    within: int
    texts: Mapping[int, str]
    before: Exposure
    after: Exposure
    #: The corpora as they were asked for, which the judge can search.
    original: AuditRanker
    release: AuditRanker

    def measure(self) -> tuple[Defence, dict[str, Attack]]:
        """Measure the defence, and give each adversary's attack in the case that is worse for authors."""
        searches = self.searches
        kept = {position: text for position, text in self.texts.items() if text}
        originals = self.before.corpus.documents
        words_kept, length_ratio = survival((originals[p].text, text) for p, text in kept.items())
        positions = [case.position for case in self.after.cases]
        rewritten = [p for p in self.after.corpus.eligible if p in kept][: self.options.queries]
        judged = positions[: searches.judged]
        attacks = self._worse_attacks(kept)
        defence = Defence(
            name=self.options.defence or "rewritten",
            documents=len(kept),
            withheld=len(self.texts) - len(kept),
            words_kept=words_kept,
            length_ratio=length_ratio,
            retrieval=self._compare(positions, None),
            judged=self._compare(judged, searches.judging) if judged else None,
            rewritten_rows=(
                self._compare(rewritten, None) if rewritten and rewritten != positions else None
            ),
            adversaries={
                name: _paired(self.before.attacks[name], attack, by_row=ADVERSARIES[name].by_row)
                for name, attack in attacks.items()
                if name in self.before.attacks
            },
        )
        return defence, attacks

    def _compare(self, positions: Sequence[int], judging: SearchOptions | None) -> Defended:
        old_cases = self._cases(self.before.corpus, positions)
        new_cases = self._cases(self.after.corpus, positions)
        before, alone, together = map(
            analysis.rank_metrics, (old_cases, old_cases, new_cases), self._rank(positions, judging)
        )
        worse = max(alone, together, key=lambda found: found.linked(self.within).mean())
        old_chance = analysis.chance(old_cases).stage()
        return Defended(
            before=before.stage(),
            chance=old_chance,
            target_only=replace(alone.against(before), chance=old_chance),
            whole_corpus=replace(
                together.against(before), chance=analysis.chance(new_cases).stage()
            ),
            risk=share(worse.linked(self.within), worse.authors),
        )

    def _rank(
        self, positions: Sequence[int], judging: SearchOptions | None
    ) -> tuple[list[SearchResult], list[SearchResult], list[SearchResult]]:
        """Before the defence, by an adversary with the originals, and by one with the release.

        A row that was not rewritten goes out as it is, and meets the release in both cases.
        """

        def search(ranker: AuditRanker, targets: list[Target]) -> list[SearchResult]:
            return self.searches.run(
                ranker, targets, judging or self.searches.retrieving_in(ranker)
            )

        old = self.original if judging else self.before.ranker
        new = self.release if judging else self.after.ranker
        old_cases = self._cases(self.before.corpus, positions)
        before = search(old, [case.target for case in old_cases])
        together = search(new, [case.target for case in self._cases(self.after.corpus, positions)])
        changed = [p for p in positions if p in self.texts]
        rewritten = [self.before.corpus.outside_case(p, self.texts[p]).target for p in changed]
        found = iter(search(old, rewritten))
        pairs = zip(positions, together, strict=True)
        alone = [next(found) if position in self.texts else result for position, result in pairs]
        return before, alone, together

    def _worse_attacks(self, kept: Mapping[int, str]) -> dict[str, Attack]:
        """Take for each adversary the better of holding the release, and holding the originals."""
        attacks = dict(self.after.attacks)
        options = self.options
        for name, attack in self._with_originals(options.adversaries, options.queries).items():
            if name in attacks and ADVERSARIES[name].by_row:
                # A row that was not rewritten meets the release in both cases.
                untouched = {g.position: g for g in attacks[name].guesses if g.position not in kept}
                guesses = [untouched.get(guess.position, guess) for guess in attack.guesses]
                attack = Attack.of(guesses, options.seed, attack.texts_each)
            if name not in attacks or attack.right().value > attacks[name].right().value:
                attacks[name] = attack
        return attacks

    def guesses_with_originals(self) -> dict[str, list[Guess]]:
        """Try every rewritten row, as an adversary who has the originals."""
        attacks = self._with_originals(row_adversaries(self.options), None)
        return {
            name: [guess for guess in attack.guesses if guess.position in self.texts]
            for name, attack in attacks.items()
        }

    def _with_originals(self, adversaries: Sequence[str], queries: int | None) -> dict[str, Attack]:
        released = self.before.corpus.with_targets(self.after.corpus.eligible)
        # A text that the defence left as it was is scored as the stored one, as without a defence.
        shown = {
            position: text
            for position, text in self.texts.items()
            if text and text != released.documents[position].text
        }
        setting = self.searches.setting(released, self.before.ranker, queries, shown)
        return who_is_named(setting, adversaries)

    @staticmethod
    def _cases(corpus: LabelledCorpus, positions: Sequence[int]) -> list[Case]:
        return [corpus.case(position, corpus.among) for position in positions]


def _paired(before: Attack, after: Attack, *, by_row: bool) -> DefendedAdversary:
    """Compare two attacks on the targets that both tried."""
    was_right = {g.position if by_row else g.author: g.rank == 1 for g in before.guesses}
    changes = []
    authors = []
    for guess in after.guesses:
        key = guess.position if by_row else guess.author
        if key in was_right:
            changes.append(int(guess.rank == 1) - was_right[key])
            authors.append(guess.author)
    return DefendedAdversary(before.result, gain(changes, authors) if changes else None)
