"""Searches that outlive their callers."""
