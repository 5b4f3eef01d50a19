"""Masks one draft, as the protector masks a release."""

import math
from collections.abc import Iterable
from dataclasses import replace

from das._check import crowds
from das._check.evened import EvenedCrowd
from das._check.outcome import Suggestion
from das._check.run import strangers_texts
from das._check.writer import Writer
from das._editing.draft_editor import STEP, DraftEditor
from das._editing.drafts import Draft, Masker
from das._identifiers import find_identifiers, replace_identifiers
from das._measure.attacks import LINKED_WITHIN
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
    if not 0 <= max_change <= 1:
        raise InvalidInput(
            f"--max-change takes a share from 0 to 1, such as 0.15, not {max_change}."
        )
    writer = Writer.of(draft, mine, ignore_versions=ignore_versions)
    sample = crowds.sample_of(strangers_texts(background, writer))
    crowd = EvenedCrowd(sample, writer.texts, len(sample))
    scrubbed = replace_identifiers(draft, find_identifiers([draft])[0])
    edited = Draft.of("The draft", [scrubbed], crowd.conventions)
    if not edited.words:
        raise InvalidInput("The draft has no word in it.")

    known = [(text, _WRITER) for text in crowd.mine] + [
        (text, frozenset[int]()) for text in crowd.others
    ]
    editor = DraftEditor({0: edited}, [_WRITER], Masker(), known)
    level = 0.0
    while True:
        rank = crowd.rank(edited.unmasked.text)
        passages = replace(writer, draft=edited.text, versions=frozenset()).passages(sample)
        if level >= max_change or ((rank or math.inf) > _SAFE_RANK and not passages):
            break
        level += STEP
        editor.edit({0: math.ceil(level * edited.words)}, {0: edited.most_lost(max_change)})
    return Suggestion(
        text=edited.text,
        changed=edited.lost / edited.words,
        rank=rank,
        candidates=len(known),
        linked=(rank or math.inf) <= LINKED_WITHIN or bool(passages),
        passages=passages,
    )
