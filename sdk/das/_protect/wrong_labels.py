"""Tells a safe corpus from one whose labels are wrong. Against either, no adversary beats chance.

The two halves of a text have one author, whatever its label says. Where even they cannot be matched,
the texts give little away. Where they can, the labels may hide the risk.
"""

from itertools import islice

from das._measure.halves import halves
from das._measure.shares import beats_chance
from das._measure.texts import Labelled
from das._protect.corpus import Corpus
from das._protect.evidence import lack_of_evidence
from das._protect.outcome import Protection
from das._protect.rehearsal import from_outside
from das.wording import percent

# No figure of the texts as they were given rests on many more.
_MOST_TARGETS = 2000
# Among more, the halves of short texts would be missed for the crowd alone.
_HALVED_TEXTS = 200


def labels_explain_nothing(found: Protection) -> bool:
    """Say whether nobody beat chance on the texts as they were given, as with shuffled labels."""
    before = found.before
    if before.named is None or 2 * found.estimated > found.documents:
        return False
    targets = min(found.documents, _MOST_TARGETS)
    return not any(
        beats_chance(getattr(before, name), before.chance[name], targets)
        for name in ("named", "within", "public", "previous")
        if name in before.chance
    )


def doubt_about_labels(found: Protection, corpus: Corpus, seed: int) -> str:
    """Say why the labels cannot show that a release is safe, or nothing."""
    # Too few texts explain nothing either, whatever their labels.
    if lack_of_evidence(corpus) or not labels_explain_nothing(found):
        return ""
    pairs = filter(all, (halves(row.draft.evened) for row in corpus.own.values()))
    targets = {}
    held = []
    for number, (first, second) in enumerate(islice(pairs, _HALVED_TEXTS)):
        held.append(Labelled(first, frozenset([number])))
        targets[number] = Labelled(second, frozenset([number]))
    outsider = from_outside(targets, held, seed)
    if not outsider:
        return ""
    # Short texts' halves match far less often than their authors are named, so no limit applies.
    matched = outsider.named
    if not beats_chance(matched.value, matched.chance, matched.targets):
        return ""
    return (
        "The labels explain nothing and may be wrong: no adversary beats guessing with them, yet "
        f"one half of a text leads to the other {percent(matched.value)} of the time "
        f"(guessing: {percent(matched.chance)})."
    )
