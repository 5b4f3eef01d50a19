"""Each row's own risk, for the operator. It never says whom a row matched."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path

from das._audit.lone_texts import whole_id
from das._measure.corpus import LabelledCorpus
from das._measure.guesses import Guess
from das.files import private_file
from das.spreadsheets import Cell, to_csv


def write_rows(path: Path, corpus: LabelledCorpus, guesses: Mapping[str, Sequence[Guess]]) -> None:
    """Write the risks as CSV. `guesses` are by adversary, and of several for one row the best counts."""
    best = {
        name: {guess.position: guess for guess in sorted(own, key=lambda guess: -guess.rank)}
        for name, own in guesses.items()
    }
    shared = "shared word for word by many authors, so it names no one"
    rows: list[list[Cell]] = [
        [name, None, *[None] * len(best), None, shared] for name in corpus.shared
    ]
    for position, original in enumerate(corpus.originals):
        if original.id in corpus.shared:
            continue
        found = [own.get(position) for own in best.values()]
        made = [guess for guess in found if guess]
        risk, note = _risk(corpus, position, made)
        chance = round(max(guess.chance for guess in made), 6) if made else None
        ranks = [int(one.rank) if one and math.isfinite(one.rank) else None for one in found]
        rows.append([original.id, risk, *ranks, chance, note])
    # By id within one risk, since two neighbouring rows must not hint at a match.
    rows.sort(key=lambda row: (1 if row[1] is None else -float(row[1]), str(row[0])))
    # A text that was measured in halves has the row of the riskier one.
    by_id: dict[str, list[Cell]] = {}
    for name, *cells in rows:
        by_id.setdefault(whole_id(str(name)), cells)
    header = ["id", "risk", *(f"{name}_rank" for name in best), "chance", "note"]
    with private_file(path) as file:
        file.write(to_csv([header, *([name, *cells] for name, cells in by_id.items())]))


def _risk(
    corpus: LabelledCorpus, position: int, guesses: Sequence[Guess]
) -> tuple[float | None, str]:
    """One over the true author's best rank. A row that could not be measured has none, not zero."""
    if position in corpus.withheld:
        return 0.0, "withheld"
    if corpus.known is not None and position in corpus.known:
        return None, "known to the adversary"
    if corpus.is_pasted(position):
        return 1.0, "has a near-duplicate by its author"
    if guesses:
        return round(1 / min(guess.rank for guess in guesses), 4), ""
    if not corpus.authors_of(position):
        return None, "not measured: it has no label"
    return None, "not measured: its candidates hold no text by its author"
