"""Recognisers of people's names, one for each source of evidence."""
