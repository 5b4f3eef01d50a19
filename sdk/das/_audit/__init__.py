"""Measures how linkable a labelled corpus is. Labels never leave this package."""
