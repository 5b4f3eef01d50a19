"""Backs up corpora into a folder, and restores them: the work behind `das corpus backup` and `restore`."""
