"""Reads corpora from files. `corpus.read_corpus` is the way in."""
