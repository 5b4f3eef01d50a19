"""Keeps the orchestrator's state in SQLite or PostgreSQL."""
