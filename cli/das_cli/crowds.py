"""The background of `das check`: an indexed corpus, or files that are read for this one check."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import das
from das.errors import DasError
from das.judges import needs_judge, pick_judge
from das_cli import flags
from das_cli.terminal import note, note_reading, progress_display

_SUGGESTION_TEXTS = 1000


@dataclass(frozen=True)
class Crowd:
    """Other people's texts: a corpus at the services, or those that were read, both or neither."""

    client: "das.Client | None"
    corpus: str
    texts: "das.Dataset | None"

    def check(
        self, draft: str, mine: Sequence[das.Document], search: das.SearchOptions, ignore: bool
    ) -> "das.Check":
        with progress_display() as show:
            if self.client:
                return das.check(
                    self.client,
                    self.corpus,
                    draft,
                    mine,
                    search,
                    ignore_versions=ignore,
                    on_progress=show,
                )
            if self.texts is None:
                return das.check(draft, mine, ignore_versions=ignore)
            return das.check_against(
                self.texts, draft, mine, ignore_versions=ignore, on_progress=show
            )

    def rewriting_judge(self, search: das.SearchOptions) -> str:
        """Name the judge that the check uses, if it has one that can rewrite."""
        judges = self.client.info().judges if self.client else ()
        judge = pick_judge(search.judge, judges, needed=needs_judge(search))
        return judge.name if judge and judge.rewrite_batch else ""

    def documents(self) -> Sequence[das.Document]:
        if self.client and not self.texts:
            return list(islice(self.client.documents(self.corpus), _SUGGESTION_TEXTS))
        return list(self.texts or ())


@contextmanager
def open_crowd(
    corpus: str,
    background: Sequence[Path] | None,
    own: Sequence[str],
    reading: flags.Reading,
    ranking: flags.Ranking,
    judge: flags.Judge,
    services: flags.Services,
) -> Iterator[Crowd]:
    is_named = judge.judge not in ("", das.NO_JUDGE) or needs_judge(ranking.options(judge))
    if not (background or corpus):
        if is_named or judge.judge_url:
            note("Without a background nothing is ranked, so no judge is used.")
        yield Crowd(None, "", None)
        return
    if not background:
        with services.connect(None, judge, ranking.preset) as client:
            yield Crowd(client, corpus, None)
        return
    texts = das.read_corpus(*background, options=reading.options(), labelled=False)
    note_reading(texts, "background text")
    judges = services.embedded_judges(judge, ranking.preset)
    if not is_named and all(spec.on_request for spec in judges):
        yield Crowd(None, "", texts)
        return
    # A judge runs at the services, which need the background for as long as the check takes.
    from das_linking.evaluation.near_duplicates import without_copies

    others = without_copies([document.text for document in texts], own)
    name = f"check-{uuid.uuid4().hex}"
    with services.connect(flags.Embedding(), judge, ranking.preset) as client:
        client.index(
            name, [das.Document(uuid.uuid4().hex, text) for text in others], temporary=True
        )
        try:
            yield Crowd(client, name, texts)
        finally:
            # If the service is away, the corpus expires by itself.
            with suppress(DasError):
                client.delete_corpus(name)
