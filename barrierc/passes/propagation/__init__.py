"""Passes that act on what the dataflow solver finds."""
