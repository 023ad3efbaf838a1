"""MLIR tools for GPU compilers and kernels."""
