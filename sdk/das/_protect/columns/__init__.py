"""The columns that a release keeps beside its texts: checked, coarsened and measured."""

from das._protect.columns.keeping import KeptColumns, keep_columns
from das._protect.columns.risk import ColumnRisk
from das._protect.columns.specs import column_name

__all__ = ["ColumnRisk", "KeptColumns", "column_name", "keep_columns"]
