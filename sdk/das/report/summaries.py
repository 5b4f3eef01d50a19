"""The first screen of an audit and of a protection, in a committee's words."""

from typing import Literal

from das._audit.outcome import Audit
from das._audit.verdict import MIN_QUOTED_TARGETS
from das._measure.adversaries import ADVERSARIES
from das._protect.outcome import Protection
from das._protect.verdict import brief_refusal, reservation, statements
from das._readers.source import ReadSummary
from das.report import protection_figures, tables
from das.report.cells import Summary
from das.wording import count

__all__ = ["audit_summary", "brief_refusal", "has_figures", "protection_summary"]

_Headline = tuple[Literal["alarm", "caution", "unknown", "calm"], str]

_LEVELS: dict[str, _Headline] = {
    "strong": ("alarm", "Strongly linkable"),
    "weak": ("caution", "Weakly linkable"),
    "chance": ("calm", "No link found"),
    "unmeasured": ("unknown", "Too few to tell"),
}
_CAUTION = (
    "These figures are a lower bound, and no guarantee of anonymity. A stronger method, a smaller "
    "crowd, or what a text says can still give an author away."
)
# A column with a longer name may be a text, from a file without a header.
_LONGEST_COLUMN_NAME = 30


def audit_summary(audit: Audit) -> Summary:
    verdict = audit.verdict
    tone, headline = _LEVELS[verdict.level]
    if verdict.labels_in_doubt:
        tone, headline = "unknown", "Cannot tell"
    return Summary(
        tone=tone,
        headline=headline,
        opening=verdict.sentence,
        sample=_audit_sample(audit),
        table=None if verdict.level == "unmeasured" else tables.first_guesses(audit),
        caution=_CAUTION,
        warnings=audit.warnings,
        read=_what_was_read(audit.read) if audit.read else "",
    )


def has_figures(audit: Audit) -> bool:
    """Say whether an audit tested enough texts for any figure to be worth showing."""
    return any(one.targets >= MIN_QUOTED_TARGETS for one in audit.adversaries.values())


def protection_summary(found: Protection, *, every_risk: bool = True) -> Summary:
    """Without `every_risk`, the table has only what the gate tests."""
    tone, headline = _protection_headline(found)
    opening, *more = statements(found)
    measured = protection_figures.has_figures(found)
    allowed = [f"Identifiers that were allowed to stay: {', '.join(found.allowed)}."]
    return Summary(
        tone=tone,
        headline=headline,
        opening=opening,
        more=more,
        table=protection_figures.risks(found, every=every_risk) if measured else None,
        sample=_protection_sample(found),
        caution=_CAUTION,
        warnings=[*(allowed if found.allowed else []), *found.warnings],
        read=_what_was_read(found.read),
    )


def _protection_headline(found: Protection) -> _Headline:
    if list(found.unmet) == ["unmeasured"]:
        cause = "the labels may be wrong" if found.labels_in_doubt else "too few to tell"
        return "unknown", f"{'Refused' if found.refusal else 'Risk accepted'}: {cause}"
    if not found.met:
        return "alarm", "Refused" if found.refusal else "Does not pass: risk accepted"
    if doubt := reservation(found):
        return "caution", doubt.title
    return "calm", "Passes"


def _protection_sample(found: Protection) -> str:
    if not found.sample:
        return ""
    authors = f"{found.sample.authors:,} of {found.sample.of_authors:,} authors"
    return f"Measured on a sample: {authors}."


def _audit_sample(audit: Audit) -> str:
    """Say how much was left out by --authors, --per-author or --queries."""
    settings = audit.settings
    eligible = audit.headline.eligible
    tested = min(
        (one.targets for name, one in audit.adversaries.items() if ADVERSARIES[name].by_row),
        default=audit.queries,
    )
    # Those who hold labels stop once they have half as many targets as were asked for.
    limit = settings.get("queries")
    is_cut_short = isinstance(limit, int) and limit // 2 <= tested < eligible
    parts = []
    if audit.read and ("authors" in settings or "per_author" in settings):
        parts.append(f"{audit.documents:,} of {count(audit.read.documents, 'text')}")
    if is_cut_short or audit.queries < eligible:
        some = f"{'at least ' if tested < audit.queries else ''}{tested:,}"
        parts.append(f"{some} of them tested" if parts else f"{some} of {eligible:,} texts")
    return f"Measured on a sample: {', with '.join(parts)}." if parts else ""


def _what_was_read(read: ReadSummary) -> str:
    authors = f" by {count(read.authors, 'author')}" if read.authors else ""
    names = (read.text_field, read.id_field, read.author_field)
    is_text = any(len(name or "") > _LONGEST_COLUMN_NAME for name in names)
    columns = "" if is_text else read.sentence()
    return f"Read {count(read.documents, 'text')}{authors}. {columns}".rstrip()
