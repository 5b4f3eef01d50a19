"""Ranks texts by style: statistics, both stages, profiles and the trained classifier."""
