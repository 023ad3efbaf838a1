"""The translation of the llvm dialect's ops."""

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
        from barrierc.targets.llvmir.write.metadata.accesses import attach_relaxations

        attach_relaxations(b, attribute)
