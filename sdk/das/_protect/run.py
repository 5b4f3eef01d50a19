"""Runs a protection."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import median_low

from das._audit.in_process import Encoder, InProcess, one_blas_thread
from das._editing.drafts import Draft, Masker, Paraphraser
from das._protect.corpus import Corpus
from das._protect.examiners import audit_adversaries, measure_meaning, other_rankers
from das._protect.links import Holder, Links, links_within
from das._protect.outcome import Protected, Protection, Risk, Step
from das._protect.rehearsal import outside_before, rehearse
from das._protect.rounds import Protector
from das._protect.settings import ProtectOptions
from das._protect.verdict import conclude
from das._protect.warnings import check_kept_fields, give_aways, warnings_of
from das._readers.corpus import Dataset
from das._types import Document, OnProgress, Progress
from das.errors import InvalidInput
from das.labels import check_labels
from das.plugins import load_rewriter


def protect(
    dataset: Dataset,
    options: ProtectOptions | None = None,
    *,
    outside: Dataset | None = None,
    examiners: InProcess | None = None,
    meaning: Encoder | None = None,
    on_progress: OnProgress | None = None,
) -> Protected:
    """Make a copy of a labelled corpus that is harder to link, and measure what remains.

    It needs no service, and writes nothing: `write_release` does. The documents keep their metadata.
    `outside` holds labelled texts that are public already. The models of `examiners` measure the
    result and guide nothing, and the encoder `meaning` says how near each text stayed to its original.
    """
    options = options or ProtectOptions()
    examiners = examiners or InProcess()
    checked = check_labels(dataset)
    dataset = checked.dataset
    warnings = [*checked.warnings, *check_kept_fields(dataset)]
    editor = _editor(options)
    corpus = Corpus(dataset, outside, options.seed)
    originals = {position: document.text for position, document in enumerate(corpus.documents)}
    rounds = 0

    def report(stage: str) -> None:
        nonlocal rounds
        rounds += 1
        if on_progress:
            on_progress(Progress(stage, rounds))

    drafts = {
        p: Draft.of(document.id, document.text) for p, document in enumerate(corpus.documents)
    }
    drafts = {position: draft for position, draft in drafts.items() if draft.pieces}
    if not drafts:
        raise InvalidInput("No text has a word in it.")
    with one_blas_thread():
        protector = Protector(corpus, drafts, editor, options, lambda: report("protecting"))
        protector.edit()
        protector.withhold()
        released = protector.released

        report("measuring the outside adversary")
        last = len(protector.steps) - 1
        outsides = rehearse(corpus, drafts, editor, protector.losses, [0, last // 2, last])
        report("measuring the original")
        before = _risk(
            corpus,
            originals,
            examiners,
            options.seed,
            within=links_within(originals, corpus.authors),
            outside=outside_before(corpus),
            public=_public_before(corpus, originals),
        )
        report("measuring the release")
        exposure = protector.exposure
        after = _risk(
            corpus,
            released,
            examiners,
            options.seed,
            within=exposure.within,
            outside=outsides.get(last),
            public=exposure.public,
        )

    steps = [
        Step(stage="original", changed=0, withheld=0, within=before.within, outside=before.outside)
    ]
    for number, step in enumerate(protector.steps):
        steps.append(replace(step, outside=outsides[number].share) if number in outsides else step)
    changed = {p: drafts[p].lost / max(drafts[p].words, 1) for p in released}
    pairs = [(originals[position], text) for position, text in released.items()]
    held = [texts for half in corpus.halves for texts in corpus.usual_texts(half)]
    summary = Protection(
        read=dataset.summary(),
        documents=len(originals),
        released=len(released),
        withheld=len(originals) - len(released),
        changed=steps[-1].changed,
        most_changed=max(changed.values()),
        met=protector.met,
        before=before,
        after=after,
        evened=sum(drafts[p].evened != originals[p] for p in released),
        unmeasured=len(released.keys() - corpus.measurable),
        outside_texts=median_low(held or [0]),
        meaning=measure_meaning(pairs, meaning, options.seed) if meaning else None,
        steps=steps,
        max_linked=options.max_linked,
        max_change=options.max_change,
        max_withheld=options.max_withheld,
        rewriter=editor.name if isinstance(editor, Paraphraser) else "",
        warnings=(),
    )
    warnings += warnings_of(summary, editor, wordless=len(originals) - len(drafts))
    warnings += give_aways(dataset, {corpus.documents[p].id: drafts[p].pieces for p in released})
    summary = replace(summary, verdict=conclude(summary), warnings=warnings)
    return _disguised(corpus.documents, released, changed, summary)


def _editor(options: ProtectOptions) -> Masker | Paraphraser:
    rewriter = options.rewriter
    if rewriter is None:
        return Masker()
    if isinstance(rewriter, str):
        return Paraphraser(load_rewriter(rewriter), rewriter)
    return Paraphraser(rewriter, getattr(rewriter, "__name__", "The rewriter"))


def _public_before(corpus: Corpus, originals: Mapping[int, str]) -> Links | None:
    public = corpus.public
    if not public.texts:
        return None
    return Links(Holder(public.texts, public.authors).links(originals, corpus.authors))


def _risk(
    corpus: Corpus, texts: Mapping[int, str], examiners: InProcess, seed: int, **found: Links | None
) -> Risk:
    """`found` are the links of `texts`, by the name of their field."""
    measured = {name: links for name, links in found.items() if links}
    shares = {name: links.with_interval() for name, links in measured.items()}
    labels = {str(position): frozenset(map(str, corpus.authors[position])) for position in texts}
    dataset = Dataset([Document(str(position), text) for position, text in texts.items()], labels)
    values = {name: share.value for name, share in shares.items()}
    return Risk(
        within=values.get("within"),
        outside=values.get("outside"),
        public=values.get("public"),
        chance={name: links.chance for name, links in measured.items()},
        intervals={name: share.interval for name, share in shares.items()},
        authors={name: share.authors for name, share in shares.items()},
        adversaries=audit_adversaries(dataset, found["within"], seed),
        other_rankers=other_rankers(texts, corpus.authors, examiners),
    )


def _disguised(
    originals: Sequence[Document],
    released: Mapping[int, str],
    changed: Mapping[int, float],
    summary: Protection,
) -> Protected:
    """The ids come from the system's randomness: from a seed, anyone could undo the shuffle."""
    # With a letter first, no spreadsheet takes one for a number.
    positions = dict(sorted((f"t{secrets.token_hex(8)}", position) for position in released))
    return Protected(
        documents=[
            Document(new, released[p], originals[p].metadata) for new, p in positions.items()
        ],
        key={new: originals[position].id for new, position in positions.items()},
        withheld=sorted(one.id for p, one in enumerate(originals) if p not in released),
        changed={new: changed[position] for new, position in positions.items()},
        summary=summary,
    )
