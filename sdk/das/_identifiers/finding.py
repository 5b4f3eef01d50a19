"""Run the table of recognisers over a corpus."""

from collections.abc import Callable, Collection, Iterable, Sequence

from das._identifiers import network, numbers
from das._identifiers.citations import self_citations
from das._identifiers.draft import Draft, Stretch
from das._identifiers.kinds import KINDS, Identifier
from das._identifiers.languages import lexicons
from das._identifiers.names.forms import Forms
from das._identifiers.names.labels import label_handles
from das._identifiers.names.model import NameModel, SecondOpinion
from das._identifiers.names.people import joined_names, names
from das._identifiers.signatures import signatures
from das._identifiers.streets import street_addresses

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
# Texts go through in batches, so that a large corpus does not hold all its drafts at once.
_BATCH = 2000


def find_identifiers(
    texts: Sequence[str],
    labels: Sequence[Collection[str]] = (),
    *,
    allow: Collection[str] = (),
    name_model: NameModel | None = None,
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
    lexicon_of = lexicons(texts)
    found: list[list[Identifier]] = [[] for _ in texts]
    # In the order of the texts' content, so that the model's batches ignore the order of the rows.
    order = sorted(range(len(texts)), key=texts.__getitem__)
    for first in range(0, len(order), _BATCH):
        drafts = {
            row: Draft(
                texts[row], lexicon_of[row], everyone, Forms.of(labels[row] if labels else ())
            )
            for row in order[first : first + _BATCH]
        }
        _search(list(drafts.values()), name_model)
        for row, draft in drafts.items():
            found[row] = [one for one in draft.identifiers() if one.kind not in allow]
    return found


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
