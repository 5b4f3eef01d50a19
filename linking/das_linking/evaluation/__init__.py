"""Tools for honest figures: chance, intervals, near-duplicates and baselines."""
