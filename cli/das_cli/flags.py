"""Options that several commands have."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

import das
from das.errors import InvalidInput
from das_cli.terminal import note


def option(
    panel: str, description: str, metavar: str | None = None, *names: str, env: str | None = None
) -> Any:
    return typer.Option(
        *names,
        help=description,
        metavar=metavar,
        envvar=env,
        rich_help_panel=panel,
        show_default=False,
    )


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"


class LogLevel(StrEnum):
    DEBUG = "debug"
    INFO = "info"
    WARNING = "warning"
    ERROR = "error"


Paths = Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files and folders to read.")]
CorpusName = Annotated[str, typer.Option("--corpus", metavar="NAME", help="The corpus.")]
OutputFormat = Annotated[Format, typer.Option("--format", help="How to print the result.")]
Encoding = Annotated[str, option("Input", "Encoding of the files, if not UTF-8.", "NAME")]
Home = Annotated[Path | None, option("Services", "The data folder.", "DIR", env="DAS_HOME")]
Logging = Annotated[LogLevel, option("Services", "What to log to stderr.", env="DAS_LOG_LEVEL")]


@dataclass(frozen=True)
class Reading:
    text_field: Annotated[
        list[str] | None, option("Input", "The text's column. Repeat it to join several.", "NAME")
    ] = None
    id_field: Annotated[str, option("Input", "The id's column.", "NAME")] = ""
    author_field: Annotated[
        str, option("Input", "The author's column. It never leaves this process.", "NAME")
    ] = ""
    encoding: Encoding = "utf-8"

    def options(self, metadata_fields: list[str] | None = None) -> "das.ReadOptions":
        return das.ReadOptions(
            text_fields=self.text_field or (),
            id_field=self.id_field,
            author_field=self.author_field,
            metadata_fields=metadata_fields or (),
            encoding=self.encoding,
        )


@dataclass(frozen=True)
class Embedding:
    encoder: Annotated[
        str,
        option(
            "Models",
            "Add a sentence-transformers model, by name or folder.",
            "MODEL",
            env="DAS_ENCODER",
        ),
    ] = ""


@dataclass(frozen=True)
class Judge:
    judge: Annotated[
        str,
        option(
            "Models", "none, likelihood, or a configured judge's name.", "NAME", env="DAS_JUDGE"
        ),
    ] = ""
    judge_model: Annotated[
        str,
        option("Models", "The judge's model, by name or folder.", "MODEL", env="DAS_JUDGE_MODEL"),
    ] = ""


@dataclass(frozen=True)
class Ranking:
    retrieval: Annotated[
        das.Retrieval | None,
        option("Ranking", "What picks the pool. With none, the judge sees every candidate."),
    ] = None
    tournament: Annotated[
        das.Tournament | None, option("Ranking", "How the judge's calls are arranged.")
    ] = None
    pool: Annotated[int | None, option("Ranking", "How many candidates the judge sees.", "N")] = (
        None
    )
    group_size: Annotated[int | None, option("Ranking", "Candidates in a group (10).", "N")] = None
    trials: Annotated[
        int | None, option("Ranking", "How often the tournament is played (5).", "N")
    ] = None
    seed: Annotated[int, option("Ranking", "Fixes every random choice (0).", "S")] = 0
    no_cache: Annotated[
        bool, option("Ranking", "Neither use nor keep cached verdicts.", None, "--no-cache")
    ] = False

    def options(self, judge: Judge) -> das.SearchOptions:
        return das.SearchOptions(judge=judge.judge, **vars(self))


@dataclass(frozen=True)
class Services:
    context: typer.Context
    server: Annotated[
        str,
        option(
            "Services",
            "Use this orchestrator, and start no services here.",
            "HOST:PORT",
            env="DAS_SERVER",
        ),
    ] = ""
    home: Home = None
    log_level: Logging = LogLevel.WARNING

    @contextmanager
    def connect(
        self, embedding: Embedding | None = None, judge: Judge | None = None
    ) -> Iterator["das.Client"]:
        if self.server:
            self._refuse_embedded_options()
            with das.Client(self.server) as client:
                yield client
            return
        import das_local
        from das_serving.logs import log_to_stderr

        log_to_stderr(self.log_level)
        models = vars(embedding or Embedding()) | vars(judge or Judge("none"))
        with das_local.start(self.home, **models) as client:
            yield client

    def note_missing_models(self, judge: Judge) -> None:
        from das_serving.extras import has_extra, install_hint

        if not (self.server or judge.judge or has_extra("models")):
            note(f"The default judge needs the `models` extra. {install_hint('models')}")

    def _refuse_embedded_options(self) -> None:
        # A variable in the environment may be meant for a `das serve` in the same shell.
        for name in {"home", *vars(Embedding()), *vars(Judge())} - {"judge"}:
            source = self.context.get_parameter_source(name)
            if source and source.name == "COMMANDLINE":
                raise InvalidInput(
                    f"--{name.replace('_', '-')} sets up services in this process, so it cannot go "
                    "with --server. The server's operator makes that choice."
                )
