"""Passes that simplify accesses to memory."""
