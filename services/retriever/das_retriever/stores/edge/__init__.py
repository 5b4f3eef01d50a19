"""Keeps each generation in a folder, with Qdrant Edge: Qdrant's engine as a library."""
