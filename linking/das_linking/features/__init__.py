"""Reads texts as sparse vectors, in several views."""
