"""Keeps each generation as a collection on a Qdrant server. Its modules need the extra `cluster`."""
