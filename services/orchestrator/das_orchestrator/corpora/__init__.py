"""Builds, names, recovers and deletes corpora."""
