"""The files of a release: a writer for each format, and the key."""
