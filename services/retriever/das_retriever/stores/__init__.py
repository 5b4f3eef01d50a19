"""Keeps generations in Qdrant or in memory. One test suite holds for every store."""
