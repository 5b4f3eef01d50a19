"""Where generations are kept. One test suite holds for every store."""
