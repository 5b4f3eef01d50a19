"""Prints search results.

Libraries that are slow to load are imported where they are used, so that `das` starts quickly.
"""

from collections.abc import Iterable
from dataclasses import asdict
from enum import StrEnum
from typing import Annotated

import typer

from das import Estimate, Match, SearchResult
from das.trec import run_lines
from das.wording import count
from das_cli.habits import describe_habit
from das_cli.terminal import console, note, print_json, printable

CAUTION = (
    "A ranking is a lead, not proof: someone always comes first, even if no text shares the author."
)

_HABITS_SHOWN = 8


class Format(StrEnum):
    """How a command prints search results."""

    TABLE = "table"
    JSON = "json"
    TREC = "trec"


FormatFlag = Annotated[Format, typer.Option("--format", help="How to print the results.")]


def show_all(found: Iterable[SearchResult], output: Format) -> None:
    printers = {Format.TABLE: show_table, Format.JSON: show_json, Format.TREC: show_trec}
    for result in found:
        printers[output](result)
        for warning in result.warnings:
            note(f"Warning for {result.target}: {warning}")
    if output == Format.TABLE:
        print(CAUTION)
    else:
        note(CAUTION)


def show_json(result: SearchResult) -> None:
    print_json(asdict(result))


def show_estimate(estimate: Estimate, *, as_json: bool) -> None:
    if as_json:
        print_json(asdict(estimate))
    else:
        print(describe_estimate(estimate))


def describe_estimate(estimate: Estimate) -> str:
    return (
        f"At most {count(estimate.judge_calls, 'judge call')}, reading about {estimate.input_tokens:,} "
        f"tokens and writing about {estimate.output_tokens:,}.{describe_cost(estimate.cost)} "
        "Cached answers cost nothing; retries and a model's reasoning cost more."
    )


def describe_cost(cost: float | None) -> str:
    if cost is None:
        return ""
    decimals = 2 if cost >= 0.1 else 4
    return f" At the prices set, that is {cost:,.{decimals}f}."


def show_trec(result: SearchResult) -> None:
    for line in run_lines(result.target, [(m.id, m.score) for m in result.matches], "das"):
        print(line)


def show_table(result: SearchResult) -> None:
    from rich import box
    from rich.table import Table
    from rich.text import Text

    judged = any(match.judge_score is not None for match in result.matches)
    explained = any(match.habits for match in result.matches)
    # A job keeps no excerpts, and a token may lack the right to read.
    quoted = explained or any(match.excerpt or _flags(match) for match in result.matches)
    calibrated = any(match.probability is not None for match in result.matches)
    # It is what --min-score applies to.
    reranked = not judged and any(match.score != match.retrieval_score for match in result.matches)
    screen = console()
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, leading=int(explained))
    table.add_column("Rank", justify="right")
    table.add_column("Id", overflow="fold", max_width=screen.width // 3)
    table.add_column("Score", justify="right")
    if reranked:
        table.add_column("First stage", justify="right")
    if calibrated:
        table.add_column("Same author", justify="right")
    if judged:
        table.add_column("Retrieved", justify="right")
    if quoted:
        table.add_column("Text", overflow="fold")
    longest_id = max((len(match.id) for match in result.matches), default=0)
    figures_width = 21 + 12 * judged + 14 * (calibrated + reranked)
    room = max(screen.width - min(longest_id, screen.width // 3) - figures_width, 20)
    for match in result.matches:
        text = Text.assemble((_flags(match), "yellow"), printable(" ".join(match.excerpt.split())))
        text.truncate(room, overflow="ellipsis")
        if match.habits:
            text.append(
                "\nShared: " + "; ".join(map(describe_habit, match.habits[:_HABITS_SHOWN])), "cyan"
            )
        figures = [f"{match.score:.2f}"]
        if reranked:
            figures.append(f"{match.retrieval_score:.2f}")
        if calibrated:
            figures.append(_probability(match))
        if judged:
            figures.append(str(match.retrieval_rank))
        cells: list[str | Text] = [str(match.rank), Text(printable(match.id)), *figures]
        table.add_row(*cells, *([text] if quoted else []))
    screen.print(Text(f"Nearest to {printable(result.target)}", "bold"))
    screen.print(table if result.matches else "No match.")
    screen.print(printable(describe_judging(result)) + "\n", style="dim", soft_wrap=True)


def describe_judging(result: SearchResult) -> str:
    if not result.judge_model:
        return "Retrieval alone: no judge was called."
    cached = f" and {result.cached_calls:,} cached" if result.cached_calls else ""
    return (
        f"Judged by {result.judge_model}: {count(result.judge_calls, 'call')}{cached}, "
        f"{result.input_tokens:,} tokens read, {result.output_tokens:,} written, "
        f"{count(result.texts_cut, 'text')} shortened.{describe_cost(result.cost)}"
    )


def _probability(match: Match) -> str:
    """It is never shown as certain."""
    if match.probability is None:
        return ""
    if match.probability > 0.99:
        return "over 99%"
    return "under 1%" if match.probability < 0.01 else f"{match.probability:.0%}"


def _flags(match: Match) -> str:
    duplicate = "(duplicate) " if match.duplicate else ""
    short = "(very short) " if match.short else ""
    return duplicate + short
