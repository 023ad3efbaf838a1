"""Models of the llvm dialect."""
