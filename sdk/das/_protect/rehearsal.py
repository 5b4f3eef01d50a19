"""Measures the adversary who holds texts that the protector never saw.

The real release cannot show that, since all of its texts guided it. So each half of every author's
texts is protected anew, by a guide that knows that half alone, and the adversary holds the other.
Each text loses as many words as it did in the release.
"""

from collections.abc import Mapping, Sequence

from das._editing.drafts import Draft, Editor
from das._editing.editing import Workshop
from das._protect.corpus import Corpus
from das._protect.links import Holder, Link, Links

# For each half. A step on the way is only a point in a chart.
_TARGETS = 1000
_TARGETS_ON_THE_WAY = 250


def outside_before(corpus: Corpus) -> Links | None:
    """With all texts as they were given."""
    found: list[Link] = []
    for shown, held in _sides(corpus.halves):
        texts = [corpus.documents[position].text for position in held]
        holder = Holder(texts, [corpus.authors[position] for position in held])
        found += holder.links(
            {p: corpus.documents[p].text for p in shown}, corpus.authors, _TARGETS
        )
    return Links(found) if found else None


def rehearse(
    corpus: Corpus,
    drafts: Mapping[int, Draft],
    editor: Editor,
    losses: Sequence[Mapping[int, int]],
    measured: Sequence[int],
) -> dict[int, Links]:
    """`losses` has the words that each draft had lost by each step. It is measured at some of those.

    Withheld rows stay in: they were chosen for their links to the very texts that are held back here.
    """
    found: dict[int, list[Link]] = {step: [] for step in measured}
    halves = [[position for position in half if position in drafts] for half in corpus.halves]
    for shown, held in _sides(halves):
        # The adversary evens out its own texts too, which wins back much of what evening gained.
        texts = [drafts[position].evened for position in held]
        holder = Holder(texts, [corpus.authors[position] for position in held])
        fresh = {position: drafts[position].fresh() for position in shown}
        public = corpus.public
        workshop = Workshop(fresh, corpus.authors, editor, public.evened, public.authors)
        for step, lost in enumerate(losses):
            workshop.edit({position: lost[position] for position in shown}, losses[-1])
            if step in found:
                edited = {position: draft.text for position, draft in fresh.items()}
                most = _TARGETS if step == len(losses) - 1 else _TARGETS_ON_THE_WAY
                found[step] += holder.links(edited, corpus.authors, most)
    return {step: Links(links) for step, links in found.items() if links}


def _sides(halves: Sequence[Sequence[int]]) -> list[tuple[Sequence[int], Sequence[int]]]:
    if len(halves) < 2 or not all(halves):
        return []
    first, second = halves
    return [(first, second), (second, first)]
