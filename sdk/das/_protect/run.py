"""Runs a protection: the quick checks, the cure, the measures and the gate."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from das._editing.drafts import Masker, Paraphraser
from das._identifiers import NOT_FOUND, NameModel
from das._measure.in_memory import Encoder, InProcess, one_blas_thread
from das._protect import gate
from das._protect.alternatives import cheapest_that_passes, compare_cures
from das._protect.columns import KeptColumns
from das._protect.corpus import Corpus, prepare
from das._protect.cures.cured import Cured, Job
from das._protect.cures.table import method_of
from das._protect.disguise import disguised
from das._protect.examiners import measure_meaning
from das._protect.forecast import check_protection
from das._protect.inputs import check_inputs
from das._protect.outcome import Meaning, Protected, Protection, Step, Task
from das._protect.rehearsal import texts_held
from das._protect.rewriting import judge_for, rewriter_for
from das._protect.risks import examined, without_cure
from das._protect.sampling import draw
from das._protect.settings import ProtectOptions
from das._protect.task import measure_task
from das._protect.usefulness import measure_usefulness, words_kept
from das._protect.verdict import conclude
from das._protect.warnings import warnings_of
from das._protect.wrong_labels import doubt_about_labels
from das._readers.corpus import Dataset
from das._types import OnProgress
from das.forecasts import OnForecast
from das.plugins import load_rewriter
from das.progress import reporter

if TYPE_CHECKING:
    from das._client.client import Client

# Fewer suspects make an outsider's figure higher, but not this many times.
_FAR_OVER_THE_LIMIT = 2
# A smaller corpus takes seconds, so it is measured in full, and all of its findings come at once.
_LONG_WORK_TEXTS = 500


def protect(
    dataset: Dataset,
    options: ProtectOptions | None = None,
    *,
    outside: Dataset | None = None,
    previous: Sequence[Dataset] = (),
    examiners: InProcess | None = None,
    meaning: Encoder | None = None,
    name_model: NameModel | None = None,
    client: "Client | None" = None,
    on_progress: OnProgress | None = None,
    on_forecast: OnForecast | None = None,
) -> Protected:
    """Make a release of a corpus, measure what remains of its risk, and say whether it may go out.

    It writes nothing: `write_release` does, where the gate allows it. The
    documents keep their metadata. `outside` holds labelled texts that are public already, and
    `previous` earlier releases, from `read_previous`. The models of `examiners` measure the result
    and guide nothing, the encoder `meaning` says how near each text stayed to its original, and
    `name_model` helps to find names. Only `rewrite` needs a service, whose judge `client` reaches.
    """
    options = options or ProtectOptions()
    report = reporter(on_progress)
    inputs = check_inputs(dataset, previous, options)
    editor = _editor(options)
    judge = judge_for(options, client)
    found = Protection(
        met=False,
        read=dataset.summary(),
        documents=len(inputs.dataset),
        allowed=sorted(options.allow),
        name_model=name_model.name if name_model else "",
        not_found=NOT_FOUND,
        columns=inputs.columns.measure(),
        passage_words=options.passage_words if options.passages else None,
        max_linked=options.max_linked,
        max_named=options.max_named,
        max_change=options.change,
        max_withheld=options.max_withheld,
        rewriter=editor.name if isinstance(editor, Paraphraser) else "",
        public_texts=len(outside or ()),
        previous_texts=sum(map(len, previous)),
        seed=options.seed,
        warnings=inputs.warnings,
    )
    is_long = len(inputs.dataset) > _LONG_WORK_TEXTS
    early = list(filter(None, [gate.check_columns(found.columns, None, options)]))
    if is_long and gate.blocking(early):
        return Protected(summary=conclude(replace(found, findings=early)))

    check_protection(
        inputs.dataset, options, has_name_model=bool(name_model), on_forecast=on_forecast
    )
    corpus = prepare(
        inputs.dataset,
        outside,
        previous,
        allow=options.allow,
        name_model=name_model,
        seed=options.seed,
        on_progress=report,
    )
    found = replace(found, identifiers=corpus.identifiers, shared=len(corpus.shared))
    early.append(gate.check_measured(corpus, None, options))
    if is_long and gate.blocking(early):
        return Protected(summary=conclude(replace(found, findings=early)))

    def task_of(some: Corpus, cured: Cured) -> Task | None:
        return measure_task(options.task, inputs.task, some, cured.rows) if options.task else None

    rewriter = None
    if judge:
        rewriter = rewriter_for(judge, corpus, options, name_model, meaning, on_progress)
    job = Job(corpus, options, editor, draw(corpus, options.sample), report, rewriter)
    with one_blas_thread():
        job, cured = _cure(job)
        is_whole = job.corpus is corpus
        corpus = job.corpus
        found = replace(found, sample=job.measured.sample, estimated=len(corpus.halved))
        found = _with_risks(found, job, cured, examiners or InProcess())
        found = _with_findings(found, job, cured, inputs.columns)
        # By wrong labels, every cure would seem to pass.
        if not found.labels_in_doubt:
            if options.compare:
                found = replace(found, alternatives=compare_cures(job, cured, task_of))
            elif {"within", "outside"} & {one.name for one in gate.blocking(found.findings)}:
                found = replace(found, alternatives=cheapest_that_passes(job, cured, task_of))

    job.report("measuring what it is good for")
    columns = inputs.values_by_column([row.id for row in corpus.rows])
    found = replace(
        _with_costs(found, corpus, cured),
        rewriting=rewriter.summary() if rewriter else None,
        usefulness=measure_usefulness(corpus, cured.rows, columns, task_of(corpus, cured)),
        meaning=_meaning(corpus, cured, meaning, options.seed) if meaning and cured.rows else None,
    )
    found = replace(found, warnings=[*found.warnings, *warnings_of(found, corpus, editor)])
    if not is_whole:
        return Protected(summary=conclude(found))
    return disguised(inputs.dataset, corpus, cured.rows, inputs.columns.values, conclude(found))


def _cure(job: Job) -> tuple[Job, Cured]:
    """Apply the cure, and return it with the job that was done in the end.

    Links between whole texts are broken one by one, so no sample can stand for them. But it can show
    that the outsider is far over the limit, and then the work ends with the sample.
    """
    options = job.options
    method = method_of(options)
    sample = job.measured.sample
    if options.passages or not sample:
        return job, method.apply(job)
    if "outside" not in options.accept:
        trial = job.on(job.measured.corpus)
        cured = method.apply(trial)
        if cured.outsider.exceeds(_FAR_OVER_THE_LIMIT * options.max_named):
            return replace(trial, measured=replace(trial.measured, sample=sample)), cured
    job = job.on(job.corpus)
    return job, method.apply(job)


def _editor(options: ProtectOptions) -> Masker | Paraphraser:
    rewriter = options.rewriter
    if rewriter is None:
        return Masker()
    if isinstance(rewriter, str):
        return Paraphraser(load_rewriter(rewriter), rewriter)
    return Paraphraser(rewriter, getattr(rewriter, "__name__", "The rewriter"))


def _with_risks(found: Protection, job: Job, cured: Cured, examiners: InProcess) -> Protection:
    seed = job.options.seed
    folds = method_of(job.options).folds
    job.report("measuring the original")
    original = without_cure(
        job.measured.corpus, lambda row: row.original, folds, cured.linked_within, job.options
    )
    before = examined(original, examiners, seed)
    job.report("measuring the release")
    rows = [row for row in cured.rows if row.source in job.measured.positions]
    after = examined(replace(cured, rows=rows), examiners, seed)
    first = Step(
        stage="original",
        changed=0,
        withheld=0,
        within=before.within,
        outside=before.outside,
        named=before.named,
    )
    *middle, last = cured.steps or [first]
    last = replace(last, within=after.within, outside=after.outside, named=after.named)
    return replace(
        found,
        before=before,
        after=after,
        steps=[first, *middle, last],
        outside_texts=texts_held(
            job.measured.corpus,
            cured.outsider.folds or folds,
            seed,
            public=cured.outsider.is_public,
        ),
        rejoined=cured.rejoined[0] if cured.rejoined else None,
        rejoined_chance=cured.rejoined[1] if cured.rejoined else None,
    )


def _with_findings(found: Protection, job: Job, cured: Cured, kept: KeptColumns) -> Protection:
    corpus = job.corpus
    options = job.options
    ids = [corpus.rows[row.source].id for row in cured.rows]
    columns = kept.measure(ids)
    doubt = doubt_about_labels(found, corpus, options.seed)
    findings = [
        gate.check_within(cured, found.after.other_rankers, options),
        gate.check_outside(cured, found.outside_texts, options),
        gate.check_measured(corpus, cured, options, doubt),
        gate.check_columns(columns, _rejoined_by_values(ids, kept.values), options),
    ]
    return replace(
        found, columns=columns, findings=list(filter(None, findings)), labels_in_doubt=bool(doubt)
    )


def _rejoined_by_values(
    ids: Sequence[str], values: Mapping[str, Mapping[str, object]]
) -> tuple[float, float] | None:
    """Measure how often another row with the same values is from the same text, and its chance."""
    sizes = Counter(ids)
    if len(sizes) == len(ids):
        return None
    groups = Counter(repr(values[name]) for name in ids)
    pairs = {name: size * (size - 1) for name, size in sizes.items() if size > 1}
    rejoined = sum(own / (groups[repr(values[name])] - 1) for name, own in pairs.items())
    return rejoined / len(ids), sum(pairs.values()) / (len(ids) - 1) / len(ids)


def _with_costs(found: Protection, corpus: Corpus, cured: Cured) -> Protection:
    lost = Counter[int]()
    for row in cured.rows:
        lost[row.source] += row.lost
    return replace(
        found,
        released=len(cured.rows),
        withheld=cured.made - len(cured.rows),
        words_kept=words_kept(corpus, cured.rows),
        changed=lost.total() / max(sum(row.words for row in cured.rows), 1),
        most_changed=max(
            (n / max(corpus.rows[p].draft.words, 1) for p, n in lost.items()), default=0
        ),
        rewritten=cured.rewritten,
        evened=sum(corpus.rows[p].draft.texts != list(corpus.rows[p].scrubbed) for p in lost),
        unmeasured=len(lost.keys() & corpus.own.keys() - corpus.measurable),
    )


def _meaning(corpus: Corpus, cured: Cured, encoder: Encoder, seed: int) -> Meaning:
    """Compare each text with all that is released of it."""
    parts = defaultdict(list)
    for row in cured.rows:
        parts[row.source].append(row.labelled.text)
    pairs = [(corpus.rows[p].original, " ".join(own)) for p, own in parts.items()]
    return measure_meaning(pairs, encoder, seed)
