"""Passes over the llvm dialect, and over what is about to become it."""
