"""Passes over the code that launches kernels."""
