"""Runs a gRPC server: its life, its calls, its health and its logs."""
