"""Checks what a protection is given. It is quick, so bad input is refused before the long work."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from das._identifiers import find_identifiers
from das._protect.columns import KeptColumns, column_name, keep_columns
from das._protect.settings import ProtectOptions
from das._protect.task import task_values
from das._readers.corpus import Dataset
from das._types import Document
from das.errors import InvalidInput
from das.labels import check_labels
from das_linking.explaining.passages import words_of

Value = TypeVar("Value")

# An earlier release is of the same text where this share of its words are in it.
_SAME_TEXT = 0.8


@dataclass(frozen=True)
class Inputs:
    """A dataset whose labels and columns have been checked."""

    dataset: Dataset
    columns: KeptColumns
    #: The name of the task's column, and each document's value in it.
    task_field: str
    task: dict[str, str] = field(repr=False)
    warnings: Sequence[str]

    def values_by_column(self, ids: Sequence[str]) -> dict[str, Sequence[object]]:
        """List these documents' values in the task's column, and in each kept one."""
        columns: dict[str, Sequence[object]] = {}
        # A column that is not kept has passed no check, and its values would stand in the report.
        values = sorted(set(self.task.values()))
        labels = set().union(*self.dataset.authors.values())
        if values and labels.isdisjoint(values) and not any(find_identifiers(values)):
            columns[self.task_field] = [self.task.get(name) for name in ids]
        for spec in self.columns.specs:
            columns[spec.name] = [self.columns.values[name][spec.name] for name in ids]
        return columns


def check_inputs(dataset: Dataset, previous: Sequence[Dataset], options: ProtectOptions) -> Inputs:
    checked = check_labels(dataset, required=False)
    dataset = checked.dataset
    warnings = list(checked.warnings)
    if previous:
        before = len(dataset)
        for release in previous:
            dataset = _without(dataset, release)
        if again := before - len(dataset):
            warnings.append(
                f"Rows that an earlier release has already, which were left out: {again:,}."
            )
    task = task_values(dataset, options.task) if options.task else {}
    if options.task and options.task not in map(column_name, options.keep_fields):
        dataset = _without_field(dataset, options.task)
    columns = keep_columns(dataset, options.keep_fields, options.allow)
    return Inputs(dataset, columns, options.task, task, warnings)


def _without(dataset: Dataset, previous: Dataset) -> Dataset:
    """Leave out the rows that were released before. A second version of one would undo the first.

    Each year's export may number its rows from one, so the id alone does not tell.
    """
    released = {one.id: set(words_of(one.text)) for one in previous}

    def is_released(document: Document) -> bool:
        words = released.get(document.id, set())
        return bool(words) and len(words & set(words_of(document.text))) >= _SAME_TEXT * len(words)

    documents = [document for document in dataset if not is_released(document)]
    if not documents:
        raise InvalidInput("Every row is in an earlier release already. Release one version only.")
    return replace(dataset, documents=documents)


def _without_field(dataset: Dataset, name: str) -> Dataset:
    def others(values: Mapping[str, Value]) -> dict[str, Value]:
        return {key: value for key, value in values.items() if key != name}

    return replace(
        dataset,
        documents=[replace(one, metadata=others(one.metadata)) for one in dataset],
        values={row: others(values) for row, values in dataset.values.items()},
    )
