"""The options of an audit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from das._types import Retrieval, SearchOptions, Tournament
from das.errors import InvalidInput
from das.limits import MAX_CORPUS_DOCUMENTS, MAX_TARGETS, check_range

RETRIEVAL_VARIANTS = (Retrieval.STYLE, Retrieval.DENSE, Retrieval.BOTH)
DEFENCES = ("normalise",)


@dataclass(frozen=True, kw_only=True)
class AuditOptions:
    """What an audit measures, and on how many targets."""

    #: How many targets to retrieve for. None means every eligible one.
    queries: int | None = 2000
    #: How many of them the judge sees.
    judged: int = 25
    seed: int = 0
    search: SearchOptions = field(default_factory=SearchOptions)
    #: Audit a sample: this many authors, with this many documents each.
    authors: int | None = None
    per_author: int | None = None
    #: Hide each target among the texts of this many authors, its own included, and not in the
    #: whole corpus. The first number gives the headline.
    one_to_many: Sequence[int] = ()
    #: Names of retrievals and tournaments to run on the same targets.
    compare: Sequence[str] = ()
    #: Metadata fields. A candidate with the target's value in one is left out.
    exclude_same: Sequence[str] = ()
    #: The name of a built-in defence.
    defence: str = ""
    #: Texts as some other defence rewrote them, by id.
    rewritten: Mapping[str, str] | None = None

    def __post_init__(self) -> None:
        counts = {"queries": self.queries, "authors": self.authors}
        for name, value in counts.items():
            check_range(
                f"The number of {name}", 1 if value is None else value, 1, MAX_CORPUS_DOCUMENTS
            )
        check_range("The number of judged targets", self.judged, 0, MAX_TARGETS)
        if self.per_author is not None:
            check_range(
                "The number of documents for each author", self.per_author, 2, MAX_CORPUS_DOCUMENTS
            )
        for size in self.one_to_many:
            check_range(
                "The number of authors in a one-to-many test", size, 2, MAX_CORPUS_DOCUMENTS
            )
        variants = [*RETRIEVAL_VARIANTS, *Tournament]
        for name in set(self.compare).difference(variants):
            raise InvalidInput(f"There is no variant {name!r}. Choose from: {', '.join(variants)}.")
        if self.defence not in ("", *DEFENCES):
            raise InvalidInput(
                f"There is no defence {self.defence!r}. Built in: {', '.join(DEFENCES)}."
            )
        if self.defence and self.rewritten is not None:
            raise InvalidInput("Measure one defence at a time: a built-in one, or rewritten texts.")
        if self.search.min_score is not None:
            raise InvalidInput("An audit measures its own threshold. Leave out the minimum score.")
