"""The writer's side of a check: the draft, the earlier texts, and what they repeat of each other."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from das._check.outcome import Passage
from das._types import Document
from das.errors import InvalidInput
from das.limits import check_text
from das_linking import Span, find_near_duplicates
from das_linking.explaining.passages import shared_passages


@dataclass(frozen=True)
class Writer:
    """A draft, and the texts that it must not point to."""

    draft: str
    mine: Sequence[Document]
    #: The numbers of those that are largely the draft, and how many such were left out.
    versions: frozenset[int]
    ignored: int

    @classmethod
    def of(cls, draft: str, mine: Iterable[Document], *, ignore_versions: bool) -> "Writer":
        if not draft.strip():
            raise InvalidInput("The draft is empty.")
        given = [document for document in mine if document.text.strip()]
        for document in given:
            check_text(document.text, f"The text {document.id!r}")
        check_text(draft, "The draft")
        copies = find_near_duplicates([*(document.text for document in given), draft])
        versions = copies.get(len(given), frozenset()) - {len(given)}
        kept = [one for n, one in enumerate(given) if not (ignore_versions and n in versions)]
        if not kept:
            raise InvalidInput(
                "There is no text of yours but the draft. Name earlier ones with --mine."
            )
        return cls(
            draft, kept, frozenset() if ignore_versions else versions, len(given) - len(kept)
        )

    @property
    def texts(self) -> list[str]:
        return [document.text for document in self.mine]

    def passages(self, background: Sequence[str]) -> list[Passage]:
        """The longest first. A version that is too short for a passage counts as one."""
        passages = []
        for number, spans in enumerate(shared_passages(self.draft, self.texts, background)):
            whole = [Span(0, len(self.draft))] if number in self.versions else []
            for span in spans or whole:
                passages.append(
                    Passage(self.mine[number].id, span, self.draft[span.start : span.end])
                )
        return sorted(passages, key=lambda passage: -len(passage.text))
