"""Shows a check in a notebook. A notebook gets passed on, so it holds counts and no text."""

from collections import Counter
from html import escape

from das._check.outcome import Check
from das.notices import CHECK_CAUTION, CHECK_HEADLINES
from das.wording import percent


def check_html(check: Check) -> str:
    kinds = Counter(one.kind for one in check.identifiers)
    figures = {
        "Identifiers": ", ".join(f"{kind}: {n:,}" for kind, n in kinds.items()) or "0",
        "Passages from your earlier texts": f"{len(check.passages):,}",
        "Shared words and habits that are listed": f"{len(check.habits):,}",
    }
    if check.candidates is not None:
        rank = check.mine[0].rank
        figures[f"Rank of your nearest text, of {check.candidates:,}"] = (
            f"{rank:,}" if rank else "over 1,000"
        )
        figures[f"Chance of one in the top {check.within}"] = percent(check.chance or 0.0)
    rows = "".join(
        f'<tr><th scope="row">{escape(name)}</th><td>{escape(value)}</td></tr>'
        for name, value in figures.items()
    )
    notes = "".join(f"<p>{escape(note)}</p>" for note in (*check.warnings, CHECK_CAUTION))
    return (
        f"<div><p><strong>{CHECK_HEADLINES[check.verdict]}.</strong> {escape(check.reason)}</p>"
        f"<table>{rows}</table>{notes}<p>Read what they are in <code>.identifiers</code>, "
        "<code>.passages</code> and <code>.habits</code>.</p></div>"
    )
