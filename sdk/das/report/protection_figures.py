"""A protection's figures as tables and sentences, the same for the terminal and the page."""

from collections.abc import Iterator

from das._measure.adversaries import ADVERSARIES
from das._protect.outcome import Protection, Risk, Task, Usefulness
from das.report.cells import Figure, Table
from das.wording import count, model_name, percent

_RISKS = {
    "named": "Rows named",
    "exposed": "Authors exposed",
    "within": "Rows linked together",
    "public": "Linked to public texts",
    "previous": "Linked to earlier releases",
}
_UNGATED_RISKS = {
    "exposed_at_half": "Authors exposed by bolder guesses",
    "outside": "Rows with the author in a top ten",
}
_STAGES = {
    "original": "As given",
    "evened": "Names out, style evened",
    "cut": "Names out, cut into passages",
    "edited": "Words masked",
    "rewritten": "Passages rewritten",
    "withheld": "Rows withheld",
}


def has_figures(found: Protection) -> bool:
    """Say whether there is a risk to show. Figures of too few texts would read as one, or as none."""
    measured = found.after.named is not None or found.after.within is not None
    return measured and (
        "unmeasured" not in found.unmet or not {"within", "outside"}.isdisjoint(found.unmet)
    )


def stage_name(stage: str, found: Protection) -> str:
    if stage == "edited" and found.rewriter:
        return "Sentences paraphrased"
    if stage == "withheld" and found.passage_words:
        return "Passages withheld"
    return _STAGES[stage]


def risks(found: Protection, *, every: bool) -> Table:
    """Tabulate the figures that the gate tests, or `every` one."""

    def figure(risk: Risk, name: str) -> Figure | None:
        if name not in risk.chance:
            return None
        return Figure(getattr(risk, name), "share", risk.intervals[name], risk.authors[name])

    after = found.after
    nearest = (
        "its nearest from another text is"
        if after.linked_within == 1
        else "one of its ten nearest is"
    )
    rows = [
        (title, [figure(found.before, name), figure(after, name), Figure(after.chance[name])])
        for name, title in (_RISKS | _UNGATED_RISKS if every else _RISKS).items()
        if name in after.chance
    ]
    return Table(
        "Before and after",
        f"An outsider holds {count(found.outside_texts, 'other text')} by each author. It names a row "
        "when its first guess is right, and exposes an author among its surest guesses, nine in ten "
        f"of them right (bolder: half). A row is linked when {nearest} by its author. Each share "
        "has its 95% interval.",
        ("", "Before", "After", "Chance"),
        [*rows, ("Words kept", [Figure(1), Figure(found.words_kept), None])],
    )


def alternatives(found: Protection) -> Table:
    tried = found.alternatives if has_figures(found) else ()
    has_task = any(one.task for one in tried)
    rows = []
    for one in tried:
        risk = one.risk
        figures = [_share(risk.named), _share(risk.chance.get("named")), _share(risk.exposed)]
        figures.append(Figure(one.words_kept))
        if has_task:
            figures.append(_share(one.task.kept if one.task else None))
        rows.append((f"{one.name}{': passes' if one.passes else ''}", figures))
    return Table(
        "The cures side by side",
        f"Each was tried on {count(tried[0].texts, 'text')}." if tried else "",
        ["", "Named", "Chance", "Exposed", "Words kept", *(["Task kept"] if has_task else [])],
        rows,
    )


def costs(found: Protection) -> Iterator[str]:
    if found.identifiers or found.released:
        kinds = ", ".join(f"{kind} {number:,}" for kind, number in found.identifiers.items())
        yield f"Identifiers removed: {kinds or 'none was found'}."
    if found.rewriting:
        yield found.rewriting.in_words()
    if not found.released:
        return
    unit = "passage" if found.passage_words else "row"
    verb = "paraphrased" if found.rewriter and not found.rewritten else "masked"
    rewritten = f", and {found.rewritten:,} rewritten" if found.rewritten else ""
    yield (
        f"Words kept: {percent(found.words_kept)}. Of {count(found.released + found.withheld, unit)}, "
        f"{found.withheld:,} were withheld{rewritten}; {percent(found.changed)} of the words left "
        f"were {verb}."
    )
    if found.rejoined is not None:
        yield (
            f"Rejoining: a passage's nearest is from the same text {percent(found.rejoined)} of the "
            f"time (chance: {percent(found.rejoined_chance or 0)})."
        )
    if found.usefulness:
        yield from _usefulness(found.usefulness)
    if meaning := found.meaning:
        yield (
            f"Meaning: by {model_name(meaning.model)}, a text's cosine with its original is "
            f"{meaning.mean:.2f} on average, and under {meaning.low:.2f} for one in twenty of "
            f"{meaning.texts:,} sampled. With another text's original it is {meaning.unrelated:.2f}."
        )


def details(found: Protection) -> list[Table]:
    if not has_figures(found):
        return []
    built = (_steps(found), _adversaries(found), _other_rankers(found))
    return [table for table in built if table.rows]


def _usefulness(use: Usefulness) -> Iterator[str]:
    yield (
        f"Terms: {percent(use.terms_kept)} of the commonest are still so, and their frequencies moved "
        f"by {percent(use.terms_moved)}."
    )
    yield (
        f"Who loses most: the median author keeps {percent(use.median_author)} of their words, and the "
        f"worst-off tenth {percent(use.worst_tenth)}. Authors left with under half: "
        f"{use.authors_halved:,}; with nothing: {use.authors_silenced:,}."
    )
    for column, shares in use.by_value.items():
        kept = ", ".join(f"{value}: {percent(share)}" for value, share in shares.items())
        yield f"Words kept by {column}: {kept}."
    if use.task:
        yield _task(use.task)


def _task(task: Task) -> str:
    sentence = (
        f"Task: a classifier of {task.field} has an AUC of {task.release:.3f} when trained on the release, "
        f"and {task.original:.3f} on the originals (guessing: {task.guessing:.3f})."
    )
    if task.kept is None or task.interval is None:
        return f"{sentence} The originals gain too little for a share of it to be told."
    low, high = map(percent, task.interval)
    return f"{sentence} That keeps {percent(task.kept)} of the gain ({low} to {high})."


def _adversaries(found: Protection) -> Table:
    def figure(risk: Risk, name: str) -> Figure | None:
        one = risk.adversaries.get(name)
        return Figure(one.first, "share", one.interval, one.authors) if one else None

    return Table(
        "The audit's adversaries, within the release",
        "How often the first guess is the right author.",
        ("The adversary holds", "Before", "After", "Chance"),
        [
            (
                ADVERSARIES[name].holds,
                [figure(found.before, name), figure(found.after, name), Figure(one.chance)],
            )
            for name, one in found.after.adversaries.items()
        ],
    )


def _other_rankers(found: Protection) -> Table:
    before = found.before.other_rankers
    return Table(
        "Rankers that guided no change",
        "Rows linked within the release.",
        ("Ranker", "Before", "After", "Chance"),
        [
            (
                name[0].upper() + name[1:],
                [_share(before.get(name)), Figure(share), _share(found.after.chance.get("within"))],
            )
            for name, share in found.after.other_rankers.items()
        ],
    )


def _steps(found: Protection) -> Table:
    return Table(
        "Step by step",
        "Each figure was measured anew. Rounds far from the target use the first stage alone.",
        ("Step", "Words changed", "Rows withheld", "Linked within", "Named"),
        [
            (
                stage_name(step.stage, found),
                [
                    Figure(step.changed),
                    Figure(step.withheld, "count"),
                    _share(step.within),
                    _share(step.named),
                ],
            )
            for step in found.steps
        ],
    )


def _share(value: float | None) -> Figure | None:
    return None if value is None else Figure(value)
