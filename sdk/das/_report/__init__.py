"""Puts an audit into words, tables and a page."""
