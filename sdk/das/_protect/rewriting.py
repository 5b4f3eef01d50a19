"""Gives a protection its judge, and says beforehand what that would cost."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from das._editing.conventions import Conventions
from das._editing.drafts import Masker
from das._identifiers import NameModel
from das._measure.in_memory import Encoder, one_blas_thread
from das._protect.corpus import Corpus, prepare
from das._protect.cures.cured import Job
from das._protect.cures.table import method_of
from das._protect.inputs import check_inputs
from das._protect.sampling import draw
from das._protect.settings import ProtectOptions
from das._readers.corpus import Dataset
from das._rewriting.checks import Checks
from das._rewriting.facts import Facts
from das._rewriting.rewriter import CheckedRewriter, RewritingJudge, unsendable
from das._types import Estimate, OnProgress, Progress
from das.errors import InvalidInput

if TYPE_CHECKING:
    from das._client.client import Client


def judge_for(options: ProtectOptions, client: "Client | None") -> RewritingJudge | None:
    """Find the judge that the options need, if they need one."""
    if not options.rewrite:
        return None
    if client is None:
        raise InvalidInput(
            "Rewriting needs a judge. Pass client=, from das.Client or das_local.start."
        )
    return RewritingJudge.find(
        client, options.judge, max_calls=options.max_calls, no_cache=options.no_cache
    )


def rewriter_for(
    judge: RewritingJudge,
    corpus: Corpus,
    options: ProtectOptions,
    name_model: NameModel | None,
    meaning: Encoder | None,
    on_progress: OnProgress | None,
) -> CheckedRewriter:
    def on_answer(done: int, total: int) -> None:
        if on_progress:
            on_progress(Progress("rewriting", done, total))

    checks = Checks(_conventions(corpus), options.allow, name_model, meaning)
    return CheckedRewriter(judge, checks, on_answer)


def estimate_protect(
    dataset: Dataset,
    options: ProtectOptions | None = None,
    *,
    client: "Client | None" = None,
    outside: Dataset | None = None,
    previous: Sequence[Dataset] = (),
    name_model: NameModel | None = None,
) -> Estimate:
    """Say what `protect` would pay a judge, without calling or loading its model.

    It runs the cure, to learn which passages would be sent. No answer has a part in that choice.
    """
    options = options or ProtectOptions()
    judge = judge_for(options, client)
    if judge is None:
        return Estimate()
    corpus = prepare(
        check_inputs(dataset, previous, options).dataset,
        outside,
        previous,
        allow=options.allow,
        name_model=name_model,
        seed=options.seed,
    )
    wanted: set[str] = set()

    def note(passages: Sequence[str]) -> Sequence[str]:
        wanted.update(passages)
        return passages

    with one_blas_thread():
        measured = draw(corpus, options.sample)
        method_of(options).apply(Job(corpus, options, Masker(), measured, rewrite=note))
    conventions = _conventions(corpus)
    return judge.estimate(
        [one for one in wanted if not unsendable(one, Facts.of(one, conventions))]
    )


def _conventions(corpus: Corpus) -> Conventions:
    return corpus.rows[0].draft.conventions if corpus.rows else Conventions.of([])
