"""Finds which columns of a table hold the text, the id and the author."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from das._readers.options import ReadOptions
from das._readers.table import CellTypes, NoTextColumn, Row, Table
from das._readers.tables.headers import judge_header
from das._readers.tables.names import AUTHOR_NAMES, ID_NAMES, TEXT_NAMES, is_among, key, listed
from das._readers.tables.nesting import WRAPPED
from das._readers.tables.prose import prose_columns, prose_lengths, rivals
from das.errors import InvalidInput

_MAIL_FIELDS = {"text": "body", "id": "Message-ID", "author": "From"}


@dataclass(frozen=True)
class Columns:
    """The columns of a table that hold the text, the id, the author and the metadata."""

    text: Sequence[str]
    id: str | None
    author: str | None
    #: From the name asked for to the column.
    metadata: dict[str, str]
    #: The lists around the text, outermost first. Each object in the last one is a document.
    lists: tuple[str, ...] = ()
    #: For a column that lies in other lists than those, the others.
    other_lists: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    #: Whether the id belongs to what is around the text, so that it needs the text's position too.
    id_is_shared: bool = False
    unread_prose: Sequence[str] = ()
    cell_types: CellTypes = "exact"
    #: What a summary calls a column, where that is not its name.
    shown: Mapping[str, str] = field(default_factory=dict)

    @property
    def used(self) -> list[str]:
        return [*self.text, *filter(None, [self.id, self.author]), *self.metadata.values()]


def fixed_columns(table: Table, options: ReadOptions, *, labelled: bool) -> Columns:
    """Return the columns of mail and of whole files, which are the reader's own."""
    has_author = labelled and "author" in table.columns
    metadata = _metadata(_Scope(table, ()), options, {"author"})
    shown = _MAIL_FIELDS if table.kind == "mail" else {}
    return Columns(["text"], "id", "author" if has_author else None, metadata, shown=shown)


def choose_columns(
    table: Table, sample: Sequence[Row], options: ReadOptions, *, labelled: bool
) -> Columns:
    lengths = prose_lengths(table, sample)
    shown = _check_header(table, sample, lengths)
    texts = [_named_text(table, name, sample, lengths) for name in options.text_fields]
    texts = list(dict.fromkeys(texts)) or [_usual_text(table, options, lengths)]
    scope = _Scope(table, _lists_around(table, texts), texts)

    if options.author_field:
        authors = [scope.named(options.author_field, "--author-field")]
    else:
        authors = [column for column in scope.free if is_among(scope.short(column), AUTHOR_NAMES)]
    if set(authors) & set(texts):
        raise InvalidInput(f"{table.name}: the author field cannot also be a text field.")
    author = None
    if labelled and options.author_field:
        author = authors[0]
    elif labelled and not options.author_pattern:
        author = _usual_author(scope)

    if options.id_field:
        id_column: str | None = scope.named(options.id_field, "--id-field")
    else:
        id_column = scope.usual(ID_NAMES, "--id-field")
    if id_column in authors and not options.id_field:
        # An id goes to the services, and a label never does.
        id_column = None

    metadata = _metadata(scope, options, set(authors))
    used = {*texts, id_column, *authors, *metadata.values()}
    unread = [name for name in prose_columns(lengths) if name not in used]
    return Columns(
        texts,
        id_column,
        author,
        metadata,
        lists=scope.lists,
        other_lists={name: scope.other_lists(name) for name in filter(None, used)},
        id_is_shared=table.lists.get(id_column or "", ()) != scope.lists,
        unread_prose=[name for name in unread if name.removesuffix(WRAPPED) not in used],
        cell_types=table.cell_types,
        shown=shown,
    )


def _check_header(
    table: Table, sample: Sequence[Row], lengths: Mapping[str, float]
) -> dict[str, str]:
    """Refuse a table that is named by its first row of data. If it may be, number its columns."""
    # A format with types has names of its own, unless it was made from such a table.
    has_names = table.cell_types == "exact"
    names = [name for name in table.columns if name not in table.lists]
    verdict = judge_header(names, ([row.cells.get(name) for name in names] for row in sample))
    if verdict == "data" and (not has_names or (len(sample) > 1 and len(names) > 1)):
        raise NoTextColumn(
            f"{table.name}: it has no header, since its first row looks like the rows under it. Add "
            "a row above that names the columns, such as id,author,text. If that row is the header, "
            "give the columns such names.",
            may_hold_texts=bool(prose_columns(lengths)),
        )
    if verdict == "header" or has_names:
        return {}
    return {name: f"column {number}" for number, name in enumerate(table.columns, start=1)}


class _Scope:
    """A table's columns, as seen from a text that lies in some lists."""

    def __init__(self, table: Table, lists: tuple[str, ...], texts: Sequence[str] = ()) -> None:
        self.table = table
        self.lists = lists
        #: The other columns that have one value for each text.
        self.free = [c for c in table.columns if c not in texts and not self.other_lists(c)]
        #: Those that are lists of objects, or have fields of their own.
        self._containers = {around[-1] for around in table.lists.values()}

    def other_lists(self, column: str) -> tuple[str, ...]:
        return tuple(name for name in self.table.lists.get(column, ()) if name not in self.lists)

    def short(self, column: str) -> str:
        """Return its name inside the list that it lies in."""
        around = self.table.lists.get(column)
        return column.removeprefix(f"{around[-1]}.") if around else column

    def at_depth(self, depth: int) -> list[str]:
        return [c for c in self.free if self.table.lists.get(c, ()) == self.lists[:depth]]

    def usual(self, names: Sequence[str], option: str, *, outermost: int = 0) -> str | None:
        """Return the column of a usual name that is nearest to the text."""
        for depth in range(len(self.lists), outermost - 1, -1):
            columns = self.at_depth(depth)
            usual = [column for column in columns if is_among(self.short(column), names)]
            found = [column for column in usual if is_among(self.short(column), names[:1])]
            # Beside a reviewer, "author" is likely the paper's.
            if not found or any(key(self.short(c)).startswith("reviewer") for c in usual):
                found = usual
            if len(found) > 1:
                raise _ambiguous(self.table, found, option)
            if found:
                return found[0]
        return None

    def find(self, name: str) -> str | None:
        """Find a column by its name.

        A field beside the text may go by its short name, and a wrapped one with `.value` or not.
        """
        beside = [f"{around}.{name}" for around in reversed(self.lists)]
        for wanted in (name, *beside, name.removesuffix(WRAPPED), name + WRAPPED):
            found = [column for column in self.table.columns if column == wanted]
            found = found or [c for c in self.table.columns if key(c) == key(wanted)]
            if len(found) > 1:
                raise InvalidInput(
                    f"{self.table.name}: several columns are named {name!r}. Rename all but one."
                )
            if found:
                return found[0]
        return None

    def named(self, name: str, option: str) -> str:
        column = self.find(name)
        if column is None:
            raise InvalidInput(_no_such_column(self.table, name, option))
        return column

    def holds_objects(self, column: str) -> bool:
        return column in self._containers


def _named_text(
    table: Table, name: str, sample: Sequence[Row], lengths: Mapping[str, float]
) -> str:
    scope = _Scope(table, ())
    column = scope.find(name)
    if column is None:
        # A file of one record, such as a paper without reviews, may simply lack the field.
        raise NoTextColumn(
            _no_such_column(table, name, "--text-field"),
            may_hold_texts=len(sample) > 1 and bool(prose_columns(lengths)),
        )
    if scope.holds_objects(column) and column not in lengths:
        inside = [c for c, around in table.lists.items() if around[-1] == column]
        raise InvalidInput(
            f"{table.name}: {column} is a list of objects. Name one of {listed(inside)} with "
            "--text-field."
        )
    return column


def _usual_text(table: Table, options: ReadOptions, lengths: Mapping[str, float]) -> str:
    scope = _Scope(table, ())
    chosen = scope.usual(TEXT_NAMES, "--text-field")
    if chosen is None or (scope.holds_objects(chosen) and chosen not in lengths):
        prose = prose_columns(lengths)
        offer = f", such as {' or '.join(prose[:3])}" if prose else ""
        raise NoTextColumn(
            f"{table.name}: no text column among {listed(table.columns)}. Name one with "
            f"--text-field{offer}.",
            may_hold_texts=bool(prose),
        )
    if is_among(chosen, TEXT_NAMES[:1]):
        return chosen
    named = [options.id_field, options.author_field, *options.metadata_fields]
    others = [
        column
        for column in table.columns
        if column != chosen and not is_among(column, named) and not scope.holds_objects(column)
    ]
    if found := rivals(chosen, others, lengths):
        raise _ambiguous(table, [chosen, *found], "--text-field")
    return chosen


def _lists_around(table: Table, texts: Sequence[str]) -> tuple[str, ...]:
    around = [table.lists.get(column, ()) for column in texts]
    deepest = max(around, key=len)
    if any(lists != deepest[: len(lists)] for lists in around):
        raise InvalidInput(
            f"{table.name}: {listed(texts)} lie in different lists, so they cannot be joined. "
            "Name one with --text-field."
        )
    return deepest


def _usual_author(scope: _Scope) -> str | None:
    # What has a text or a title of its own is a paper or a thread. Its author wrote no reply to it.
    works = [
        depth
        for depth in range(len(scope.lists))
        for column in scope.at_depth(depth)
        if is_among(scope.short(column), (*TEXT_NAMES, "title")) and column not in scope.lists
    ]
    return scope.usual(AUTHOR_NAMES, "--author-field", outermost=max(works, default=-1) + 1)


def _metadata(scope: _Scope, options: ReadOptions, authors: set[str]) -> dict[str, str]:
    kept = {name: _metadata_column(scope, name) for name in options.metadata_fields}
    for name, column in kept.items():
        names = (name, column, scope.short(column))
        holds_author = any(
            f"{author}.".startswith(f"{column}.") or column == f"{author}_id" for author in authors
        )
        if holds_author or any(is_among(one, AUTHOR_NAMES) for one in names):
            raise InvalidInput(
                f"{scope.table.name}: {column} names authors, and labels are never kept as metadata."
            )
    return kept


def _metadata_column(scope: _Scope, name: str) -> str:
    """Find the column, or the object of several columns, that a metadata field's name means."""
    if scope.find(name) is None:
        # `das corpus export` writes each field inside "metadata".
        if f"metadata.{name}" in scope.table.columns:
            return f"metadata.{name}"
        if any(column.startswith(f"{name}.") for column in scope.table.columns):
            return name
    return scope.named(name, "the option")


def _no_such_column(table: Table, name: str, option: str) -> str:
    return f"{table.name}: no column {name!r} among {listed(table.columns)}. Correct {option}."


def _ambiguous(table: Table, columns: Sequence[str], option: str) -> InvalidInput:
    return InvalidInput(
        f"{table.name}: any of {listed(columns)} could be meant. Choose with {option}."
    )
