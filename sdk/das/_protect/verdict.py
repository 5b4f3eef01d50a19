"""Says what a protection achieved, what it did not, and what to run next. It never says anonymous."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass, replace

from das._protect.gate import blocking
from das._protect.outcome import Alternative, Conclusion, GateFinding, Protection
from das._protect.settings import USUAL_CHANGE, ProtectOptions
from das._protect.wrong_labels import labels_explain_nothing
from das.wording import percent

_READ_THEM = (
    "Read the release for places, jobs and facts that only one person could know. DAS does not judge "
    "what a text says."
)
_ONE_VERSION = (
    "Never release a text whose original is public: a search for its words finds it. Keep the key, "
    "and give it to the next release with --previous."
)
_CONSENT = "ask the authors' consent, or share the texts only under a data-use agreement"
_NO_CONTEXT = (
    "Tell the release's users that a passage has lost its context: what came before and after it is "
    "gone, and may have changed its sense."
)
# What each figure of a `Risk` says. The gate does not test the last two.
_NAMED = {
    "named": "an outsider names the author of {} of the rows",
    "exposed": "an outsider exposes {} of the authors",
}
_LINKED = {
    "within": "{} of the rows are linked to each other",
    "public": "{} of the rows are linked to the public texts",
    "previous": "{} of the rows are linked to earlier releases",
}
_UNGATED = {
    "exposed_at_half": "an outsider who accepts being wrong half of the time exposes {} of the authors",
    "outside": "{} of the rows still have their author among an outsider's ten best guesses",
}
# One of those counts where it holds for most, and lies this far above its chance.
_WELL_ABOVE_CHANCE = 0.2


@dataclass(frozen=True)
class Reservation:
    """Why a release that passed is no all-clear: in a few words, and as a clause with its figure."""

    title: str
    clause: str


def conclude(found: Protection) -> Protection:
    """Add the verdict to a protection, and the refusal where the gate does not let it through."""
    failed = [one for one in _worst_first(found) if not one.passed]
    blockers = blocking(failed)
    advice = [*_next_steps(found, blockers), *_accepted(failed)]
    refusal = ""
    if blockers:
        causes = " ".join(f"Finding {one.name}: {one.sentence}" for one in blockers)
        refusal = " ".join(["No release was written.", causes, *_next_steps(found, blockers)])
    else:
        advice += [*([_NO_CONTEXT] if found.passage_words else []), _READ_THEM, _ONE_VERSION]
    return replace(
        found,
        verdict=Conclusion(" ".join(statements(found)), advice),
        met=not failed,
        unmet=[one.name for one in failed],
        accepted=[one.name for one in failed if one.accepted],
        refusal=refusal,
        next_options=_next_options(found, blockers),
    )


def brief_refusal(found: Protection) -> str:
    """Word a refusal for someone who has the verdict before them, and the next command after it."""
    blockers = blocking(_worst_first(found))
    names = [one.name for one in blockers]
    steps = _next_steps(found, blockers)
    if found.next_options is not None:
        steps = []
        if {"within", "outside"} & set(names) and (cure := _passing(found)):
            steps.append(
                f"A trial of this passed, keeping {percent(cure.words_kept)} of the words."
            )
        if "unmeasured" in names:
            steps.append(
                "Add more texts by the same authors, or release at a risk that nobody knows."
            )
    return " ".join([f"No release was written ({', '.join(names)}).", *steps])


def statements(found: Protection) -> list[str]:
    """Word the verdict. The first statement gives the outcome, with the worst figure."""
    findings = _worst_first(found)
    # A figure that rests on too little evidence is not quoted as if it had passed.
    if failed := [one.sentence for one in findings if not one.passed]:
        outcome = "is refused" if blocking(findings) else "does not pass, and that was accepted"
        return [f"The release {outcome}: {_lowered(failed[0])}", *failed[1:]]
    passed = [
        one.sentence for name in ("outside", "within") for one in findings if one.name == name
    ]
    if doubt := reservation(found):
        return [f"The release passes, but {doubt.clause}.", *passed]
    return [f"The release passes: {_lowered(passed[0])}", *passed[1:]]


def reservation(found: Protection) -> Reservation | None:
    """Find the worst thing that the gate let through."""
    after = found.after
    usual = ProtectOptions()
    figures: dict[str, float] = {name: getattr(after, name) for name in after.chance}

    def highest(clauses: Mapping[str, str], least: float, above_chance: float) -> str:
        over = [
            name
            for name, figure in figures.items()
            if name in clauses and figure > max(least, after.chance[name] + above_chance)
        ]
        if not (name := max(over, key=figures.__getitem__, default="")):
            return ""
        clause = clauses[name].format(percent(figures[name]))
        return f"{clause} (guessing: {percent(after.chance[name])})"

    named = highest(_NAMED, 0, usual.max_named)
    if clause := named or highest(_LINKED, usual.max_linked, usual.max_named):
        clause += ", which the usual limits would refuse"
        return Reservation("Passes only your looser limits", clause)
    if clause := highest(_UNGATED, 0.5, _WELL_ABOVE_CHANCE):
        return Reservation("Passes, but most stay within reach", clause)
    if labels_explain_nothing(found):
        before = found.before
        return Reservation(
            "Cannot tell: the labels may be wrong",
            "the labels explain nothing and may be wrong, so do not take this as safe: even before "
            f"the cure, an outsider named {percent(before.named or 0)} of the rows (guessing: "
            f"{percent(before.chance['named'])})",
        )
    return None


def _worst_first(found: Protection) -> list[GateFinding]:
    """Order the findings: what blocks the release, then what was accepted, each by its excess."""

    def excess(one: GateFinding) -> float:
        if one.limit is None:
            return -1
        if one.name == "outside":
            return max(one.figure - (one.chance or 0), found.after.exposed or 0) - one.limit
        return one.figure - one.limit

    return sorted(found.findings, key=lambda one: (one.passed, one.accepted, -excess(one)))


def _lowered(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:]


def _passing(found: Protection) -> Alternative | None:
    """Find the first cure that passed, and that goes further than the one that was refused."""
    passing = (one for one in found.alternatives if one.passes and one.options)
    if not found.passage_words:
        return next(passing, None)
    with_masks = (one for one in passing if "--max-change" in (one.options or ()))
    return next(with_masks, None) if found.max_change < USUAL_CHANGE else None


def _next_options(found: Protection, blockers: list[GateFinding]) -> list[str] | None:
    names = {one.name for one in blockers}
    # No option mends the labels, and the next command must not be to accept them.
    if not names or found.labels_in_doubt:
        return None
    options: list[str] = []
    if names & {"within", "outside"}:
        cure = _passing(found)
        if cure is None:
            return None
        options += cure.options or ()
    if "columns" in names:
        options += [word for spec in found.columns.proposal for word in ("--keep-field", spec)]
    if "unmeasured" in names:
        options += ["--accept", "unmeasured"]
    return options


def _next_steps(found: Protection, blockers: list[GateFinding]) -> list[str]:
    names = [one.name for one in blockers]
    if names and found.labels_in_doubt:
        accepts = " ".join(f"--accept {name}" for name in names)
        return [
            "Check that the author column belongs to these rows. To release at a risk that nobody "
            f"knows, run `das protect` with {accepts}."
        ]
    steps = []
    if risks := [name for name in names if name in ("within", "outside")]:
        steps.append(_cure(found, risks))
    if "columns" in names:
        kept = shlex.join(
            word for spec in found.columns.proposal for word in ("--keep-field", spec)
        )
        steps.append(
            f"Run `das protect` with {kept} alone, which passes."
            if kept
            else "Run `das protect` without --keep-field."
        )
    if "unmeasured" in names:
        steps.append(
            "Add more texts by the same authors, or their public ones with --outside. To release at a "
            "risk that nobody knows, run `das protect` with --accept unmeasured."
        )
    return steps


def _cure(found: Protection, risks: list[str]) -> str:
    if cure := _passing(found):
        return (
            f"Run `das protect` with {shlex.join(cure.options or ())}. On {cure.texts:,} of these texts "
            f"that passed: an outsider named {percent(cure.risk.named or 0)} of the rows (guessing: "
            f"{percent(cure.risk.chance.get('named', 0))}), and "
            f"{percent(cure.words_kept)} of the words stayed."
        )
    accepts = " ".join(f"--accept {name}" for name in risks)
    return (
        f"No cure that DAS has would pass within these limits, so {_CONSENT}. With that in hand, run "
        f"`das protect` with {accepts}."
    )


def _accepted(failed: list[GateFinding]) -> list[str]:
    if not any(one.accepted for one in failed):
        return []
    return [
        "Do not call this release anonymous. Its authors, its recipients and your data protection "
        "officer must know of the accepted findings."
    ]
