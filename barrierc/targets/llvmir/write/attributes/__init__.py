"""LLVM's attributes of functions, calls and parameters."""
