"""Run the recognisers over a corpus."""

import re
from collections.abc import Collection, Sequence

from das._identifiers.draft import Draft
from das._identifiers.kinds import Identifier
from das._identifiers.model import NameModel

_RECOGNISERS = {
    "email": r"(?a)[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+",
    "url": r"https?://[!-~]+",
    "phone": r"\+?\(?\d(?:[ ()-]{0,2}\d){8,14}",
    "name": r"\b[A-Z][a-z]+ (?:[A-Z]\. )?[A-Z][a-z]+",
}


def find_identifiers(
    texts: Sequence[str],
    labels: Sequence[Collection[str]] = (),
    *,
    allow: Collection[str] = (),
    name_model: NameModel | None = None,
) -> list[list[Identifier]]:
    """Find the direct identifiers of each text, sorted and not overlapping."""
    drafts = [Draft(text) for text in texts]
    for draft in drafts:
        for kind, pattern in _RECOGNISERS.items():
            draft.take(kind, [match.span() for match in re.finditer(pattern, draft.text)])
    return [[found for found in d.identifiers() if found.kind not in allow] for d in drafts]
