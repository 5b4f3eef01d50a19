"""The volunteer study: a web page that is a client of the orchestrator. Private."""
