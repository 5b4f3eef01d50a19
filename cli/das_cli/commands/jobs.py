"""`das jobs` starts, follows and deletes searches that outlive their caller."""

from dataclasses import asdict
from datetime import datetime
from typing import Annotated

import typer

import das
from das.wording import count
from das_cli import flags, results
from das_cli.commands.search import SearchFlags
from das_cli.groups import grouped
from das_cli.terminal import note, print_json, print_table, progress_display, say

app = typer.Typer(help="Searches that outlive their caller.", no_args_is_help=True)

JobId = Annotated[str, typer.Argument(metavar="JOB", help="The job's id.")]


@app.command()
@grouped
def submit(
    request: SearchFlags,
    services: flags.Services,
    idempotency_key: Annotated[
        str, typer.Option(metavar="KEY", help="Submitting it again returns the same job.")
    ] = "",
    output: flags.OutputFormat = flags.Format.TABLE,
) -> None:
    """Start a search, and print the job's id."""
    targets = request.targets()
    with services.connect(None, request.judge, request.ranking.preset) as client:
        job = client.submit(
            request.corpus, targets, request.options(), idempotency_key=idempotency_key
        )
    if output == flags.Format.JSON:
        print_json(asdict(job))
    else:
        say(job.id)
    if not services.server:
        note(
            "Without a server, the job runs during `das jobs watch` or `das serve all`, given the same judge."
        )


@app.command()
@grouped
def watch(
    job: JobId,
    judge: flags.Judge,
    services: flags.Services,
    output: results.FormatFlag = results.Format.TABLE,
) -> None:
    """Follow a job to its end, and print its results."""
    with services.connect(judge=judge) as client, progress_display() as on_progress:
        results.show_all(client.watch(job, on_progress=on_progress), output)


@app.command()
@grouped
def get(
    job: JobId, services: flags.Services, output: flags.OutputFormat = flags.Format.TABLE
) -> None:
    """Say where a job stands."""
    with services.connect() as client:
        _show_one(client.job(job), output)


@app.command("list")
@grouped
def list_jobs(
    services: flags.Services,
    all_owners: Annotated[
        bool, typer.Option("--all", help="Everyone's, for a token with the action admin.")
    ] = False,
    output: flags.OutputFormat = flags.Format.TABLE,
) -> None:
    """List your jobs, newest first."""
    with services.connect() as client:
        jobs = client.jobs(all_owners=all_owners)
    if output == flags.Format.JSON:
        print_json([asdict(job) for job in jobs])
    else:
        _show(jobs, with_owners=all_owners)


@app.command()
@grouped
def cancel(
    job: JobId, services: flags.Services, output: flags.OutputFormat = flags.Format.TABLE
) -> None:
    """Stop a job, and keep the results that it has. An admin may stop anyone's."""
    with services.connect() as client:
        _show_one(client.cancel_job(job), output)


@app.command()
@grouped
def delete(job: JobId, services: flags.Services) -> None:
    """Stop a job, and delete it with its input and results."""
    with services.connect() as client:
        client.delete_job(job)
    say(f"Deleted {job}.")


@app.command()
@grouped
def purge(
    services: flags.Services,
    expired: Annotated[bool, typer.Option("--expired", help="Only what is past its time.")] = False,
) -> None:
    """Delete everyone's ended jobs, and the cached verdicts."""
    with services.connect() as client:
        purged = client.purge(expired_only=expired)
    say(f"Deleted {count(purged.jobs, 'job')} and {count(purged.verdicts, 'cached answer')}.")


def _show_one(job: das.Job, output: flags.Format) -> None:
    if output == flags.Format.JSON:
        print_json(asdict(job))
        return
    _show([job])
    if job.error:
        say(job.error)


def _show(jobs: list[das.Job], *, with_owners: bool = False) -> None:
    def row(job: das.Job) -> list[str]:
        progress = job.progress
        state = (
            f"{progress.stage} {progress.done:,}/{progress.total:,}"
            if job.state == das.JobState.RUNNING and progress.total
            else job.state
        )
        return [
            job.id,
            state,
            job.corpus,
            f"{job.results:,}/{job.targets:,}",
            f"{datetime.fromtimestamp(job.expires_unix_seconds):%Y-%m-%d}",
            *([job.owner, f"{job.judge_calls:,}"] if with_owners else []),
        ]

    more = ("Owner", "Judge calls") if with_owners else ()
    print_table(("Job", "State", "Corpus", "Results", "Expires", *more), map(row, jobs))
