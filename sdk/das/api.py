"""`das.audit` and `das.protect`: they read a corpus in whichever form it comes, and run on it."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import wraps
from typing import TYPE_CHECKING, Any, ParamSpec, Protocol, overload

from das._measure.in_memory import Encoder, InProcess
from das._readers.corpus import Dataset, read_corpus
from das._readers.frame_columns import column_name
from das._readers.frames import FrameDataset, read_frame
from das._readers.options import ReadOptions
from das._types import Estimate, OnProgress
from das.errors import InvalidInput
from das.forecasts import OnForecast

if TYPE_CHECKING:
    from das._audit.outcome import Audit
    from das._audit.settings import AuditOptions
    from das._client.client import Client
    from das._identifiers import NameModel
    from das._protect.outcome import Protected
    from das._protect.settings import ProtectOptions

#: A column's name. pandas numbers the columns of a file without a header.
Name = str | int
Arguments = ParamSpec("Arguments")

_KEYWORDS = {"--text-field": "text=", "--author-field": "author=", "--id-field": "id="}


class _Auditing(Protocol[Arguments]):
    @overload
    def __call__(
        self, client: "Client | InProcess", /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> "Audit": ...
    @overload
    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> "Audit": ...


def _client_may_come_first(function: Callable[Arguments, "Audit"]) -> _Auditing[Arguments]:
    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> "Audit":
        # A client is told by its methods, since importing its class would load gRPC.
        if args and (isinstance(args[0], InProcess) or hasattr(args[0], "search_many")):
            kwargs = dict(**kwargs, client=args[0])
            args = args[1:]
        return function(*args, **kwargs)

    return call


@_client_may_come_first
def audit(
    dataset: object,
    options: "AuditOptions | None" = None,
    *,
    text: Name | Sequence[Name] = (),
    author: Name = "",
    id: Name = "",
    client: "Client | InProcess | None" = None,
    trec: str | os.PathLike[str] | None = None,
    rows: str | os.PathLike[str] | None = None,
    run: str | os.PathLike[str] | None = None,
    models: InProcess | None = None,
    on_progress: OnProgress | None = None,
    on_estimate: Callable[[Estimate], None] | None = None,
    on_forecast: OnForecast | None = None,
) -> "Audit":
    """Measure how often adversaries find a text's author, and say what that means for a release.

    `dataset` is a pandas, Polars or Arrow table, a list of dicts, a path or a `Dataset`. `text`,
    `author` and `id` name its columns, where their names are not the usual ones.

    It runs in this process, with the style model and encoder of `models`. For a judge or a server
    give a `client`, by name or as the first argument. `trec` names a folder for run and qrels files,
    `rows` a CSV file for each row's risk, and `run` another ranker's TREC run to score.
    `on_estimate` is told what the judge will cost, before its first call, and `on_forecast` what
    time and memory a long run expects.
    """
    from das._audit.run import audit
    from das._audit.settings import AuditOptions

    options = _checked(options or AuditOptions(), AuditOptions)
    fields = [*options.exclude_same, *(field for field, _ in options.known_values)]
    return audit(
        client or models or InProcess(),
        _read(dataset, _columns(dataset, text, author, id), fields),
        options,
        trec=trec,
        rows=rows,
        run=run,
        models=models,
        on_progress=on_progress,
        on_estimate=on_estimate,
        on_forecast=on_forecast,
    )


def protect(
    dataset: object,
    options: "ProtectOptions | None" = None,
    *,
    text: Name | Sequence[Name] = (),
    author: Name = "",
    id: Name = "",
    outside: object = None,
    previous: Sequence[Dataset] = (),
    examiners: InProcess | None = None,
    meaning: Encoder | None = None,
    name_model: "NameModel | None" = None,
    client: "Client | None" = None,
    on_progress: OnProgress | None = None,
    on_forecast: OnForecast | None = None,
) -> "Protected":
    """Make a release of a corpus, measure what remains of its risk, and say whether it may go out.

    `dataset`, `text`, `author` and `id` are as for `audit`. Of a table's other columns, only the
    options' `keep_fields` are released. A `Dataset` keeps the metadata that was read into it.
    Nothing is written: `to_frame` and `write_release` give the release, where the gate allows it.

    `outside` holds labelled texts that are public already, in the same columns, and `previous`
    earlier releases, from `read_previous`. The models of `examiners` measure the result and guide
    nothing, the encoder `meaning` says how near each text stayed to its original, and `name_model`
    helps to find names. Only `rewrite` needs a service, whose judge `client` reaches.
    """
    from das._protect.run import protect
    from das._protect.settings import ProtectOptions

    options = _checked(options or ProtectOptions(), ProtectOptions)
    columns = _columns(dataset, text, author, id)
    corpus = _read(dataset, columns, options.fields)
    protected = protect(
        corpus,
        options,
        outside=None if outside is None else _read(outside, columns, ()),
        previous=previous,
        examiners=examiners,
        meaning=meaning,
        name_model=name_model,
        client=client,
        on_progress=on_progress,
        on_forecast=on_forecast,
    )
    if not isinstance(corpus, FrameDataset):
        return protected
    # A coarsened column has a type of its own: a date becomes a year.
    types = {n: kind for n, kind in corpus.kind.types.items() if not options.coarsens(n)}
    return replace(protected, kind=replace(corpus.kind, types=types))


def _checked(options: Any, kind: type) -> Any:
    if not isinstance(options, kind):
        raise InvalidInput(
            f"The options must be das.{kind.__name__}, not {type(options).__name__}. Give columns "
            "by keyword, as in text='review', author='reviewer'."
        )
    return options


def _columns(dataset: object, text: Name | Sequence[Name], author: Name, id: Name) -> ReadOptions:
    texts = [text] if isinstance(text, str) or not hasattr(text, "__iter__") else list(text)
    columns = ReadOptions(
        text_fields=tuple(map(column_name, texts)),
        author_field=column_name(author),
        id_field=column_name(id),
    )
    if isinstance(dataset, Dataset) and columns != ReadOptions():
        raise InvalidInput(
            "A Dataset's columns were chosen when it was read. Leave out text=, author= and id=."
        )
    return columns


def _read(corpus: object, columns: ReadOptions, fields: Sequence[str]) -> Dataset:
    if isinstance(corpus, Dataset):
        return corpus
    options = replace(columns, metadata_fields=list(dict.fromkeys(fields)))
    with _naming_keywords():
        if isinstance(corpus, str | os.PathLike):
            return read_corpus(corpus, options=options)
        return read_frame(corpus, options=options)


@contextmanager
def _naming_keywords() -> Iterator[None]:
    """Have a reader's errors name this module's keywords, in place of the command's flags."""
    try:
        yield
    except InvalidInput as error:
        message = str(error)
        for flag, keyword in _KEYWORDS.items():
            message = message.replace(flag, keyword)
        raise InvalidInput(message) from None
