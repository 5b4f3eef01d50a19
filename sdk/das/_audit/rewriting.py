"""Measures a defence: with only the target rewritten, and with the whole corpus rewritten."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from das._audit.analysis import rank_metrics
from das._audit.corpora import TemporaryCorpus
from das._audit.defences import normalise, survival
from das._audit.metrics import share
from das._audit.outcome import Defence, Defended
from das._audit.searches import Searches
from das._audit.settings import AuditOptions
from das._audit.truth import Case, Truth
from das._readers.corpus import Dataset
from das._types import SearchOptions
from das.errors import InvalidInput


def rewritings(dataset: Dataset, truth: Truth, options: AuditOptions) -> dict[int, str]:
    """The rewritten texts, by position. Empty without a defence."""
    if options.defence:
        return {position: normalise(old.text) for position, old in enumerate(truth.originals)}
    if options.rewritten is None:
        return {}
    if unmatched := options.rewritten.keys() - {document.id for document in dataset}:
        raise InvalidInput(
            f"Rewritten texts whose id is not in the corpus: {len(unmatched):,}, such as "
            f"{min(unmatched)!r}. Give each the id of its original."
        )
    texts = {p: options.rewritten.get(old.id, "") for p, old in enumerate(truth.originals)}
    found = {position: text for position, text in texts.items() if text.strip()}
    if found.keys().isdisjoint(truth.eligible):
        raise InvalidInput(
            "None of the rewritten texts belongs to a document that can be a target."
        )
    return found


def warn_of_unchanged(truth: Truth, texts: Mapping[int, str]) -> list[str]:
    same = sum(text == truth.documents[position].text for position, text in texts.items())
    warning = (
        f"{same:,} of the {len(texts):,} rewritten texts equal their originals. "
        "Is --rewritten-field right?"
    )
    return [warning] if 2 * same > len(texts) else []


def measure_defence(
    searches: Searches,
    corpus: TemporaryCorpus,
    truth: Truth,
    texts: Mapping[int, str],
    options: AuditOptions,
    within: int,
) -> Defence:
    positions = [position for position in truth.eligible if position in texts][: options.queries]
    cases = [truth.case(position, *options.one_to_many[:1]) for position in positions]
    changed = [replace(old, text=texts.get(p, old.text)) for p, old in enumerate(truth.documents)]
    words_kept, length_ratio = survival(
        (truth.documents[p].text, text) for p, text in texts.items()
    )
    with searches.indexed(changed) as changed_corpus:

        def measure(chosen: Sequence[Case], search: SearchOptions) -> Defended:
            stored = [case.target for case in chosen]
            # A rewritten text is never matched to its own original.
            outside = [
                replace(target, text=texts[position], exclude=[*target.exclude, target.id])
                for target, position in zip(stored, positions, strict=False)
            ]
            runs = ((corpus, stored), (corpus, outside), (changed_corpus, stored))
            before, alone, together = (
                rank_metrics(chosen, searches.run(*run, search)) for run in runs
            )
            worse = max(alone, together, key=lambda found: found.linked(within).mean())
            return Defended(
                before=before.stage(),
                target_only=alone.against(before),
                whole_corpus=together.against(before),
                risk=share(worse.linked(within), worse.authors),
            )

        return Defence(
            name=options.defence or "rewritten",
            documents=len(texts),
            words_kept=words_kept,
            length_ratio=length_ratio,
            retrieval=measure(cases, searches.retrieving),
            judged=measure(cases[: searches.judged], searches.judging) if searches.judged else None,
        )
