"""LLVM IR text, and what its writer and its reader share."""
