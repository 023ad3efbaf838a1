"""States in a lowered module what LLVM's back ends would otherwise get wrong.

That is the triple and data layout, which functions are kernels, the alignment of shared memory,
the wave size, and the address space of the stack:

%p = llvm.alloca ... -> !llvm.ptr    =>    %0 = llvm.alloca ... -> !llvm.ptr<5>
                                           %p = llvm.addrspacecast %0 : !llvm.ptr<5> to !llvm.ptr
"""

from __future__ import annotations

from barrierc.analysis.target import resolve_chip
from barrierc.dialects.gpu.functions import is_kernel
from barrierc.dialects.llvm.metadata import TargetFeaturesAttr
from barrierc.dialects.llvm.types import VOID, ArrayType, TargetExtensionType, pointer
from barrierc.hardware.address_spaces import SHARED
from barrierc.hardware.chip import Chip
from barrierc.hardware.vendors import AMD, Vendor, vendor_of
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.attributes import UNIT, string_attr
from barrierc.ir.queries import ops_named
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation
from barrierc.passes.options import Option, Options

OPTIONS = (Option("triple", "", "The triple of the host code."),)

WIDEST_ACCESS = 16  # bytes; LLVM assumes this alignment of a large global that states none


def run(root: Operation, options: Options) -> None:
    if options["triple"]:
        _describe(root, options["triple"], overriding=False)
    for module in root.regions[0].ops():
        targets = module.get("targets") if module.name == "gpu.module" else None
        if targets and hasattr(targets[0], "triple"):
            _describe(module, targets[0].triple, overriding=True)
            _prepare_device_code(module, vendor_of(targets[0].schema.dialect.name))
            _state_lanes(module)


def _describe(module: Operation, triple: str, overriding: bool) -> None:
    if overriding or module.attribute("llvm.target_triple") is None:
        module.set_attribute("llvm.target_triple", string_attr(triple))
        layout = Chip(triple=triple).data_layout
        if layout and (overriding or module.attribute("llvm.data_layout") is None):
            module.set_attribute("llvm.data_layout", string_attr(layout))


def _prepare_device_code(module: Operation, vendor: Vendor) -> None:
    for op in module.regions[0].ops():
        if op.name == "llvm.mlir.global" and op.get("addr_space") == SHARED:
            _place_shared(op)
        elif op.name == "llvm.func" and is_kernel(op):
            if op.get("function_type").result is not VOID:
                raise op.error("expected void return type for kernel function")
            op.set_attribute(vendor.kernel_attribute, UNIT)
    for op in ops_named(module, "llvm.alloca"):
        _place_on_stack(op, pointer(vendor.stack_space))


def _state_lanes(module: Operation) -> None:
    """Code that is expanded for an unusual wave size is wrong under any other."""
    chip = resolve_chip(module)
    for lanes in {32, 64}.difference(chip.wave_sizes) if chip.vendor is AMD else ():
        if f"+wavefrontsize{lanes}" in module.get("targets")[0].features:  # llc would drop the code
            raise module.error(f"asks for {lanes} lanes, but a wave of {chip} has {chip.lanes}")
    if chip.lanes != chip.wave_sizes[0]:
        feature = f"+wavefrontsize{chip.lanes}"
        for op in ops_named(module, "llvm.func"):
            stated = getattr(op.attribute("target_features"), "features", ())
            if op.regions[0].blocks and feature not in stated:
                op.set_attribute("target_features", TargetFeaturesAttr.of((feature, *stated)))


def _place_on_stack(op: Operation, stack: Type) -> None:
    if op.result.type is stack:
        return
    if op.result.type is not pointer():
        help = "use a workgroup attribution, a memref.global, or private memory"
        raise op.error(f"cannot take a '{op.result.type}' from the stack", help)
    b = Builder(op.location)
    b.place_before(op)
    slot = b.value(op.name, *op.operands, result=stack, extra=op.attributes())
    op.replace_uses([b.value("llvm.addrspacecast", slot, result=pointer())])
    op.erase()


def _place_shared(op: Operation) -> None:
    type = op.get("global_type")
    if op.get("alignment") is None and not isinstance(type, TargetExtensionType):
        op.set_attribute("alignment", WIDEST_ACCESS)
    is_empty = isinstance(type, ArrayType) and type.count == 0
    if is_empty and op.get("value") is None and not op.regions[0].blocks:
        op.set_attribute("linkage", "external")  # which is how LLVM knows dynamic shared memory
