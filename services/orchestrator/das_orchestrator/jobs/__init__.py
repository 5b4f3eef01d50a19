"""Runs searches that outlive their callers."""
