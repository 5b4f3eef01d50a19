"""Reads corpora from files. `corpus.stream_corpus` and `corpus.read_corpus` are the ways in."""
