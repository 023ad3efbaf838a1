"""The metadata of instructions and functions."""
