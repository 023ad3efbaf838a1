"""Writes a module in the llvm, nvvm and rocdl dialects as LLVM IR text."""
