"""A Qdrant server, with a collection for each generation. Its modules need the extra `cluster`."""
