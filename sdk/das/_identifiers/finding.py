"""Run the table of recognisers over a corpus."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial

from das._identifiers import network, numbers
from das._identifiers.citations import self_citations
from das._identifiers.draft import Draft, Stretch
from das._identifiers.kinds import KINDS, Identifier
from das._identifiers.languages import lexicons
from das._identifiers.lexicon import Lexicon
from das._identifiers.names.forms import Forms
from das._identifiers.names.labels import label_handles
from das._identifiers.names.model import NameModel, SecondOpinion
from das._identifiers.names.people import joined_names, names
from das._identifiers.signatures import signatures
from das._identifiers.streets import street_addresses
from das.processes import in_batches, map_in_processes
from das_linking.batching import OnProgress, ignore_progress

Recogniser = Callable[[Draft], Iterable[Stretch]]

#: Each row sees the findings of those above it as marks, so the surest shapes come first.
RECOGNISERS: tuple[tuple[str, Recogniser], ...] = (
    ("email", network.emails),
    ("orcid", numbers.orcids),
    ("url", network.urls),
    ("email", network.disguised_emails),
    ("ip", network.ip_addresses),
    ("url", network.domains),
    ("handle", network.handles),
    ("handle", network.cued_handles),
    ("bank", numbers.bank_accounts),
    ("card", numbers.cards),
    ("number", numbers.cued_numbers),
    ("number", numbers.references),
    ("address", street_addresses),
    ("phone", numbers.phones),
    ("phone", numbers.extensions),
    ("number", numbers.long_numbers),
    ("handle", label_handles),
    ("name", names),
    ("name", joined_names),
    ("citation", self_citations),
    ("signature", signatures),
)

# One finding can be the cue for another, so the table runs until it finds no more. Real texts need
# two or three rounds; the cap keeps a contrived chain from taking quadratic time.
_MAX_ROUNDS = 8


def find_identifiers(
    texts: Sequence[str],
    labels: Sequence[Collection[str]] = (),
    *,
    allow: Collection[str] = (),
    name_model: NameModel | None = None,
    on_progress: OnProgress = ignore_progress,
) -> list[list[Identifier]]:
    """Find the direct identifiers of each text, sorted and not overlapping.

    `labels[i]` holds the author labels of text `i`. A kind in `allow` is still sought, so that no
    other recogniser takes a part of it, and is then left out of the result.
    """
    if unknown := sorted(set(allow) - set(KINDS)):
        raise ValueError(f"No kind of identifier is called {unknown[0]}. Use: {', '.join(KINDS)}.")
    if labels and len(labels) != len(texts):
        raise ValueError(f"There are {len(texts)} texts, but labels for {len(labels)}.")
    everyone = Forms.of({label for own in labels for label in own})
    rows = list(zip(texts, lexicons(texts), labels or [()] * len(texts), strict=True))
    # In the order of the texts' content, so that the model's batches ignore the order of the rows.
    order = sorted(range(len(texts)), key=texts.__getitem__)
    batches = in_batches([rows[row] for row in order])
    # The model stays in this process, and uses every core by itself.
    spread = map if name_model else map_in_processes
    found: dict[int, list[Identifier]] = {}
    for batch in spread(partial(_in_batch, everyone, name_model), batches):
        for own in batch:
            found[order[len(found)]] = [one for one in own if one.kind not in allow]
        on_progress("removing identifiers", len(found), len(texts))
    return [found[row] for row in range(len(texts))]


def _in_batch(
    everyone: Forms,
    name_model: NameModel | None,
    rows: Sequence[tuple[str, Lexicon, Collection[str]]],
) -> list[list[Identifier]]:
    drafts = [Draft(text, lexicon, everyone, Forms.of(labels)) for text, lexicon, labels in rows]
    _search(drafts, name_model)
    return [draft.identifiers() for draft in drafts]


def _search(drafts: list[Draft], name_model: NameModel | None) -> None:
    opinion = SecondOpinion(name_model) if name_model else None
    for _ in range(_MAX_ROUNDS):
        for draft in drafts:
            _apply_rules(draft)
        drafts = opinion.take_names(drafts) if opinion else []


def _apply_rules(draft: Draft) -> None:
    """Go round the table until every row has seen the text as it now stands."""
    unchanged_rows = 0
    for kind, recognise in RECOGNISERS * _MAX_ROUNDS:
        unchanged_rows = 0 if draft.take(kind, recognise(draft)) else unchanged_rows + 1
        if unchanged_rows == len(RECOGNISERS):
            return
