"""Reads mail, and keeps each sender's own words."""
