"""Gives a release's rows their random ids and order, and the key that leads back."""

import secrets
from collections.abc import Mapping, Sequence

from das._protect.corpus import Corpus
from das._protect.cures.cured import Released
from das._protect.outcome import Protected, Protection
from das._readers.corpus import Dataset
from das._types import Document


def disguised(
    dataset: Dataset,
    corpus: Corpus,
    rows: Sequence[Released],
    kept: Mapping[str, Mapping[str, object]],
    summary: Protection,
) -> Protected:
    """Build the result. `kept` has the values that go with each original id.

    The ids come from the system's randomness: from a seed, anyone could undo the shuffle.
    """
    # With a letter first, no spreadsheet takes one for a number.
    new_ids = [f"t{secrets.token_hex(8)}" for _ in rows]
    by_id = dict(sorted(zip(new_ids, rows, strict=True), key=lambda pair: pair[0]))
    key = {new: corpus.rows[row.source].id for new, row in by_id.items()}
    columns = list(next(iter(dataset.texts.values()), ["text"]))

    def metadata(new: str) -> dict[str, str]:
        return {
            name: str(value) for name, value in kept[key[new]].items() if value not in (None, "")
        }

    return Protected(
        documents=[Document(new, row.labelled.text, metadata(new)) for new, row in by_id.items()],
        rows=[
            {"id": new, **dict(zip(columns, row.texts, strict=True)), **kept[key[new]]}
            for new, row in by_id.items()
        ],
        text_columns=columns,
        key=key,
        authors={new: dataset.authors.get(old, frozenset()) for new, old in key.items()},
        withheld=sorted({row.id for row in corpus.rows}.difference(key.values())),
        changed={new: row.lost / max(row.words, 1) for new, row in by_id.items()},
        summary=summary,
    )
