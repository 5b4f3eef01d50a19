"""Says what a protection achieved, what it did not, and what to run next. It never says anonymous."""

import shlex
from dataclasses import replace

from das._protect.gate import blocking
from das._protect.outcome import Alternative, Conclusion, GateFinding, Protection
from das._protect.settings import USUAL_CHANGE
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
# The worst first.
_ORDER = ("outside", "within", "columns", "unmeasured")


def conclude(found: Protection) -> Protection:
    """Add the verdict to a protection, and the refusal where the gate does not let it through."""
    findings = sorted(found.findings, key=lambda one: (one.passed, _ORDER.index(one.name)))
    failed = [one for one in findings if not one.passed]
    blockers = blocking(findings)
    # A figure that rests on too little evidence is not quoted as if it had passed.
    shown = failed or [one for one in findings if one.name in ("outside", "within")]
    sentences = [_opening(failed, blockers), *(one.sentence for one in shown)]
    advice = [*_next_steps(found, blockers), *_accepted(failed)]
    refusal = ""
    if blockers:
        causes = " ".join(f"Finding {one.name}: {one.sentence}" for one in blockers)
        refusal = " ".join(["No release was written.", causes, *_next_steps(found, blockers)])
    else:
        advice += [*([_NO_CONTEXT] if found.passage_words else []), _READ_THEM, _ONE_VERSION]
    return replace(
        found,
        verdict=Conclusion(" ".join(sentences), advice),
        met=not failed,
        unmet=[one.name for one in failed],
        accepted=[one.name for one in failed if one.accepted],
        refusal=refusal,
        next_options=_next_options(found, blockers),
    )


def _opening(failed: list[GateFinding], blockers: list[GateFinding]) -> str:
    if blockers:
        return f"The release is refused ({', '.join(one.name for one in blockers)})."
    if failed:
        names = ", ".join(one.name for one in failed)
        return f"The release does not pass ({names}), and that was accepted."
    return "The release passes."


def _passing(found: Protection) -> Alternative | None:
    """Find the first cure that passed, and that goes further than the one that was refused."""
    passing = (one for one in found.alternatives if one.passes and one.options)
    if not found.passage_words:
        return next(passing, None)
    with_masks = (one for one in passing if "--max-change" in (one.options or ()))
    return next(with_masks, None) if found.max_change < USUAL_CHANGE else None


def _next_options(found: Protection, blockers: list[GateFinding]) -> list[str] | None:
    names = {one.name for one in blockers}
    if not names:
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
