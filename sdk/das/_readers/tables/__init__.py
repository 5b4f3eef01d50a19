"""Reads files of records: CSV, JSON, workbooks and Parquet."""
