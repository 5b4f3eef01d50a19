"""The client of the services."""
