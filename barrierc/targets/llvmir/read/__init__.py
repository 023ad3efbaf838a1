"""Reads LLVM IR text into the llvm dialect: `parse` makes records of it, and the rest ops."""

from __future__ import annotations

from barrierc.ir.builtin.locations import Source
from barrierc.ir.recursion import DeepRecursion
from barrierc.ir.tree import Operation
from barrierc.ir.verifier import verify
from barrierc.targets.llvmir.read.importer import Importer, ImportOptions
from barrierc.targets.llvmir.read.module import convert_module
from barrierc.targets.llvmir.read.parse.module import parse_module


def read_module(text: str, name: str) -> Operation:
    """The verified `builtin.module` of a text. Its ops have `WrittenLocation`s."""
    return read_source(Source(text, name), ImportOptions())


def read_source(source: Source, options: ImportOptions) -> Operation:
    with DeepRecursion():
        reader = parse_module(source, options.literal_structs, options.uses_memo)
        root = convert_module(Importer(reader, options))
        verify(root)
    return root
