"""Masks one draft, as the protector masks a release."""

import math
from collections.abc import Iterable
from dataclasses import replace

from das._measure.in_memory import one_blas_thread
from das._audit.outcome import LINKED_WITHIN
from das._check import crowds
from das._check.outcome import Suggestion
from das._check.run import strangers_texts
from das._check.writer import Writer
from das._editing.drafts import Draft, Masker
from das._editing.editing import STEP, Workshop
from das._editing.evening import even_out
from das._protect.links import Holder
from das._protect.settings import ProtectOptions
from das._types import Document
from das.errors import InvalidInput

# The ranker that guides the masks also measures them, so a rank just outside the ten is too near.
_SAFE_RANK = 5 * LINKED_WITHIN
_WRITER = frozenset([0])


def suggest(
    background: Iterable[Document],
    draft: str,
    mine: Iterable[Document],
    *,
    max_change: float = 0.15,
    ignore_versions: bool = False,
) -> Suggestion:
    """Even out a draft, and mask what it shares with `mine` until those are well out of sight."""
    most = ProtectOptions(max_change=max_change).max_change
    writer = Writer.of(draft, mine, ignore_versions=ignore_versions)
    sample = crowds.sample_of(strangers_texts(background, writer))
    known = [even_out(text) or "." for text in (*writer.texts, *sample)]
    authors = [_WRITER] * len(writer.mine) + [frozenset[int]()] * len(sample)
    edited = Draft.of("The draft", draft)
    if not edited.words:
        raise InvalidInput("The draft has no word in it.")

    with one_blas_thread():
        holder = Holder(known, authors)
        workshop = Workshop({0: edited}, [_WRITER], Masker(), known, authors)
        level = 0.0
        while True:
            (link,) = holder.links({0: edited.text}, [_WRITER])
            passages = replace(writer, draft=edited.text, versions=frozenset()).passages(sample)
            if level >= most or (link.rank > _SAFE_RANK and not passages):
                break
            level += STEP
            workshop.edit({0: math.ceil(level * edited.words)}, {0: edited.most_lost(most)})
    return Suggestion(
        text=edited.text,
        changed=edited.lost / edited.words,
        rank=int(link.rank) if math.isfinite(link.rank) else None,
        candidates=len(known),
        linked=link.linked or bool(passages),
        passages=passages,
    )
