"""`das check` says whether a draft points to its writer's earlier texts.

Libraries that are slow to load are imported where they are used, so that `das` starts quickly.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

import das
from das.errors import InvalidInput, Refused
from das.files import private_file
from das.notices import BACKGROUND_KIND
from das_cli import checks, flags, results
from das_cli.crowds import Crowd, open_crowd
from das_cli.flags import option
from das_cli.optional_models import load_meaning_model
from das_cli.outputs import check_apart, check_folder
from das_cli.terminal import note, note_encoding, note_reading, print_json

_USUAL_CHANGE = 0.15


class Verdict(StrEnum):
    """The verdict at which a check fails."""

    LINKED = "linked"


@dataclass(frozen=True)
class Revising:
    """The options that help a writer from one version of a draft to the next."""

    before: Annotated[
        Path | None, option("Revising", "The draft before your edit, to compare with.", "FILE")
    ] = None
    suggest: Annotated[
        Path | None, option("Revising", "Write the draft with its giveaways reworded.", "FILE")
    ] = None
    max_change: Annotated[
        float | None,
        option(
            "Revising",
            "The share of its words that --suggest may change (0.15, or 1 with a judge).",
            "SHARE",
        ),
    ] = None
    ignore_versions: Annotated[
        bool,
        option("Revising", "Take near-copies for unpublished drafts.", None, "--ignore-versions"),
    ] = False


def check(
    draft: Annotated[Path, typer.Argument(metavar="DRAFT", help="A text file or a document.")],
    mine: Annotated[
        list[Path], typer.Option(metavar="PATH...", help="Your earlier texts: files and folders.")
    ],
    revising: Revising,
    reading: flags.Reading,
    ranking: flags.Ranking,
    judge: flags.Judge,
    services: flags.Services,
    # An option takes one value, so the rest of `--mine a b c` arrives here.
    more: Annotated[
        list[Path] | None,
        typer.Argument(metavar="PATH", help="More of your texts, as in --mine a b c."),
    ] = None,
    background: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="PATH",
            help="Other people's texts of the same kind. Without any, no draft passes. It may repeat.",
        ),
    ] = None,
    corpus: Annotated[
        str, typer.Option("--corpus", metavar="NAME", help="Or an indexed corpus of them.")
    ] = "",
    me: Annotated[
        str, typer.Option("--me", metavar="NAME", help="Your name in the chats among your texts.")
    ] = "",
    fail_on: Annotated[
        Verdict | None,
        typer.Option(help="Exit with 8 where the draft is linked, or DAS cannot tell."),
    ] = None,
    dry_run: flags.DryRun = False,
    output: flags.OutputFormat = flags.Format.TABLE,
) -> None:
    """See whether a draft points to your earlier texts. Neither is stored."""
    _check_background(background, corpus, revising)
    own_paths = [*mine, *(more or ())]
    drafts = {path: _read_draft(path, reading) for path in filter(None, (draft, revising.before))}
    _check_suggestion_path(revising.suggest, [*drafts, *own_paths, *(background or ())])
    given = _read_mine(own_paths, reading, me)
    own = _without_itself(given.documents, own_paths, draft, drafts[draft])
    texts = [*drafts.values(), *(document.text for document in own)]
    search = ranking.options(judge)
    ignore = revising.ignore_versions

    with open_crowd(corpus, background, texts, reading, ranking, judge, services) as crowd:
        if dry_run:
            estimate = das.Estimate()
            if crowd.client:
                estimate = das.estimate_check(
                    crowd.client, crowd.corpus, drafts[draft], own, search, ignore_versions=ignore
                )
                if revising.suggest:
                    estimate = _with_suggestion(estimate, crowd, drafts[draft], search)
            results.show_estimate(estimate, as_json=output == flags.Format.JSON)
            return
        outcome = crowd.check(drafts[draft], own, search, ignore)
        before = None
        if revising.before:
            earlier = drafts[revising.before]
            others = _without_itself(own, own_paths, revising.before, earlier)
            before = crowd.check(earlier, others, search, ignore)
        suggestion = _suggest(crowd, drafts[draft], own, search, revising)

    for warning in outcome.warnings:
        note(f"Warning: {warning}")
    if output == flags.Format.JSON:
        extras = {"before": before, "suggestion": suggestion}
        print_json(asdict(outcome) | {name: asdict(one) for name, one in extras.items() if one})
        note(checks.caution(outcome))
    else:
        checks.show_check(outcome, drafts[draft], before)
        if suggestion:
            checks.show_suggestion(suggestion, outcome)
        checks.show_caution(outcome)
    if fail_on and outcome.verdict != "not linked":
        raise Refused(f"The verdict is {outcome.verdict!r}, which fails --fail-on {fail_on}.")


def _check_background(background: Sequence[Path] | None, corpus: str, revising: Revising) -> None:
    if background and corpus:
        raise InvalidInput("Give --background PATH or --corpus NAME, and not both.")
    if revising.suggest and not (background or corpus):
        raise InvalidInput(f"--suggest needs --background PATH or --corpus NAME. {BACKGROUND_KIND}")


def _read_mine(paths: Sequence[Path], reading: flags.Reading, me: str) -> "das.Dataset":
    given = das.read_corpus(*paths, options=replace(reading.options(), sender=me), labelled=False)
    if given.source.senders > 1:
        raise InvalidInput(
            f"Your chats hold messages by {given.source.senders:,} people. Say which are yours, "
            "with --me NAME."
        )
    note_reading(given, "text")
    return given


def _read_draft(path: Path, reading: flags.Reading) -> str:
    return das.read_text(path, reading.encoding, on_guess=partial(note_encoding, path)).rstrip()


def _check_suggestion_path(path: Path | None, inputs: Sequence[Path]) -> None:
    if path:
        if path.suffix.lower() not in ("", ".txt", ".md") or path.is_dir():
            raise InvalidInput(f"{path}: the suggestion is plain text. Name a .txt file.")
        check_apart(path, inputs)
        check_folder(path.parent)


def _without_itself(
    own: Sequence[das.Document], paths: Sequence[Path], draft: Path, text: str
) -> list[das.Document]:
    """A draft that lies in a folder of --mine is no earlier text. A copy under another name is."""
    if not any(draft.resolve().is_relative_to(source.resolve()) for source in paths):
        return list(own)
    same = [document for document in own if document.text.strip() == text.strip()]
    same.sort(key=lambda document: Path(document.id).stem != draft.stem)
    return [document for document in own if document not in same[:1]]


def _with_suggestion(
    check: das.Estimate, crowd: Crowd, draft: str, search: das.SearchOptions
) -> das.Estimate:
    """Add a suggestion's cost to a check's: that of its own check, and of rewriting."""
    parts = [check, check]
    if crowd.client and (judge := crowd.rewriting_judge(search)):
        parts.append(das.estimate_suggest(crowd.client, draft, judge=judge))
    return das.Estimate.total(parts)


def _suggest(
    crowd: Crowd,
    draft: str,
    mine: Sequence[das.Document],
    search: das.SearchOptions,
    revising: Revising,
) -> "das.Suggestion | None":
    if not revising.suggest:
        return None
    judge = crowd.rewriting_judge(search)
    usual_change = 1.0 if judge else _USUAL_CHANGE
    suggestion = das.suggest(
        crowd.documents(),
        draft,
        mine,
        max_change=usual_change if revising.max_change is None else revising.max_change,
        ignore_versions=revising.ignore_versions,
        client=crowd.client if judge else None,
        judge=judge,
        max_calls=search.max_calls,
        meaning=load_meaning_model("") if judge else None,
        check=lambda text: crowd.check(text, mine, search, revising.ignore_versions),
    )
    with private_file(revising.suggest) as file:
        file.write(f"{suggestion.text}\n")
    note(f"Wrote {revising.suggest}.")
    return suggestion
