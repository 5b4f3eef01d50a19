"""Turns attacks into the figures of a `Risk`, and measures texts that no cure has touched."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from das._measure.adversaries import ADVERSARIES, TEXT
from das._measure.attacks import LINKED_WITHIN, Attack
from das._measure.exposed import PRECISION
from das._measure.in_memory import InProcess
from das._measure.texts import Labelled, attack_texts
from das._protect.corpus import Corpus, Row
from das._protect.cures.cured import Cured, Released, find_links
from das._protect.examiners import other_rankers
from das._protect.outcome import Risk
from das._protect.rehearsal import (
    Fold,
    deal_rows,
    from_outside,
    rehearse,
    search_from_outside,
    worst,
)
from das._protect.settings import ProtectOptions

# As many as an audit tries.
_QUERIES = 2000


def risk_of(cured: Cured) -> Risk:
    rates = {name: attack.right(cured.linked_within) for name, attack in cured.links.items()}
    outsider = cured.outsider
    if outsider:
        rates["named"] = outsider.named
        rates["exposed"] = outsider.exposed(PRECISION)
        rates["exposed_at_half"] = outsider.exposed(0.5)
    if TEXT in outsider.attacks:
        rates["outside"] = outsider.attacks[TEXT].right(LINKED_WITHIN)
    risk = Risk(
        linked_within=cured.linked_within,
        chance={name: rate.chance for name, rate in rates.items()},
        intervals={name: rate.interval for name, rate in rates.items()},
        authors={name: rate.authors for name, rate in rates.items()},
        named_by=outsider.strongest if outsider else "",
    )
    return replace(risk, **{name: rate.value for name, rate in rates.items()})  # type: ignore[arg-type]


def examined(cured: Cured, examiners: InProcess, seed: int) -> Risk:
    """Add the audit's adversaries within the release, and the rankers that guided nothing."""
    texts = [row.labelled for row in cured.rows]
    attacks: dict[str, Attack] = {}
    if "within" in cured.links:
        attacks[TEXT] = cured.links["within"]
    # Among passages, a profile would hold the very text that its target is from.
    if attacks and cured.linked_within == LINKED_WITHIN:
        others = [name for name in ADVERSARIES if name != TEXT]
        attacks |= attack_texts(dict(enumerate(texts)), others, seed=seed, queries=_QUERIES)
    return replace(
        risk_of(cured),
        adversaries={name: attack.result for name, attack in attacks.items()},
        other_rankers=other_rankers(cured.rows, cured.linked_within, examiners),
    )


def without_cure(
    corpus: Corpus, form: Callable[[Row], str], folds: int, within: int, options: ProtectOptions
) -> Cured:
    """Measure whole texts in one of their forms, against an outsider with as many `folds`."""

    def labelled(rows: Sequence[Row]) -> list[Labelled]:
        return [Labelled(form(row), row.authors) for row in rows]

    seed = options.seed
    trial = [row for _, row in corpus.trial_rows()]
    tried = labelled(trial)
    sides = [
        Fold({place: tried[place] for place in places}, [tried[place] for place in places])
        for places in deal_rows(trial, folds, seed)
    ]
    texts: Mapping[int, Labelled] = {
        position: one for position, one in enumerate(labelled(corpus.rows)) if one.text.strip()
    }
    held = {"public": labelled(corpus.public), "previous": labelled(corpus.previous)}
    return Cured(
        rows=[
            Released(p, one.authors, [one.text], corpus.rows[p].draft.words)
            for p, one in texts.items()
        ],
        links=find_links(texts, held, seed, queries=_QUERIES, depth=LINKED_WITHIN),
        linked_within=within,
        outsider=worst(
            [
                search_from_outside(rehearse(sides, seed), sides, seed),
                from_outside(texts, held["public"], seed),
            ],
            options.max_named,
        ),
        made=len(texts),
    )
