"""Reads files that are one text each."""
