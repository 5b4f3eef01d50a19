"""What the client and the services share on the wire. It is for DAS's own packages, and may change."""
