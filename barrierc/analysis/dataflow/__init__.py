"""The dataflow solver, and the analyses that run on it."""
