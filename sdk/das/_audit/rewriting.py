"""Measures a defence on the release as it would go out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from das._audit import analysis
from das._audit.adversaries import (
    Attack,
    pooling_attack,
    pooling_attacks,
    text_attack,
    text_guesses,
)
from das._audit.corpora import AuditCorpus
from das._audit.defences import normalise, survival
from das._audit.exposure import Exposure
from das._audit.false_links import false_links_as_ranked
from das._audit.guesses import Guess
from das._audit.metrics import gain, share
from das._audit.outcome import Defence, Defended, DefendedAdversary
from das._audit.searches import Searches
from das._audit.settings import AuditOptions, ReleasedTexts
from das._audit.truth import Case, Truth
from das._readers.corpus import Dataset
from das._types import SearchOptions, SearchResult, Target
from das.errors import InvalidInput
from das.plugins import load_rewriter, rewrite


def rewritings(dataset: Dataset, truth: Truth, options: AuditOptions) -> dict[int, str]:
    """The rewritten texts, by position. An empty one is withheld. There are none without a defence.

    What the adversary knows already, no defence can change or take back.
    """
    open_to_change = {
        p: old for p, old in enumerate(truth.originals) if p not in (truth.known or ())
    }
    if options.defence:
        function = normalise if options.defence == "normalise" else load_rewriter(options.defence)
        return {
            position: rewrite(function, options.defence, old.text, old.id)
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
        position: options.rewritten.get(old.id, "").rstrip()
        for position, old in open_to_change.items()
        if old.id in options.rewritten or is_whole_release
    }
    if not found:
        raise InvalidInput(
            "None of the rewritten texts belongs to a document that can be a target."
        )
    return found


def warn_of_unchanged(truth: Truth, texts: Mapping[int, str], options: AuditOptions) -> list[str]:
    same = sum(text == truth.documents[position].text for position, text in texts.items())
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
    original: AuditCorpus
    release: AuditCorpus

    def measure(self) -> tuple[Defence, dict[str, Attack]]:
        """It also returns each adversary's attack in whichever case is worse for the authors."""
        searches = self.searches
        kept = {position: text for position, text in self.texts.items() if text}
        originals = self.before.truth.documents
        words_kept, length_ratio = survival((originals[p].text, text) for p, text in kept.items())
        positions = [case.position for case in self.after.cases]
        rewritten = [p for p in self.after.truth.eligible if p in kept][: self.options.queries]
        judged = positions[: searches.judged]
        attacks = self._worse_attacks(positions, kept)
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
                name: _paired(self.before.attacks[name], attack, by_author=name == "account")
                for name, attack in attacks.items()
                if name in self.before.attacks
            },
        )
        return defence, attacks

    def _compare(self, positions: Sequence[int], judging: SearchOptions | None) -> Defended:
        old_cases = self._cases(self.before.truth, positions)
        new_cases = self._cases(self.after.truth, positions)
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

        def search(corpus: AuditCorpus, targets: list[Target]) -> list[SearchResult]:
            return self.searches.run(
                corpus, targets, judging or self.searches.retrieving_in(corpus)
            )

        old = self.original if judging else self.before.corpus
        new = self.release if judging else self.after.corpus
        old_cases = self._cases(self.before.truth, positions)
        before = search(old, [case.target for case in old_cases])
        together = search(new, [case.target for case in self._cases(self.after.truth, positions)])
        changed = [case for case in old_cases if case.position in self.texts]
        found = iter(search(old, [self._rewritten_target(case) for case in changed]))
        pairs = zip(positions, together, strict=True)
        alone = [next(found) if position in self.texts else result for position, result in pairs]
        return before, alone, together

    def _worse_attacks(
        self, positions: Sequence[int], kept: Mapping[int, str]
    ) -> dict[str, Attack]:
        """An adversary may hold the release alone, or the authors' other texts as they were written."""
        attacks = dict(self.after.attacks)
        with_originals = {}
        if "text" in attacks:
            _, alone, _ = self._rank(positions, None)
            cases = self._cases(self.before.truth, positions)
            links = false_links_as_ranked(cases, alone, self.before.truth.seed)
            with_originals["text"] = text_attack(text_guesses(cases, alone), links)
        for name, attack in self._pooling_with_originals(self.options).items():
            if name == "profile" and name in attacks:
                untouched = {g.position: g for g in attacks[name].guesses if g.position not in kept}
                guesses = [untouched.get(guess.position, guess) for guess in attack.guesses]
                with_originals[name] = pooling_attack(guesses, self.before.truth.seed)
            else:
                with_originals[name] = attack
        for name, attack in with_originals.items():
            if name not in attacks or attack.summary.first > attacks[name].summary.first:
                attacks[name] = attack
        return attacks

    def guesses_with_originals(self) -> dict[str, list[Guess]]:
        """For every rewritten row, by an adversary who has the originals."""
        positions = [position for position in self.after.truth.eligible if position in self.texts]
        cases = self._cases(self.before.truth, positions)
        corpus = self.before.corpus
        targets = [self._rewritten_target(case) for case in cases]
        found = self.searches.run(corpus, targets, self.searches.retrieving_in(corpus))
        guesses = {"text": text_guesses(cases, found)}
        if "profile" in self.options.adversaries:
            every_row = replace(self.options, adversaries=["profile"], queries=None)
            for name, attack in self._pooling_with_originals(every_row).items():
                guesses[name] = [guess for guess in attack.guesses if guess.position in self.texts]
        return guesses

    def _pooling_with_originals(self, options: AuditOptions) -> dict[str, Attack]:
        released = self.before.truth.with_targets(self.after.truth.eligible)
        shown = {position: text for position, text in self.texts.items() if text}
        return pooling_attacks(self.before.corpus, released, options, shown)

    def _rewritten_target(self, case: Case) -> Target:
        """A rewritten text is never matched to its own original."""
        target = case.target
        return replace(target, text=self.texts[case.position], exclude=[*target.exclude, target.id])

    @staticmethod
    def _cases(truth: Truth, positions: Sequence[int]) -> list[Case]:
        return [truth.case(position, truth.among) for position in positions]


def _paired(before: Attack, after: Attack, *, by_author: bool) -> DefendedAdversary:
    """On the targets that both tried."""
    was_right = {g.author if by_author else g.position: g.rank == 1 for g in before.guesses}
    changes = []
    authors = []
    for guess in after.guesses:
        key = guess.author if by_author else guess.position
        if key in was_right:
            changes.append(int(guess.rank == 1) - was_right[key])
            authors.append(guess.author)
    return DefendedAdversary(before.summary, gain(changes, authors) if changes else None)
