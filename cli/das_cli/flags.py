"""Options that several commands have.

Libraries that are slow to load are imported where they are used, so that `das` starts quickly.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, fields, replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import das
from das.errors import InvalidInput
from das_cli.loading import load_encoder

if TYPE_CHECKING:
    from das_local import JudgeSpec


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
    """How a command prints its result."""

    TABLE = "table"
    JSON = "json"


class LogLevel(StrEnum):
    """The least severe kind of message that is logged."""

    DEBUG = "debug"
    INFO = "info"
    WARNING = "warning"
    ERROR = "error"


Paths = Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files and folders to read.")]
CorpusName = Annotated[str, typer.Option("--corpus", metavar="NAME", help="The corpus.")]
OutputFormat = Annotated[Format, typer.Option("--format", help="How to print the result.")]
Verbose = Annotated[bool, typer.Option("--verbose", help="Print every finding and table.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what the judge would cost, and stop.")]
Encoding = Annotated[
    str, option("Input", "The files' encoding, if not UTF-8. auto guesses each one's.", "NAME|auto")
]
Home = Annotated[Path | None, option("Services", "The data folder.", "DIR", env="DAS_HOME")]
Logging = Annotated[LogLevel, option("Services", "What to log to stderr.", env="DAS_LOG_LEVEL")]


@dataclass(frozen=True)
class Reading:
    """The options that say how to read a corpus's files."""

    text_field: Annotated[
        list[str] | None,
        option(
            "Input",
            "The text's column, or its path as in reviews.comments. Repeat it to join several.",
            "NAME",
        ),
    ] = None
    id_field: Annotated[str, option("Input", "The id's column.", "NAME")] = ""
    author_field: Annotated[
        str, option("Input", "The author's column. It never leaves this process.", "NAME")
    ] = ""
    author_separator: Annotated[
        str, option("Input", "What parts several authors in one cell.", "TEXT")
    ] = ""
    author_from_folder: Annotated[
        bool, option("Input", "Label text files by their folder.", None, "--author-from-folder")
    ] = False
    author_pattern: Annotated[
        str, option("Input", "Label files by this expression's group in their path.", "REGEX")
    ] = ""
    split_lists: Annotated[
        bool,
        option(
            "Input", "A list of strings is several texts, not paragraphs.", None, "--split-lists"
        ),
    ] = False
    include: Annotated[
        list[str] | None, option("Input", "Read only the files that match. It may repeat.", "GLOB")
    ] = None
    exclude: Annotated[
        list[str] | None, option("Input", "Skip the files that match. It may repeat.", "GLOB")
    ] = None
    sheet: Annotated[str, option("Input", "A workbook's sheet.", "NAME")] = ""
    encoding: Encoding = "utf-8"

    def options(self, metadata_fields: list[str] | None = None) -> "das.ReadOptions":
        return das.ReadOptions(
            text_fields=self.text_field or (),
            id_field=self.id_field,
            author_field=self.author_field,
            metadata_fields=metadata_fields or (),
            encoding=self.encoding,
            author_separator=self.author_separator,
            author_from_folder=self.author_from_folder,
            author_pattern=self.author_pattern,
            split_lists=self.split_lists,
            include=self.include or (),
            exclude=self.exclude or (),
            sheet=self.sheet,
        )


class Preset(StrEnum):
    """A named set of defaults for the models and the ranking."""

    PAPER = "paper"


PresetFlag = Annotated[
    Preset | None, option("Models", "The paper's settings, where no option says otherwise.")
]
# The paper names CoSENT and the text2vec library, and no checkpoint. This one covers English.
_PAPER_ENCODER = "shibing624/text2vec-base-multilingual"


def env_option(panel: str, name: str, description: str, metavar: str) -> Any:
    """An option that the environment variable DAS_NAME can also set."""
    return option(panel, description, metavar, env=f"DAS_{name.upper()}")


StyleModel = Annotated[
    Path | None, env_option("Models", "style_model", "Add a style model from `das fit`.", "DIR")
]
Encoder = Annotated[
    str,
    env_option(
        "Models", "encoder", "Add a sentence-transformers model, by name or folder.", "MODEL"
    ),
]
NameModel = Annotated[
    str, env_option("Models", "name_model", "The model that helps to find names, or none.", "MODEL")
]


@dataclass(frozen=True)
class Embedding:
    """The options that choose the models for a new corpus."""

    encoder: Encoder = ""
    style_model: StyleModel = None

    def with_preset(self, preset: Preset | None) -> "Embedding":
        return replace(self, encoder=self.encoder or _PAPER_ENCODER) if preset else self

    def in_process(self) -> "das.InProcess":
        style_model = das.load_style_model(self.style_model) if self.style_model else None
        encoder = load_encoder(self.encoder, "An encoder") if self.encoder else None
        return das.InProcess(style_model=style_model, encoder=encoder)


@dataclass(frozen=True)
class Judge:
    """The options that choose a judge and set it up."""

    judge: Annotated[
        str,
        env_option(
            "Judge", "judge", "none, likelihood, chat, remote, or a configured name.", "NAME"
        ),
    ] = ""
    judge_model: Annotated[
        str, env_option("Judge", "judge_model", "Its model, by name or folder.", "MODEL")
    ] = ""
    judge_url: Annotated[
        str,
        env_option(
            "Judge", "judge_url", "An OpenAI-compatible endpoint. Key: DAS_JUDGE_API_KEY.", "URL"
        ),
    ] = ""
    judge_profile: Annotated[
        str,
        env_option(
            "Judge",
            "judge_profile",
            "vllm, llama.cpp, ollama, openai, gemini, deepseek or anthropic.",
            "NAME",
        ),
    ] = ""
    judge_context: Annotated[
        int | None, env_option("Judge", "judge_context", "The most tokens in a call.", "N")
    ] = None
    judge_concurrency: Annotated[
        int | None, env_option("Judge", "judge_concurrency", "The most calls in flight.", "N")
    ] = None
    judge_timeout: Annotated[
        float | None,
        env_option("Judge", "judge_timeout", "For a verdict, with retries (300).", "SECONDS"),
    ] = None
    input_price: Annotated[
        float | None, env_option("Judge", "input_price", "Of a million tokens read.", "PRICE")
    ] = None
    output_price: Annotated[
        float | None, env_option("Judge", "output_price", "Of a million tokens written.", "PRICE")
    ] = None
    prompts: Annotated[
        str, env_option("Judge", "prompts", "Your own DOMAIN.txt instructions.", "DIR")
    ] = ""
    judges: Annotated[
        Path | None, env_option("Judge", "judges", "A TOML file of named judges.", "FILE")
    ] = None

    def specs(self, default: str = "") -> "list[JudgeSpec]":
        from das_judge.choice import JudgeOptions, choose_judges

        options = JudgeOptions(
            model=self.judge_model,
            url=self.judge_url,
            profile=self.judge_profile,
            context_tokens=self.judge_context,
            concurrency=self.judge_concurrency,
            timeout_seconds=self.judge_timeout,
            input_price=self.input_price,
            output_price=self.output_price,
            prompts=self.prompts,
        )
        described = self.judges or self.judge_url or self.judge_profile
        name = self.judge or ("" if described else default)
        return choose_judges(name, self.judges, options)


@dataclass(frozen=True)
class Ranking:
    """The options that say how a search picks its pool and ranks it."""

    preset: PresetFlag = None
    retrieval: Annotated[
        das.Retrieval | None,
        option("Ranking", "What picks the pool. With none, the judge sees every candidate."),
    ] = None
    rerank: Annotated[
        das.Rerank | None,
        option("Ranking", "Order the nearest hundred anew. With none, the first stage alone."),
    ] = None
    tournament: Annotated[
        das.Tournament | None, option("Ranking", "How the judge's calls are arranged.")
    ] = None
    pool: Annotated[int | None, option("Ranking", "How many candidates the judge sees.", "N")] = (
        None
    )
    group_size: Annotated[int | None, option("Ranking", "Candidates in a group (10).", "N")] = None
    trials: Annotated[
        int | None,
        option(
            "Ranking", "Trials of the tournament (5). Each adds two calls to adaptive's most.", "N"
        ),
    ] = None
    domain: Annotated[
        str, option("Ranking", "The prompt: general, review, blog, email or paper.", "NAME")
    ] = ""
    seed: Annotated[int, option("Ranking", "Fixes every random choice (0).", "S")] = 0
    max_calls: Annotated[
        int | None, option("Ranking", "Stop after this many judge calls. Run again to go on.", "N")
    ] = None
    no_cache: Annotated[
        bool, option("Ranking", "Neither use nor keep cached verdicts.", None, "--no-cache")
    ] = False

    def options(self, judge: Judge) -> das.SearchOptions:
        retrieval = self.retrieval
        tournament = self.tournament
        if self.preset:
            retrieval = retrieval or das.Retrieval.DENSE
            tournament = tournament or das.Tournament.PAPER
        return das.SearchOptions(
            judge=judge.judge,
            retrieval=retrieval,
            rerank=self.rerank,
            tournament=tournament,
            pool=self.pool,
            group_size=self.group_size,
            trials=self.trials,
            domain=self.domain,
            seed=self.seed,
            max_calls=self.max_calls,
            no_cache=self.no_cache,
        )


@dataclass(frozen=True)
class Certificates:
    """The options that name the TLS files."""

    tls_ca: Annotated[
        str,
        env_option(
            "Services", "tls_ca", "The authority that signs the other side's certificate.", "FILE"
        ),
    ] = ""
    tls_cert: Annotated[
        str, env_option("Services", "tls_cert", "This side's certificate.", "FILE")
    ] = ""
    tls_key: Annotated[str, env_option("Services", "tls_key", "This side's key.", "FILE")] = ""

    @property
    def tls(self) -> das.Tls | None:
        if not (self.tls_ca or self.tls_cert or self.tls_key):
            return None
        return das.Tls(ca=self.tls_ca, cert=self.tls_cert, key=self.tls_key)


@dataclass(frozen=True)
class Services:
    """The options that say where the services run: on a server, or in this process."""

    context: typer.Context
    certificates: Certificates
    server: Annotated[
        str,
        option(
            "Services",
            "Use this orchestrator, and start no services here. Token: DAS_TOKEN.",
            "HOST:PORT",
            env="DAS_SERVER",
        ),
    ] = ""
    home: Home = None
    log_level: Logging = LogLevel.WARNING

    @contextmanager
    def connect(
        self,
        embedding: Embedding | None = None,
        judge: Judge | None = None,
        preset: Preset | None = None,
        *,
        uses_home: bool = False,
    ) -> Iterator["das.Client"]:
        if self.server:
            self._refuse_embedded_options(but={"judge", "home"} if uses_home else {"judge"})
            with das.Client(self.server, tls=self.certificates.tls) as client:
                yield client
            return
        import das_local
        from das_serving.server.logs import log_to_stderr

        log_to_stderr(self.log_level, for_people=True)
        models = embedding.with_preset(preset) if embedding else Embedding()
        judges = self.embedded_judges(judge, preset) if judge else []
        with das_local.start(
            self.home, encoder=models.encoder, style_model=models.style_model, judges=judges
        ) as client:
            yield client

    def for_audit(
        self, embedding: Embedding, judge: Judge, preset: Preset | None, *, needs_judge: bool
    ) -> "AbstractContextManager[das.Client | das.InProcess]":
        """Without a server and without a judge, an audit needs no service."""
        judges = self.embedded_judges(judge, preset)
        if self.server or any(needs_judge or not spec.on_request for spec in judges):
            return self.connect(embedding, judge, preset)
        return nullcontext(embedding.with_preset(preset).in_process())

    def embedded_judges(self, judge: Judge, preset: Preset | None) -> "list[JudgeSpec]":
        """Those that this process would set up. A server has its own."""
        return [] if self.server else judge.specs(default="chat" if preset else "")

    def _refuse_embedded_options(self, but: set[str]) -> None:
        embedded = {"home"} | {field.name for field in fields(Embedding) + fields(Judge)}
        for name in sorted(embedded - but):
            # A variable in the environment may be meant for a `das serve` in the same shell.
            source = self.context.get_parameter_source(name)
            if source and source.name == "COMMANDLINE":
                raise InvalidInput(
                    f"--{name.replace('_', '-')} sets up services in this process, so it cannot go "
                    "with --server. The server's operator makes that choice."
                )
