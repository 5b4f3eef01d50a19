"""The options of an audit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from das._measure.adversaries import ADVERSARIES, default_adversaries
from das._measure.design import Design
from das._types import Retrieval, SearchOptions, Tournament
from das.errors import InvalidInput
from das.judges import needs_judge
from das.limits import MAX_CORPUS_DOCUMENTS, MAX_TARGETS, check_range
from das.plugins import is_plugin_name

RETRIEVAL_VARIANTS = (Retrieval.STYLE, Retrieval.DENSE, Retrieval.BOTH)
DEFENCES = ("normalise",)


class ReleasedTexts(dict[str, str]):
    """All the texts of a protected release, by their original ids. Any other row was withheld."""

    def __repr__(self) -> str:
        return f"<ReleasedTexts: {len(self):,}>"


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
    #: The name of a built-in defence, or MODULE:FUNCTION of one that takes a text and returns it.
    defence: str = ""
    #: Texts as some other defence rewrote them, by id. An empty one is withheld, and so is
    #: every row that the result of `read_release` lacks.
    rewritten: Mapping[str, str] | None = field(default=None, repr=False)
    #: By name. The default is all who attack single rows.
    adversaries: Sequence[str] = field(default_factory=default_adversaries)
    #: Each is FIELD=VALUE, of a metadata field. The adversary holds the documents that match any,
    #: and the others are the targets.
    known: Sequence[str] = ()

    @property
    def known_values(self) -> list[tuple[str, str]]:
        pairs = (one.partition("=") for one in self.known)
        return [(name.strip(), value.strip()) for name, _, value in pairs]

    @property
    def design(self) -> Design:
        return Design(
            seed=self.seed,
            authors=self.authors,
            per_author=self.per_author,
            among=next(iter(self.one_to_many), None),
            exclude_same=self.exclude_same,
            known=self.known_values,
        )

    @property
    def needs_judge(self) -> bool:
        """Whether it asks for what only a judge can do."""
        compares = any(name not in RETRIEVAL_VARIANTS for name in self.compare)
        return compares or needs_judge(self.search)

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
        if self.defence not in ("", *DEFENCES) and not is_plugin_name(self.defence):
            raise InvalidInput(
                f"There is no defence {self.defence!r}. Built in: {', '.join(DEFENCES)}. "
                "Name your own as MODULE:FUNCTION."
            )
        if not self.adversaries or not set(self.adversaries) <= set(ADVERSARIES):
            raise InvalidInput(f"Choose one adversary or more from: {', '.join(ADVERSARIES)}.")
        if not all(name and value for name, value in self.known_values):
            raise InvalidInput("--known takes FIELD=VALUE, such as year=2024.")
        if self.defence and self.rewritten is not None:
            raise InvalidInput("Measure one defence at a time: a built-in one, or rewritten texts.")
        if self.search.min_score is not None:
            raise InvalidInput("An audit measures its own threshold. Leave out the minimum score.")
