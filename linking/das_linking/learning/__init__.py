"""Fits a style model on labelled texts."""
