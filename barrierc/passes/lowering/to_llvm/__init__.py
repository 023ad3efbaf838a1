"""Lowerings to the llvm dialect, one module per source dialect, and what they share."""
