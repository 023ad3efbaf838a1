"""Models of the memref dialect."""
