"""The writer's side of a check: the draft, the earlier texts, and what they repeat of each other."""

import os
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
    def of(cls, draft: str, mine: Iterable[Document | str], *, ignore_versions: bool) -> "Writer":
        if not isinstance(draft, str):
            raise InvalidInput("Give the draft's text. das.read_text reads it from a file.")
        if not draft.strip():
            raise InvalidInput("The draft is empty.")
        given = [document for document in _documents(mine) if document.text.strip()]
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

    def warnings(self) -> list[str]:
        left_out = "Texts of yours that are the draft, or a version of it, were left out"
        return [f"{left_out}: {self.ignored:,}."] if self.ignored else []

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


def _documents(mine: Iterable[Document | str]) -> list[Document]:
    """Take a plain string for a text, with its number as its id."""
    texts = (
        [None] if isinstance(mine, str | os.PathLike) or hasattr(mine, "columns") else list(mine)
    )
    documents = [
        Document(str(number), one) if isinstance(one, str) else one
        for number, one in enumerate(texts, start=1)
        if isinstance(one, str | Document)
    ]
    if len(documents) < len(texts):
        raise InvalidInput(
            "Give your earlier texts as a list of strings or documents, or read them with "
            "das.read_corpus or das.read_frame."
        )
    return documents
