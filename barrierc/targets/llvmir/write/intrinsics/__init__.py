"""Calls of LLVM's intrinsics, and what LLVM demands of them."""
