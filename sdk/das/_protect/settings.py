"""The options of a protection."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from das._identifiers import KINDS
from das._protect.columns import column_name
from das._protect.columns.specs import parse_spec
from das._readers.tables.names import key
from das.errors import InvalidInput
from das.limits import check_range
from das.plugins import Rewriter, is_plugin_name

#: What the gate can find. `accept` overrides each by its name.
FINDINGS = ("within", "outside", "unmeasured", "columns")
#: What a whole text may lose where `max_change` is not given.
USUAL_CHANGE = 0.15


@dataclass(frozen=True, kw_only=True)
class ProtectOptions:
    """What a release must pass, and what may be done to get there. Shares run from 0 to 1."""

    #: The share of texts that may stay linked within the release.
    max_linked: float = 0.15
    #: How far above chance an outsider may name rows, and expose authors.
    max_named: float = 0.1
    #: The findings in spite of which a release may be written.
    accept: Collection[str] = ()
    #: The kinds of direct identifier that stay.
    allow: Collection[str] = ()
    #: Metadata fields to coarsen, as NAME:year, NAME:month or NAME:STEP. Others stay as they are.
    keep_fields: Sequence[str] = ()
    #: The share of its words that any one text may lose: 0.15, or none with `passages`.
    max_change: float | None = None
    #: The share of rows that may be withheld.
    max_withheld: float = 0.5
    #: Release shuffled runs of whole sentences, of up to `passage_words` words each.
    passages: bool = False
    passage_words: int = 25
    #: Have a judge rewrite the most revealing passages, before any is withheld. It implies `passages`.
    rewrite: bool = False
    #: That judge's name. The default is the first that can rewrite.
    judge: str = ""
    #: The most judge calls to pay for. A run that stops there goes on from the cache when repeated.
    max_calls: int | None = None
    no_cache: bool = False
    #: A paraphraser in place of masks, or its MODULE:FUNCTION. It is given one sentence at a time.
    rewriter: Rewriter | str | None = None
    #: A metadata field that a classifier should still learn from the release. It is released only
    #: if `keep_fields` names it.
    task: str = ""
    #: Measure every cure on a sample, beside the one that was asked for.
    compare: bool = False
    #: In a larger corpus, the risk is measured on authors with about this many texts. None means all.
    sample: int | None = 8000
    #: It fixes what is measured. The new ids and the order of the rows never follow from it.
    seed: int = 0

    @property
    def change(self) -> float:
        """The share of its words that a text may lose."""
        if self.max_change is not None:
            return self.max_change
        return 0.0 if self.passages and not self.rewriter else USUAL_CHANGE

    @property
    def fields(self) -> list[str]:
        """The metadata fields that must be read for it."""
        return list(dict.fromkeys(filter(None, [*map(column_name, self.keep_fields), self.task])))

    def coarsens(self, field: str) -> bool:
        """Say whether `keep_fields` asks for a coarser form of this field."""
        specs = (parse_spec(spec, [field]) for spec in self.keep_fields)
        return any(spec.grain and key(spec.name) == key(field) for spec in specs)

    def __post_init__(self) -> None:
        if isinstance(self.keep_fields, str):
            raise InvalidInput(f"keep_fields takes a list, such as [{self.keep_fields!r}].")
        for name in ("max_linked", "max_named", "max_change", "max_withheld"):
            value = getattr(self, name)
            if value is not None and not 0 <= value <= 1:
                raise InvalidInput(
                    f"--{name.replace('_', '-')} takes a share from 0 to 1, such as 0.15, not {value}."
                )
        if self.rewrite:
            if self.rewriter:
                raise InvalidInput("Choose one: --rewrite asks a judge, and --rewriter a function.")
            object.__setattr__(self, "passages", True)
        check_range("--max-calls", self.max_calls or 0, 0, 10**9)
        if self.sample is not None:
            check_range("--sample", self.sample, 1000, 10**9)
        check_range("--passage-words", self.passage_words, 1, 1000)
        _check_names("--accept", self.accept, FINDINGS)
        _check_names("--allow", self.allow, KINDS)
        if isinstance(self.rewriter, str) and not is_plugin_name(self.rewriter):
            raise InvalidInput(f"Name the rewriter as MODULE:FUNCTION, not as {self.rewriter!r}.")


def as_keywords(words: Sequence[str]) -> str:
    """Spell a command's options as the keywords of `ProtectOptions`."""
    lists = {"--accept": "accept", "--allow": "allow", "--keep-field": "keep_fields"}
    values: dict[str, list[str]] = {}
    for word in words:
        if word.startswith("--"):
            own = values.setdefault(word, [])
        else:
            own.append(word)
    return ", ".join(
        f"{lists[flag]}={own!r}"
        if flag in lists
        else f"{flag[2:].replace('-', '_')}={own[-1] if own else True}"
        for flag, own in values.items()
    )


def _check_names(option: str, given: Collection[str], known: Sequence[str]) -> None:
    if isinstance(given, str):
        raise InvalidInput(f"{option} takes a list of names, such as [{given!r}].")
    for name in sorted(set(given).difference(known)):
        raise InvalidInput(f"{option} has no {name!r}. Choose from: {', '.join(known)}.")
