"""What the services send one another."""
