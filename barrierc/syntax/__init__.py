"""MLIR text: reading it into an op tree and printing it back."""
