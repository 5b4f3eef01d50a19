"""What a protection refuses to release, and what its figures leave out."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from das._editing.drafts import Editor, Paraphraser
from das._editing.pieces import Kind, Pieces, render
from das._protect.outcome import Protection
from das._readers.corpus import Dataset
from das._types import Document
from das.errors import InvalidInput
from das.wording import percent
from das_linking.passages import words_of

# A field links texts when this share of the pairs with one value have one author.
_TELLING_FIELD = 0.25
_TELLING_LITERAL = 7
_SHORTEST_LABEL = 4


def check_kept_fields(dataset: Dataset) -> list[str]:
    """Returns warnings. A field can undo all that was done to the texts."""
    warnings = []
    for name in sorted({name for document in dataset for name in document.metadata}):
        if name.casefold() in ("id", "text"):
            raise InvalidInput(f"The field {name!r} cannot be kept: the release has its own.")
        if all(document.metadata.get(name) == document.id for document in dataset):
            raise InvalidInput(
                f"The field {name!r} holds the old ids. --key keeps those, privately."
            )
        if 2 * sum(_repeats_text(document, name) for document in dataset) > len(dataset):
            raise InvalidInput(
                f"The field {name!r} holds the unprotected text, and cannot be kept."
            )
        pairs, same_author = _pairs_with_one_value(dataset, name)
        warning = (
            f"The field {name!r} is released as it is, and no figure counts what it gives away."
        )
        if pairs and same_author / pairs >= _TELLING_FIELD:
            warning += (
                f" It links texts by itself: {percent(same_author / pairs)} of the pairs with one "
                "value have one author. Leave it out."
            )
        warnings.append(warning)
    return warnings


def _repeats_text(document: Document, name: str) -> bool:
    value = document.metadata.get(name, "").split()
    return len(value) > 2 and " ".join(value) in " ".join(document.text.split())


def _pairs_with_one_value(dataset: Dataset, name: str) -> tuple[int, int]:
    groups: dict[str, Counter[frozenset[str]]] = defaultdict(Counter)
    for document in dataset:
        if document.metadata.get(name) and dataset.authors.get(document.id):
            groups[document.metadata[name]][dataset.authors[document.id]] += 1
    pairs = sum(group.total() * (group.total() - 1) for group in groups.values())
    same_author = sum(texts * (texts - 1) for group in groups.values() for texts in group.values())
    return pairs, same_author


def give_aways(dataset: Dataset, released: Mapping[str, Pieces]) -> list[str]:
    """Warnings of what no ranker weighs enough, and any reader sees. `released` is by original id."""
    holders: dict[str, list[str]] = defaultdict(list)
    named = 0
    for name, pieces in released.items():
        literals = {piece.text for piece in pieces if piece.kind is Kind.LITERAL}
        for literal in literals:
            if len(literal) >= _TELLING_LITERAL and not literal.isalpha():
                holders[literal].append(name)
        words = f" {' '.join(words_of(render(pieces).text))} "
        labels = (" ".join(words_of(label)) for label in dataset.authors.get(name, ()))
        named += any(len(label) >= _SHORTEST_LABEL and f" {label} " in words for label in labels)

    marked = set()
    for names in holders.values():
        authors = {dataset.authors.get(name) for name in names}
        if len(names) > 1 and len(authors) == 1 and None not in authors:
            marked.update(names)
    warnings = []
    if named:
        warnings.append(
            f"Released texts that still hold their author's label: {named:,}. Edit those."
        )
    if marked:
        warnings.append(
            "Released texts with a long number or piece of markup that only their author repeats: "
            f"{len(marked):,}. Such things are never masked, and a search for one links its texts."
        )
    return warnings


def warnings_of(found: Protection, editor: Editor, *, wordless: int) -> list[str]:
    warnings = []
    if found.unmeasured:
        warnings.append(
            f"Released texts whose risk could not be measured: {found.unmeasured:,}. The corpus has "
            "no other text by their author, which does not make them safe."
        )
    if wordless:
        warnings.append(f"Texts without a word, which were withheld: {wordless:,}.")
    if isinstance(editor, Paraphraser) and editor.unfaithful:
        warnings.append(
            "Paraphrases that were passed over for changing a number, a negation or markup, or for "
            f"running on: {len(editor.unfaithful):,} of {editor.calls:,}."
        )
    if isinstance(editor, Paraphraser) and editor.too_different:
        warnings.append(
            f"Paraphrases that would have passed --max-change: {len(editor.too_different):,} of "
            f"{editor.calls:,}. A paraphraser needs more room than masks do."
        )
    return warnings
