"""An audit in words and tables, the same for the terminal and the page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from das._audit.outcome import (
    CUTOFFS,
    Audit,
    Band,
    Defended,
    Interval,
    Scenario,
    Share,
    Stage,
)

CAUTION = (
    "These figures are a lower bound. A stronger judge, or a reader who knows the people, may link "
    "more, so a low figure is no guarantee of anonymity."
)


@dataclass(frozen=True)
class Table:
    """One table of an audit's figures, with every cell already formatted."""

    title: str
    note: str
    columns: Sequence[str]
    #: In a cell, a line break parts a figure from its interval.
    rows: Sequence[Sequence[str]]
    #: Intervals would not fit a terminal beside every figure, so most tables drop them there.
    intervals_in_terminal: bool = False


def percent(value: float, *, signed: bool = False) -> str:
    if signed:
        return f"{100 * value:+.1f}"
    decimals = 2 if 0 < value < 0.001 else 1
    return f"{value:.{decimals}%}"


def opening(audit: Audit) -> str:
    headline = audit.headline
    authors = next(iter(audit.one_to_many), None)
    place = "the nearest" if headline.within == 1 else f"in the {headline.within} nearest"
    among = f"among the texts of {authors:,} authors" if authors else f"among {audit.documents:,}"
    return (
        f"For {percent(headline.texts_linked.value)} of the texts tested, another text by the same author "
        f"was {place} {among}. "
        f"Guessing would do that for {percent(headline.chance)}."
    )


def findings(audit: Audit) -> Iterator[str]:
    headline = audit.headline
    false_links = audit.false_links
    defence = audit.defence
    yield (
        f"{headline.eligible:,} of {audit.documents:,} documents have another by their author to "
        "be linked to, and "
        f"{audit.queries:,} were tested. The share linked lies between "
        f"{_range(headline.texts_linked.interval, ' and ')} (95% interval)."
    )
    sampled = ""
    if audit.queries < headline.eligible and headline.authors_linked.value < 1:
        sampled = " Testing all of their texts could raise that."
    yield (
        f"Of their {headline.authors:,} authors, {_share(headline.authors_linked)} had at least one "
        f"text linked.{sampled}"
    )
    if audit.near_duplicates:
        counted = audit.with_near_duplicates.rank_at[headline.within]
        yield (
            f"{audit.near_duplicates:,} documents have a near-duplicate, which is left out above. "
            f"With pasted text counted, {percent(counted)} are linked."
        )
    if audit.judged:
        before = percent(audit.retrieval_on_judged.rank_at[headline.within])
        after = percent(audit.final.rank_at[headline.within])
        yield (
            f"On {audit.judged:,} of the texts, the judge ({audit.judge_model or 'never called'}) "
            f"linked {after}, and retrieval alone {before}."
        )
    if false_links:
        yield (
            f"At a retrieval score of {false_links.threshold:g} or more, "
            f"{_share(false_links.recall)} of texts are rightly "
            f"linked, and {_share(false_links.rate)} are falsely linked to a stranger. "
            "The threshold was set for "
            f"{false_links.aim:.0%} false links on the other half of the authors, and holds for "
            "this corpus alone."
        )
    else:
        yield "False links were not measured: that takes 20 targets in each half of the authors."
    yield (
        f"The {audit.pool.size:,} nearest candidates hold a true match for "
        f"{_share(audit.pool.holds_match)} of {audit.pool.targets:,} texts."
    )
    if defence:
        before = percent(defence.retrieval.before.rank_at[headline.within])
        yield (
            f"With the defence ({defence.name}, {defence.documents:,} documents), "
            f"{_share(defence.retrieval.risk)} are linked in the worse of two cases, "
            f"against {before} without it. It keeps {percent(defence.words_kept)} of the words, "
            f"at {percent(defence.length_ratio)} of the length."
        )


def tables(audit: Audit) -> Iterator[Table]:
    scenarios: dict[str, Scenario] = {
        f", among {n} authors": one for n, one in audit.one_to_many.items()
    }
    for suffix, scenario in (scenarios or {"": audit}).items():
        stages = _stages(scenario)
        gains = {"Judge, over retrieval": scenario.judge_gain} if scenario.judge_gain else {}
        gains |= {
            f"{name}, over the audit's own": variant.gain
            for name, variant in scenario.variants.items()
        }
        yield _ranks(
            f"Rank@k{suffix}",
            "The share of targets with a same-author text in the top k, over its 95% interval.",
            stages,
        )
        if gains:
            yield _ranks(
                f"Paired differences{suffix}",
                "In points, on the same targets. An interval that spans zero shows no clear difference.",
                gains,
                signed=True,
            )
        rows = [
            [name, *(percent(stage.precision_at[k]) for k in CUTOFFS)]
            for name, stage in stages.items()
        ]
        yield Table(
            f"Precision@k{suffix}",
            "The share of the top k that shares the target's author.",
            ["", *(f"@{k}" for k in CUTOFFS)],
            rows,
        )
    if audit.defence:
        for stage, defended in (
            ("retrieval", audit.defence.retrieval),
            ("judged", audit.defence.judged),
        ):
            if defended:
                yield _ranks(
                    f"Rank@k with the defence, {stage}",
                    "A rewritten text is never matched to its own original.",
                    defence_stages(defended),
                )
    for title, unit, bands in (
        ("length", "Characters", audit.by_length),
        ("an author's number of texts", "Texts", audit.by_author_texts),
    ):
        if bands:
            rows = [
                [band_name(b), f"{b.targets:,}", _share(b.linked), percent(b.chance)] for b in bands
            ]
            yield Table(
                f"Risk by {title}",
                "Bands with fewer than five authors are left out.",
                [unit, "Targets", "Linked", "Chance"],
                rows,
            )
    if audit.mean_ranks:
        curves = {"By round": audit.mean_ranks.by_round, "By trial": audit.mean_ranks.by_trial}
        steps = max(map(len, curves.values()))
        rows = [
            [name, *(f"{rank:.1f}" for rank in curve), *[""] * (steps - len(curve))]
            for name, curve in curves.items()
        ]
        yield Table(
            "Mean rank of same-author texts",
            "Within the judge's pool, as points add up.",
            ["", "Retrieval", *map(str, range(1, steps))],
            rows,
        )


def band_name(band: Band) -> str:
    if band.highest is None:
        return f"{band.lowest:,} or more"
    if band.highest > band.lowest:
        return f"{band.lowest:,} to {band.highest:,}"
    return f"{band.lowest:,}"


def _stages(scenario: Scenario) -> dict[str, Stage]:
    stages = {"Chance": scenario.chance, "Retrieval": scenario.retrieval}
    if scenario.judged:
        stages |= {
            "Retrieval, judged targets": scenario.retrieval_on_judged,
            "Judged": scenario.final,
        }
    return stages | {name: variant.stage for name, variant in scenario.variants.items()}


def defence_stages(defended: Defended) -> dict[str, Stage]:
    return {
        "No defence": defended.before,
        "Target rewritten": defended.target_only.stage,
        "All rewritten": defended.whole_corpus.stage,
    }


def _ranks(title: str, note: str, stages: dict[str, Stage], *, signed: bool = False) -> Table:
    rows = []
    for name, stage in stages.items():
        cells = [percent(stage.rank_at[k], signed=signed) for k in CUTOFFS]
        if name != "Chance":
            spans = (stage.intervals.rank_at[k] for k in CUTOFFS)
            cells = [
                f"{cell}\n{100 * low:.1f} to {100 * high:.1f}"
                for cell, (low, high) in zip(cells, spans, strict=True)
            ]
        rows.append(
            [
                name,
                f"{stage.targets:,}",
                *cells,
                percent(stage.miss_rate, signed=signed),
                f"{stage.mrr:+.3f}" if signed else f"{stage.mrr:.3f}",
            ]
        )
    columns = ["", "Targets", *(f"@{k}" for k in CUTOFFS), "Miss", "MRR"]
    # A difference means little without its interval.
    return Table(title, note, columns, rows, intervals_in_terminal=signed)


def _share(share: Share) -> str:
    return f"{percent(share.value)} ({_range(share.interval, ' to ')})"


def _range(interval: Interval, word: str) -> str:
    return word.join(map(percent, interval))
