"""Runs one search, from its plan to its results."""
