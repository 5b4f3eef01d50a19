"""Measure how easily anonymous texts can be linked by authorship.

Public: the names in `__all__`, and the modules `das.errors`, `das.limits`, `das.trec` and `das.v1`.
Everything else may change. A module whose name starts with an underscore is for this package alone;
the others are shared with DAS's other packages.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from das._tls import Tls
from das._types import (
    NO_JUDGE,
    Corpus,
    Document,
    Erasure,
    Estimate,
    Export,
    Finding,
    GenerationInfo,
    IndexSummary,
    Job,
    JobState,
    JudgeInfo,
    Match,
    Progress,
    Purged,
    Recipe,
    Recovered,
    Rerank,
    Retrieval,
    Rewrite,
    RewriteRequest,
    Round,
    SearchOptions,
    SearchRequest,
    SearchResult,
    ServerInfo,
    Target,
    Tournament,
    Unclaimed,
)
from das._version import __version__
from das.errors import DasError
from das_linking import Habit, Span

if TYPE_CHECKING:
    from das._audit.outcome import Audit
    from das._audit.run import estimate_audit
    from das._audit.settings import AuditOptions
    from das._check.outcome import Check, Passage, Suggestion
    from das._check.run import check, check_against, estimate_check
    from das._check.suggestion import estimate_suggest, suggest
    from das._client.client import Client
    from das._editing.evening import even_out
    from das._measure.in_memory import InProcess
    from das._protect.outcome import Protected, Protection
    from das._protect.rewriting import estimate_protect
    from das._protect.settings import ProtectOptions
    from das._readers.corpus import CorpusStream, Dataset, read_corpus, stream_corpus
    from das._readers.documents.drafts import read_text
    from das._readers.frames import read_frame
    from das._readers.inspection import Inspection, inspect_corpus
    from das._readers.options import ReadOptions
    from das._readers.source import ReadSummary, Source
    from das.api import audit, protect
    from das.record import make_record
    from das.releases import read_previous, read_release, write_release
    from das.report.export import export_audit
    from das.report.page import render_protection, render_report
    from das.style_models import load_style_model

# These load on first use, so that a command pays only for the libraries that it needs.
_LAZY = {
    "Audit": "das._audit.outcome",
    "AuditOptions": "das._audit.settings",
    "Check": "das._check.outcome",
    "Passage": "das._check.outcome",
    "Suggestion": "das._check.outcome",
    "check": "das._check.run",
    "check_against": "das._check.run",
    "estimate_check": "das._check.run",
    "estimate_suggest": "das._check.suggestion",
    "suggest": "das._check.suggestion",
    "Client": "das._client.client",
    "ProtectOptions": "das._protect.settings",
    "Protected": "das._protect.outcome",
    "Protection": "das._protect.outcome",
    "even_out": "das._editing.evening",
    "estimate_protect": "das._protect.rewriting",
    "protect": "das.api",
    "render_protection": "das.report.page",
    "read_previous": "das.releases",
    "read_release": "das.releases",
    "make_record": "das.record",
    "write_release": "das.releases",
    "InProcess": "das._measure.in_memory",
    "load_style_model": "das.style_models",
    "CorpusStream": "das._readers.corpus",
    "Dataset": "das._readers.corpus",
    "ReadOptions": "das._readers.options",
    "audit": "das.api",
    "estimate_audit": "das._audit.run",
    "export_audit": "das.report.export",
    "render_report": "das.report.page",
    "read_corpus": "das._readers.corpus",
    "read_frame": "das._readers.frames",
    "read_text": "das._readers.documents.drafts",
    "Inspection": "das._readers.inspection",
    "inspect_corpus": "das._readers.inspection",
    "ReadSummary": "das._readers.source",
    "Source": "das._readers.source",
    "stream_corpus": "das._readers.corpus",
}

__all__ = [
    "NO_JUDGE",
    "Audit",
    "AuditOptions",
    "Check",
    "Client",
    "Corpus",
    "CorpusStream",
    "DasError",
    "Dataset",
    "Document",
    "Erasure",
    "Estimate",
    "Export",
    "Finding",
    "GenerationInfo",
    "Habit",
    "InProcess",
    "IndexSummary",
    "Inspection",
    "Job",
    "JobState",
    "JudgeInfo",
    "Match",
    "Passage",
    "Progress",
    "ProtectOptions",
    "Protected",
    "Protection",
    "Purged",
    "ReadOptions",
    "ReadSummary",
    "Recipe",
    "Recovered",
    "Rerank",
    "Retrieval",
    "Rewrite",
    "RewriteRequest",
    "Round",
    "SearchOptions",
    "SearchRequest",
    "SearchResult",
    "ServerInfo",
    "Source",
    "Span",
    "Suggestion",
    "Target",
    "Tls",
    "Tournament",
    "Unclaimed",
    "__version__",
    "audit",
    "check",
    "check_against",
    "estimate_audit",
    "estimate_check",
    "estimate_protect",
    "estimate_suggest",
    "even_out",
    "export_audit",
    "inspect_corpus",
    "load_style_model",
    "make_record",
    "protect",
    "read_corpus",
    "read_frame",
    "read_previous",
    "read_release",
    "read_text",
    "render_protection",
    "render_report",
    "stream_corpus",
    "suggest",
    "write_release",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'das' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)


def __dir__() -> list[str]:
    """List the names that load on first use too, so that a notebook can complete them."""
    return sorted({*globals(), *__all__})
