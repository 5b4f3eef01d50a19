"""Defines what the services send one another."""
