"""States in a lowered module what LLVM's back ends would otherwise get wrong.

That is the triple, data layout, chip and features, which functions are kernels, the alignment of
shared memory, and the address space of the stack:

%p = llvm.alloca ... -> !llvm.ptr    =>    %0 = llvm.alloca ... -> !llvm.ptr<5>
                                           %p = llvm.addrspacecast %0 : !llvm.ptr<5> to !llvm.ptr
"""

from __future__ import annotations

from barrierc.analysis.kernels import is_marked_kernel
from barrierc.analysis.target import resolve_chip
from barrierc.dialects.common.availability import ChipTarget, targets_of
from barrierc.dialects.gpu.functions import is_kernel
from barrierc.dialects.llvm.metadata import TargetFeaturesAttr
from barrierc.dialects.llvm.types import VOID, ArrayType, TargetExtensionType, pointer
from barrierc.dialects.nvvm.availability import ptx_version
from barrierc.hardware.address_spaces import SHARED
from barrierc.hardware.chip import Chip
from barrierc.hardware.vendors import AMD, NVIDIA, SHORT_POINTER_LAYOUT
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.attributes import UNIT, string_attr
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.queries import ops_named
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation
from barrierc.passes.gpu.codegen import features, limits, llvm22
from barrierc.passes.gpu.codegen.launch_bounds import DYNAMIC_SHARED_BYTES
from barrierc.passes.options import Option, Options

OPTIONS = (
    Option("triple", "", "The triple of the host code."),
    Option("llvm22", False, "Do without what AMD's back end learnt after LLVM 22."),
)

WIDEST_ACCESS = 16  # bytes; LLVM assumes this alignment of a large global that states none


def run(root: Operation, options: Options) -> None:
    if options["triple"] and root.attribute("llvm.target_triple") is None:
        _describe_host(root, Chip(triple=options["triple"]))
    for module in root.regions[0].ops():
        if module.name == "gpu.module" and targets_of(module):
            prepare_module(module, options["llvm22"])


def prepare_module(module: Operation, for_llvm22: bool) -> None:
    chip = _describe_device(module, targets_of(module)[0])
    _prepare_device_code(module, chip)
    limits.check_module(module, chip)
    for op in module.regions[0].ops():
        op.set_attribute(DYNAMIC_SHARED_BYTES, None)
    if for_llvm22 and chip.vendor is AMD:
        llvm22.adapt(module, chip)


def _describe_host(module: Operation, host: Chip) -> None:
    module.set_attribute("llvm.target_triple", string_attr(host.triple))
    if host.data_layout and module.attribute("llvm.data_layout") is None:
        module.set_attribute("llvm.data_layout", string_attr(host.data_layout))


def _describe_device(module: Operation, target: ChipTarget) -> Chip:
    listed, layout = features.split(target.features), ""
    try:
        TargetFeaturesAttr.of(listed)
    except Invalid as fault:
        raise module.locate(fault) from None
    if Chip(target.chip).vendor is NVIDIA:
        version = max(features.stated_ptx(listed), ptx_version(module, target.chip))
        listed = features.with_ptx(listed, version)
        module.set_attribute("targets", [target.with_features(listed)])
        layout = SHORT_POINTER_LAYOUT if _has_short_pointers(module) else ""
    chip = Chip(target.chip, listed, triple=target.triple, data_layout=layout)
    module.set_attribute("llvm.target_triple", string_attr(chip.triple))
    if chip.data_layout:
        module.set_attribute("llvm.data_layout", string_attr(chip.data_layout))
    return chip


def _has_short_pointers(module: Operation) -> bool:
    """Triton holds shared addresses in 32 bits, though its MLIR states no layout."""
    is_short = resolve_chip(module).layout.of_pointer(SHARED).bits == 32
    return is_short or module.attribute("ttg.target") is not None


def _prepare_device_code(module: Operation, chip: Chip) -> None:
    for op in module.regions[0].ops():
        if op.name == "llvm.mlir.global" and op.get("addr_space") == SHARED:
            _place_shared(op)
        elif op.name == "llvm.func":
            _prepare_function(op, chip)
    for op in ops_named(module, "llvm.alloca"):
        _place_on_stack(op, pointer(chip.vendor.stack_space))


def _prepare_function(op: Operation, chip: Chip) -> None:
    if is_marked_kernel(op) and op.get("function_type").result is not VOID:
        raise op.error("expected void return type for kernel function")
    if is_kernel(op):
        op.set_attribute(chip.vendor.kernel_attribute, UNIT)
    if op.regions[0].blocks:
        if not is_marked_kernel(op):  # it may hold a barrier, so its calls must not be duplicated
            op.set_attribute("convergent", True)
        op.set_attribute("target_cpu", chip.name)
        stated = TargetFeaturesAttr.of(chip.features) if chip.features else None
        op.set_attribute("target_features", stated)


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
