"""The one reading of a kernel's file, whichever compiler wrote it: MLIR, LLVM IR or SPIR-V.

The content decides, so that standard input and files of any name work alike.
"""

from __future__ import annotations

from barrierc.driver.encoding import LLVM_IR, SPIRV_BINARY, decode, format_of, require_mlir
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.locations import Source
from barrierc.ir.tree import Block, Operation
from barrierc.ir.verifier import verify
from barrierc.syntax.parser import parse


def read_input(data: bytes, name: str) -> Operation:
    """The verified `builtin.module` of a file."""
    if format_of(data) is not SPIRV_BINARY:
        return read_text(Source(decode(data), name))
    from barrierc.targets.spirv import deserialize

    module = deserialize(data, name)
    root = Builder(module.location).create("builtin.module")
    root.regions[0].add(Block()).append(module)
    return root


def read_text(
    source: Source,
    implicit_module: bool = True,
    keeps_positions: bool = False,
    keeps_names: bool = False,
) -> Operation:
    """The verified module of MLIR or LLVM IR.

    Types, attributes and ops of other dialects are kept as opaque, and so is host code in such a
    dialect's own syntax.
    """
    if format_of(source.text) is LLVM_IR:
        from barrierc.targets.llvmir.read import read_source
        from barrierc.targets.llvmir.read.importer import ImportOptions

        options = ImportOptions()
        options.keeps_names = keeps_names
        return read_source(source, options)
    require_mlir(source.text, source.name)
    root = parse(
        source,
        allow_unregistered=True,
        foreign_host_code=True,
        implicit_module=implicit_module,
        keeps_positions=keeps_positions,
        keeps_names=keeps_names,
    )
    verify(root)
    return root
