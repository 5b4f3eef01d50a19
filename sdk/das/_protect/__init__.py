"""Makes a corpus safer to release, and measures what remains."""
