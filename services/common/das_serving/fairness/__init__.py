"""Keeps one party from taking a service from the others."""
