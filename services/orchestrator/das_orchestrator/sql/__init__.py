"""The orchestrator's state, in SQLite or PostgreSQL."""
