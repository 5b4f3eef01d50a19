"""Tries the cures on a sample, so that a user need not know them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from das._editing.drafts import Masker
from das._measure.attacks import LINKED_WITHIN
from das._protect import gate
from das._protect.corpus import Corpus
from das._protect.cures import passages
from das._protect.cures.cured import Cured, Job
from das._protect.cures.table import CURES, Cure, method_of
from das._protect.outcome import Alternative, Task
from das._protect.risks import risk_of, without_cure
from das._protect.usefulness import words_kept

# Fewer suspects are easier to tell apart, so a sample errs on the safe side.
TRIAL_TEXTS = 2000

#: Measures the user's task on a sample and its release, if there is one.
MeasureTask = Callable[[Corpus, Cured], Task | None]


def compare_cures(job: Job, asked: Cured, measure_task: MeasureTask) -> list[Alternative]:
    """Measure every cure, beside removing the identifiers alone."""
    sample = _on_sample(job)
    job.report("trying identifiers alone")
    scrubbed = without_cure(
        sample.corpus,
        lambda row: "\n\n".join(filter(None, row.scrubbed)),
        passages.FOLDS,
        LINKED_WITHIN,
        job.options,
    )
    baseline = _alternative("Identifiers removed alone", None, sample, scrubbed, measure_task)
    return [baseline, *_tried(job, CURES, asked, measure_task)]


def cheapest_that_passes(job: Job, asked: Cured, measure_task: MeasureTask) -> list[Alternative]:
    """Try the cures that go further than the one that failed, until one passes."""
    options = job.options
    further = [
        cure
        for cure in CURES
        if cure.settings["passages"] and (not options.passages or _change(cure) > options.change)
    ]
    tried = []
    for alternative in _tried(job, further, asked, measure_task):
        tried.append(alternative)
        if alternative.passes:
            break
    return tried


def _change(cure: Cure) -> float:
    change = cure.settings["max_change"]
    return change if isinstance(change, float) else 0.0


def _on_sample(job: Job) -> Job:
    return job.on(job.corpus.sample(TRIAL_TEXTS, job.options.seed))


def _tried(
    job: Job, cures: Sequence[Cure], asked: Cured, measure_task: MeasureTask
) -> Iterator[Alternative]:
    sample = replace(_on_sample(job), editor=Masker(), rewrite=None)
    for cure in cures:
        options = replace(job.options, rewrite=False, rewriter=None, **cure.settings)  # type: ignore[arg-type]
        job.report(f"trying {cure.name.lower()}")
        trial = replace(sample, options=options)
        is_asked = (options.passages, options.change) == (job.options.passages, job.options.change)
        is_done = (
            is_asked and sample.corpus is job.corpus and not (job.options.rewriter or job.rewrite)
        )
        cured = asked if is_done else method_of(options).apply(trial)
        yield _alternative(cure.name, cure.arguments, trial, cured, measure_task)


def _alternative(
    name: str, arguments: Sequence[str] | None, job: Job, cured: Cured, measure_task: MeasureTask
) -> Alternative:
    findings = [
        gate.check_within(cured, {}, job.options),
        gate.check_outside(cured, 0, job.options),
        gate.check_measured(job.corpus, cured, job.options),
    ]
    return Alternative(
        name=name,
        options=arguments,
        texts=len(job.corpus.rows),
        passes=all(finding.passed for finding in findings if finding),
        risk=risk_of(cured),
        words_kept=words_kept(job.corpus, cured.rows),
        task=measure_task(job.corpus, cured),
    )
