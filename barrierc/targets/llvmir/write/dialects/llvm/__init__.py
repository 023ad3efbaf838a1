"""The translation of the llvm dialect's ops."""

from importlib import import_module

from barrierc.ir.terms import Attribute
from barrierc.targets.llvmir.write.builder import Builder
from barrierc.targets.llvmir.write.translation import Translation

TRANSLATION = Translation(
    __name__,
    topics=["instructions", "calls", "intrinsics", "assembly", "module_ops", "debug_records"],
)


@TRANSLATION.on_instruction
def annotate(b: Builder, name: str, attribute: Attribute) -> None:
    if name == "llvm.mmra":
        import_module("barrierc.targets.llvmir.write.metadata.accesses").attach_relaxations(
            b, attribute
        )
