"""Qdrant Edge: Qdrant's engine as a library, with a folder for each generation."""
