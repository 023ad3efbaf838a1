"""Writes a module in the llvm, nvvm and rocdl dialects as LLVM IR text."""

from barrierc.targets.llvmir.writer import translate

__all__ = ["translate"]
