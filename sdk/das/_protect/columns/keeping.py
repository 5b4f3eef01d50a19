"""Takes the columns to keep from a dataset, and measures them on the rows that are released."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from das._protect.columns.coarsening import coarsen, coarser_specs
from das._protect.columns.column import Column, authors_of, identity
from das._protect.columns.guards import check_column
from das._protect.columns.proposal import propose
from das._protect.columns.risk import ColumnRisk, measure_groups
from das._protect.columns.specs import Spec, parse_spec
from das._readers.corpus import Dataset
from das._readers.placeholders import without_placeholders
from das._readers.tables.names import key, listed
from das.errors import InvalidInput


@dataclass(frozen=True)
class KeptColumns:
    """The values that a release keeps beside its texts. `keep_columns` makes one."""

    specs: Sequence[Spec]
    #: Every document's values as they are released, by its original id.
    values: Mapping[str, Mapping[str, object]] = field(repr=False)
    #: Each column before it was coarsened, and each row's labels, in the order of `values`.
    _originals: Mapping[str, Sequence[object]] = field(repr=False)
    _labels: Sequence[frozenset[str]] = field(repr=False)

    def measure(self, ids: Collection[str] | None = None) -> ColumnRisk:
        """Measure the columns together, on the rows with these original ids or on all of them."""
        released = self.values.keys() if ids is None else set(ids)
        rows = [row for row, name in enumerate(self.values) if name in released]
        if not self.specs:
            return ColumnRisk(rows=len(rows))
        authors = authors_of([self._labels[row] for row in rows])

        @cache
        def cells(spec: Spec) -> list[str]:
            values = coarsen(self._originals[spec.name], spec)
            return [identity(values[row]) for row in rows]

        @cache
        def risk_of(*specs: Spec) -> ColumnRisk:
            columns = {str(spec): cells(spec) for spec in specs}
            return measure_groups(list(columns), list(zip(*columns.values(), strict=True)), authors)

        risk = risk_of(*self.specs)
        if risk.passes:
            return risk
        proposal = propose(
            [[spec, *coarser_specs(self._originals[spec.name], spec)] for spec in self.specs],
            passes=lambda specs: risk_of(*specs).passes,
            distinct_values=lambda spec: len(set(cells(spec))),
        )
        return replace(risk, proposal=tuple(map(str, proposal)))


def keep_columns(dataset: Dataset, keep: Sequence[str], allow: Collection[str] = ()) -> KeptColumns:
    """Check and coarsen a dataset's metadata fields. Those that `keep` does not name stay as they are.

    Each of `keep` is NAME, NAME:year, NAME:month or NAME:STEP. `allow` has the kinds of identifier that
    may stay. A column that cannot be kept raises `InvalidInput`.
    """
    records = [dataset.values.get(document.id, document.metadata) for document in dataset]
    specs = _specs(keep, list(dict.fromkeys(name for record in records for name in record)))
    _check_names(specs, list(next(iter(dataset.texts.values()), ["text"])))

    people = without_placeholders(dataset.authors)
    labels = [people.get(document.id, frozenset()) for document in dataset]
    originals = {spec.name: [record.get(spec.name) for record in records] for spec in specs}
    coarse = {spec.name: coarsen(originals[spec.name], spec) for spec in specs}
    for name, values in coarse.items():
        check_column(Column(name, values, dataset.documents, labels), allow)
    by_id = {
        document.id: {name: values[row] for name, values in coarse.items()}
        for row, document in enumerate(dataset)
    }
    return KeptColumns(specs, by_id, originals, labels)


def _specs(keep: Sequence[str], fields: Sequence[str]) -> list[Spec]:
    """Give one spec for each field, in the fields' order."""
    by_key = {key(name): name for name in fields}
    asked: dict[str, Spec] = {}
    for text in keep:
        spec = parse_spec(text, fields)
        name = spec.name if spec.name in fields else by_key.get(key(spec.name))
        if name is None:
            raise InvalidInput(
                f"The column {spec.name!r} cannot be kept: it is not among the fields that were read "
                f"({listed(fields) or 'none'}). Name it in ReadOptions.metadata_fields."
            )
        if asked.setdefault(name, Spec(name, spec.grain)).grain != spec.grain:
            raise InvalidInput(f"The column {name!r} is kept in two ways. Give one --keep-field.")
    return [asked.get(name, Spec(name)) for name in fields]


def _check_names(specs: Sequence[Spec], text_columns: Sequence[str]) -> None:
    """Refuse names that a reader of the release could not tell apart."""
    if "id" in map(key, text_columns):
        raise InvalidInput("A text column is named 'id', and the release has its own. Rename it.")
    taken = {key(name) for name in ("id", *text_columns)}
    for spec in specs:
        if key(spec.name) in taken:
            raise InvalidInput(
                f"The column {spec.name!r} cannot be kept: the release has its own of that name. "
                "Leave it out of --keep-field, or rename it."
            )
        taken.add(key(spec.name))
