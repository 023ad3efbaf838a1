"""Transformations of the op tree, and the drivers that run them."""
