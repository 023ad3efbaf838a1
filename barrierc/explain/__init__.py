"""Explains an op's declaration, or a file's TDM descriptors and scheduling hints, as data."""
