"""Runs indexing and search. Private: the public face is proto/das/v1/orchestrator.proto."""
