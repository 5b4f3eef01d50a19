"""An audit in plain words, the same for the terminal and the page."""

from collections.abc import Iterator

from das._audit.outcome import Audit, Defence, Defended, Stage
from das._measure.adversaries import ADVERSARIES
from das._measure.attacks import AdversaryResult
from das._measure.thresholds import MIN_HALF_TARGETS
from das.report.cells import AFTER, BEFORE, Figure
from das.wording import count, model_name, percent

BRACKETS = "Brackets hold the range in which the true figure lies with 95% confidence."


def judge_name(audit: Audit) -> str:
    return ", ".join(map(model_name, audit.judge_model.split(", "))) or "never called"


def judge_cost(audit: Audit) -> str:
    """Empty without a judge."""
    if not audit.judged:
        return ""
    cached = f", took {audit.cached_calls:,} from its cache" if audit.cached_calls else ""
    price = "No prices were set, so the cost in money is unknown."
    if audit.cost is not None:
        decimals = 2 if audit.cost >= 0.1 else 4
        price = f"At the prices set, that is {audit.cost:,.{decimals}f} in their currency."
    return (
        f"The judge made {count(audit.judge_calls, 'call')}{cached}, read "
        f"{count(audit.input_tokens, 'token')} and wrote {audit.output_tokens:,}. {price}"
    )


def defence_result(audit: Audit) -> Iterator[str]:
    defence = audit.defence
    if defence is None:
        return
    yield _what_it_changed(defence)
    for name, one in defence.adversaries.items():
        now = audit.adversaries[name]
        change = (
            f"; on the same targets, a change of {Figure.of(one.change, 'gain').in_words}"
            if one.change
            else ""
        )
        yield (
            f"The {name} adversary's first guess is right {percent(now.first)} of the time after the "
            f"defence, against {percent(one.before.first)} before{change}. Guessing gives "
            f"{percent(now.chance)}."
        )
    yield _linked_after("Of the release as it would go out", defence.retrieval, audit)
    if defence.rewritten_rows:
        yield _linked_after("Of the rewritten rows alone", defence.rewritten_rows, audit)
    yield (
        "Each figure is the worse of two cases: the adversary has only the release, or has the "
        "authors' other texts as they were written."
    )


def findings(audit: Audit) -> Iterator[str]:
    """With a defence, each says whether it is from before or after."""
    before, after = (f"{when}. " if audit.defence else "" for when in (BEFORE, AFTER))
    for name, adversary in audit.adversaries.items():
        yield after + _adversary(name, adversary)
    for finding in _as_given(audit):
        yield before + finding
    if audit.judge_gain:
        yield judge_cost(audit)


def _as_given(audit: Audit) -> Iterator[str]:
    yield from _text_findings(audit)
    within = audit.headline.within
    if model := audit.style_model:
        used = "" if model.stronger else " It does harm here, so the verdict does without it."
        yield f"The style model changes the share linked by {_gain(model.gain, within)}.{used}"
    if audit.judge_gain and audit.retrieval_on_judged:
        chance = audit.chance_on_judged or audit.chance
        yield (
            f"A language model ({judge_name(audit)}) judged the nearest texts for "
            f"{count(audit.judged, 'target')}. It linked {percent(audit.final.rank_at[within])}, where "
            f"style alone linked {percent(audit.retrieval_on_judged.rank_at[within])} and guessing "
            f"would {percent(chance.rank_at[within])}: a change of {_gain(audit.judge_gain, within)}."
        )
    if other := audit.variants.get("run"):
        yield (
            f"The run that you gave links {percent(other.stage.rank_at[within])} of its "
            f"{count(other.stage.targets, 'target')}, where guessing would "
            f"{percent((other.chance or audit.chance).rank_at[within])}. It differs from our "
            f"ranking by {_gain(other.gain, within)}."
        )


def _adversary(name: str, one: AdversaryResult) -> str:
    right = Figure(one.first, "share", one.interval, one.authors)
    sentence = (
        f"The {name} adversary: someone who {ADVERSARIES[name].deed(one)} for {right.in_words} of "
        f"{count(one.targets, 'target')}, and guessing for {percent(one.chance)}. Its surest "
        f"guesses expose {percent(one.exposed)} of their authors."
    )
    if alarms := one.false_accusations:
        return (
            f"{sentence} If it speaks only of close matches, it still finds {percent(alarms.recall.value)} "
            f"(chance: {percent(alarms.chance)}), and when the true author is absent it accuses an "
            f"innocent person {Figure.of(alarms.rate).in_words} of the time."
        )
    return f"{sentence} Its false accusations could not be measured."


def _text_findings(audit: Audit) -> Iterator[str]:
    headline = audit.headline
    place = "the nearest" if headline.within == 1 else f"among the {headline.within} nearest"
    yield (
        f"A text is called linked when another by its author is {place} to it in style. That holds for "
        f"{Figure.of(headline.texts_linked).in_words} of the {count(audit.queries, 'text')} tested, and "
        f"guessing would give {percent(headline.chance)}. Of {count(audit.documents, 'text')} in all, "
        f"{headline.eligible:,} could be tested: that takes another by the same author."
    )
    yield (
        f"Of the {count(headline.authors_linked.authors, 'author')} tested, "
        f"{Figure.of(headline.authors_linked).in_words} had a text linked. Guessing, with a try for "
        f"each text, would give {percent(headline.authors_chance)}."
    )
    if audit.near_duplicates:
        chance = audit.chance_with_near_duplicates or audit.chance
        yield (
            f"{audit.near_duplicates:,} texts are near-duplicates: they repeat much of one another. "
            "Those links are left out above. With them, "
            f"{percent(audit.with_near_duplicates.rank_at[headline.within])} are linked (chance: "
            f"{percent(chance.rank_at[headline.within])})."
        )
    pool = audit.pool
    yield (
        f"A reader of up to {count(pool.size, 'nearest text')} would meet one by the same author for "
        f"{Figure.of(pool.holds_match).in_words} of {count(pool.targets, 'target')} (chance: "
        f"{percent(pool.chance)})."
    )
    if audit.one_to_many or "known" in audit.settings:
        # A threshold among a few candidates is far too low for a search of the corpus.
        return
    if links := audit.false_links:
        yield (
            f"For searches of this corpus, and no other, --min-score {links.threshold:g} aims to keep "
            f"false links to {links.aim:.0%}. On other authors it gave {Figure.of(links.rate).in_words}."
        )
    else:
        yield (
            f"No score for --min-score could be set: that takes {MIN_HALF_TARGETS} targets in each half "
            "of the authors."
        )


def _what_it_changed(defence: Defence) -> str:
    withheld = f", and withheld {defence.withheld:,}" if defence.withheld else ""
    name = "The rewriting" if defence.name == "rewritten" else f"The defence {defence.name}"
    if not defence.documents:
        return f"Withheld: {count(defence.withheld, 'text')}. No text was rewritten."
    sentence = f"{name} was applied to {count(defence.documents, 'text')}{withheld}."
    return (
        f"{sentence} It kept {percent(defence.words_kept)} of the words, at "
        f"{percent(defence.length_ratio)} of the length."
    )


def _linked_after(opening: str, defended: Defended, audit: Audit) -> str:
    within = audit.headline.within
    worse = max(defended.target_only, defended.whole_corpus, key=lambda v: v.stage.rank_at[within])
    place = "as the nearest" if within == 1 else f"among the {within} nearest"
    return (
        f"{opening}, {Figure.of(defended.risk).in_words} have a text by their author {place} after "
        f"the defence, against {percent(defended.before.rank_at[within])} before: a change of "
        f"{_gain(worse.gain, within)}. Guessing gives "
        f"{percent((worse.chance or audit.chance).rank_at[within])}."
    )


def _gain(gain: Stage, within: int) -> str:
    return Figure(
        gain.rank_at[within], "gain", gain.intervals.rank_at[within], gain.authors
    ).in_words
