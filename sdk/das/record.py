"""The record of a protection, for a data protection officer. It holds no text, id, label or path.

Its headings are the three tests of anonymity in Opinion 05/2014 of the Article 29 Working Party.
"""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from das._protect.outcome import Protection
from das._version import __version__
from das.wording import model_name

RECORD_FORMAT = 1

_NOT_TESTED = (
    "Inference: what the texts reveal of people, or let a reader guess of them.",
    "A search for the released words in texts that are public already.",
    "An outsider who holds more texts, uses a stronger method, or knows the authors.",
    "Kept columns in combination with style, or with other data about the authors.",
)
_MUST_KNOW = "The authors, the recipients and the data protection officer must know of the accepted findings."


def make_record(
    found: Protection,
    inputs: Sequence[str | os.PathLike[str]] = (),
    release: str | os.PathLike[str] | None = None,
) -> dict[str, Any]:
    """Make the record, ready for JSON. `inputs` are the paths that were read, and `release` the file."""

    def findings(*names: str) -> list[dict[str, Any]]:
        return [asdict(finding) for finding in found.findings if finding.name in names]

    not_tested = list(_NOT_TESTED)
    if found.after.named is None:
        not_tested.append("An outsider who holds other texts by the same authors.")
    if sample := found.sample:
        not_tested.append(
            f"The authors outside the sample: the risk was measured on {sample.authors:,} of "
            f"{sample.of_authors:,}. Fewer suspects are easier to tell apart, so the figures err high."
        )
    if found.rewritten:
        not_tested.append("Whether each rewritten passage means what its author wrote.")
    if found.unmeasured:
        not_tested.append(
            f"Released texts that were too few or short to measure: {found.unmeasured:,}."
        )
    return {
        "format": RECORD_FORMAT,
        "date": datetime.now(UTC).isoformat(timespec="seconds"),
        "version": __version__,
        "input_sha256": [_sha256(Path(path)) for path in inputs],
        "release_sha256": _sha256(Path(release)) if release else None,
        "verdict": found.verdict.sentence,
        "met": found.met,
        "written": release is not None,
        "unmet": list(found.unmet),
        "accepted": list(found.accepted),
        "must_know": _MUST_KNOW if found.accepted else "",
        "settings": settings_of(found),
        "texts_read": found.documents,
        "rows_released": found.released,
        "rows_withheld": found.withheld,
        "words_kept": found.words_kept,
        "singling_out": {
            "identifiers_removed": dict(found.identifiers),
            "identifiers_allowed": list(found.allowed),
            "cannot_find": list(found.not_found),
            "findings": findings("columns"),
        },
        "linkability": {"findings": findings("outside", "within", "unmeasured")},
        "inference": {"tested": False},
        "not_tested": not_tested,
        "warnings": list(found.warnings),
    }


def settings_of(found: Protection) -> dict[str, object]:
    return {
        "max_named": found.max_named,
        "max_linked": found.max_linked,
        "max_change": found.max_change,
        "max_withheld": found.max_withheld,
        "passage_words": found.passage_words,
        "keep_fields": list(found.columns.kept),
        "allow": list(found.allowed),
        "name_model": model_name(found.name_model),
        "rewriter": model_name(found.rewriter),
        "rewriting_model": model_name(found.rewriting.model) if found.rewriting else "",
        "public_texts": found.public_texts,
        "previous_texts": found.previous_texts,
        "seed": found.seed,
    }


def _sha256(path: Path) -> str:
    """Hash a file. A folder's hash is that of its files' hashes, sorted, with a line for each."""
    if path.is_dir():
        lines = sorted(f"{_sha256(file)}\n" for file in path.rglob("*") if file.is_file())
        return hashlib.sha256("".join(lines).encode()).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
