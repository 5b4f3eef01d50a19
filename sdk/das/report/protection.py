"""A protection's figures as tables and sentences, and as one self-contained HTML page."""

from das._protect.outcome import Protection, Risk
from das._version import __version__
from das.report.cells import Figure, Table
from das.report.templates import fill_template
from das.report.words import model_name
from das.wording import count, percent

CAUTION = (
    "These figures are a lower bound. A stronger method, a smaller crowd, or what a text says can "
    "still give an author away."
)

_HOLDERS = {
    "within": "The release itself",
    "public": "The public texts",
    "outside": "Texts that the protector never saw",
}
_ADVERSARIES = {"text": "One text", "profile": "A profile of each author", "account": "An account"}
_STAGES = {
    "original": "As given",
    "evened": "Evened out",
    "edited": "Words changed",
    "withheld": "Rows withheld",
}


def render_protection(found: Protection) -> str:
    """The page holds no text, id or label."""
    return fill_template(
        "protection.html",
        found=found,
        read=f"Read {count(found.read.documents, 'text')}. {found.read.sentence()}",
        caution=CAUTION,
        costs=costs(found),
        chart=_chart(found),
        tables=[*tables(found), _steps(found)],
        settings={
            "version": __version__,
            "max-linked": found.max_linked,
            "max-change": found.max_change,
            "max-withheld": found.max_withheld,
            "rewriter": found.rewriter or "none: words are masked",
        },
    )


def costs(found: Protection) -> list[str]:
    verb = "Rewritten" if found.rewriter else "Masked"
    lines = [
        f"{verb}: {percent(found.changed)} of the words, and at most "
        f"{percent(found.most_changed)} of any one text.",
        f"Withheld: {found.withheld:,} of {count(found.documents, 'row')}.",
        f"Evened out in case, punctuation or spacing: {count(found.evened, 'text')}.",
    ]
    if meaning := found.meaning:
        lines.append(
            f"Meaning: by {model_name(meaning.model)}, a text's cosine with its original is "
            f"{meaning.mean:.2f} on average, and under {meaning.low:.2f} for one in twenty of "
            f"{meaning.texts:,} sampled. With another text's original it is {meaning.unrelated:.2f}."
        )
    return lines


def tables(found: Protection) -> list[Table]:
    built = (_linking(found), _adversaries(found), _other_rankers(found))
    return [table for table in built if table.rows]


def _linking(found: Protection) -> Table:
    def figure(risk: Risk, name: str) -> Figure | None:
        value = getattr(risk, name)
        if value is None:
            return None
        return Figure(value, "share", risk.intervals[name], risk.authors[name])

    after = found.after
    return Table(
        "Texts linked",
        "How often one of a text's ten nearest is by its author.",
        ("The adversary holds", "Before", "After", "Chance"),
        [
            (title, [figure(found.before, name), figure(after, name), Figure(after.chance[name])])
            for name, title in _HOLDERS.items()
            if name in after.chance
        ],
    )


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
                _ADVERSARIES[name],
                [figure(found.before, name), figure(found.after, name), Figure(one.chance)],
            )
            for name, one in found.after.adversaries.items()
        ],
    )


def _other_rankers(found: Protection) -> Table:
    before = found.before.other_rankers
    return Table(
        "Rankers that guided no change",
        "Texts linked within the release.",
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
        "Round by round",
        "The release was indexed anew for each row. Rounds far from the target use the first stage alone.",
        ("Step", "Words changed", "Rows withheld", "Linked within", "Linked from outside"),
        [
            (
                _STAGES[step.stage],
                [
                    Figure(step.changed),
                    Figure(step.withheld, "count"),
                    _share(step.within),
                    _share(step.outside),
                ],
            )
            for step in found.steps
        ],
    )


def _share(value: float | None) -> Figure | None:
    return None if value is None else Figure(value)


def _chart(found: Protection) -> str:
    # Matplotlib takes a second to load, and a terminal needs only the tables.
    from das.report import charts

    if "within" not in found.after.chance:
        return ""
    curves = {
        "Within the release": [(s.changed, s.within) for s in found.steps if s.within is not None],
        "From outside": [(s.changed, s.outside) for s in found.steps if s.outside is not None],
    }
    levels = {"Target": found.max_linked, "Chance within": found.after.chance["within"]}
    return charts.risk_against_change({n: one for n, one in curves.items() if one}, levels)
