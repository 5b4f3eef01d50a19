"""Summaries of protections with chosen figures, for the tests of how they are worded and shown."""

from das._protect.outcome import Alternative, GateFinding, Protection, Risk, Step
from das._protect.verdict import conclude
from das._readers.source import ReadSummary

CHANCE = 0.01


def risk(**figures):
    return Risk(
        **figures,
        chance=dict.fromkeys(figures, CHANCE),
        intervals={name: (0.9 * value, min(1.1 * value, 1)) for name, value in figures.items()},
        authors=dict.fromkeys(figures, 100),
    )


def made(*, before=0.9, max_named=0.1, accept=(), lack="", compared=False, **figures):
    """Whole texts were masked, and some withheld. `figures` are those that remain."""
    usual = {"named": 0.08, "exposed": 0.02, "exposed_at_half": 0.2, "within": 0.1, "outside": 0.3}
    after = risk(**usual | figures)

    def finding(name, passed, figure, limit, sentence):
        accepted = not passed and name in accept
        chance = CHANCE if limit else None
        return GateFinding(
            name=name,
            passed=passed,
            accepted=accepted,
            figure=figure,
            chance=chance,
            limit=limit,
            sentence=sentence,
        )

    named = f"Someone names {after.named:.1%} of the rows, and exposes {after.exposed:.1%}."
    holds = max(after.named, after.exposed) - CHANCE <= max_named
    cures = ["Identifiers removed alone", "Whole texts with masks", "Passages with masks"]
    found = Protection(
        met=False,
        read=ReadSummary(documents=600, authors=100),
        documents=600,
        released=550,
        withheld=50,
        words_kept=0.8,
        findings=[
            finding(
                "within", after.within <= 0.15, after.within, 0.15, f"Linked: {after.within:.1%}."
            ),
            finding("outside", holds, after.named, max_named, named),
            finding("unmeasured", not lack, 1, None, f"The risk is unknown. {lack}"),
        ],
        before=risk(**dict.fromkeys(usual, before)),
        after=after,
        steps=[
            Step(stage="original", changed=0, withheld=0, within=before, named=before),
            Step(stage="evened", changed=0, withheld=0, within=0.8),
            Step(stage="edited", changed=0.05, withheld=0, within=0.7),
            Step(stage="edited", changed=0.1, withheld=0, within=0.6),
            Step(
                stage="withheld", changed=0.1, withheld=50, within=after.within, named=after.named
            ),
        ],
        alternatives=[
            Alternative(
                name=name, options=None, texts=600, passes=False, risk=after, words_kept=0.9
            )
            for name in cures * compared
        ],
        max_linked=0.15,
        max_named=max_named,
        max_change=0.15,
        max_withheld=0.5,
    )
    return conclude(found)
