"""The ops that need more than a form's call: a check, a choice, or instructions around it."""

from barrierc.dialects.common.availability import chip_of
from barrierc.dialects.llvm.types import pointer, struct
from barrierc.dialects.nvvm import TENSOR_MAP_BYTES
from barrierc.dialects.nvvm.attributes import case_number, space_of
from barrierc.dialects.nvvm.intrinsics import forms_of
from barrierc.dialects.nvvm.mbarrier import is_plain
from barrierc.hardware.address_spaces import GENERIC, PARAMETER
from barrierc.hardware.chip import Chip
from barrierc.ir.builtin.shaped import element_of
from barrierc.ir.builtin.types import F32, F64, I1, I16, I32
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.tree import Operation
from barrierc.targets.llvmir.write.builder import Builder, Call, Result
from barrierc.targets.llvmir.write.dialects.nvvm import TRANSLATION
from barrierc.targets.llvmir.write.dialects.nvvm.forms import call_form
from barrierc.targets.llvmir.write.intrinsics.calls import immediate_operand
from barrierc.targets.llvmir.write.values import integer

# What LLVM's printer says of each case of a tensor map's field; by default, the keyword.
_CASE_COMMENTS = {
    "interleave_layout": ("No interleave", "16B interleave", "32B interleave"),
    "swizzle_mode": tuple(f"{size} swizzling" for size in ("No", "32B", "64B", "128B", "96B")),
    "swizzle_atomicity": ("16B", "32B", "32B + 8B flip", "64B"),
    "fill_mode": ("Zero fill", "OOB-NaN fill"),
}


@TRANSLATION.op("nvvm.barrier.reduction")
def barrier_reduction(op: Operation, b: Builder) -> Result:
    kind = op.get("reductionOp")
    vote = b.compare("icmp", "ne", b.operand("reductionPredicate"), integer(0))
    name = f"llvm.nvvm.barrier.cta.red.{kind}{'.aligned' * op.get('aligned')}.all"
    arguments = [b.optional("barrierId") or integer(0), vote]
    return b.cast("zext", b.intrinsic(name, arguments, I32 if kind == "popc" else I1), I32)


@TRANSLATION.op("nvvm.elect.sync")
def elect(op: Operation, b: Builder) -> Result:
    lanes = b.optional("membermask") or integer(-1)
    return b.extract_value(b.intrinsic("llvm.nvvm.elect.sync", [lanes], struct([I32, I1])), 1)


@TRANSLATION.op("nvvm.fence.proxy.acquire")
def acquire_tensor_map(op: Operation, b: Builder) -> Result:
    size = immediate_operand(b, b.operand("size"), "size")
    if size.text != str(TENSOR_MAP_BYTES):
        raise Invalid(f"needs a 'size' of {TENSOR_MAP_BYTES}, that of a tensor map")
    return call_form(b)


@TRANSLATION.op("nvvm.pmevent")
def event(op: Operation, b: Builder) -> Result:
    if op.get("eventId") is None:
        return call_form(b)
    return b.intrinsic(forms_of(op.name)[0].name, [integer(1 << op.get("eventId"), I16)])


@TRANSLATION.op("nvvm.prefetch")
def prefetch(op: Operation, b: Builder) -> Result:
    if op.get("in_param_space"):
        b.operands = [b.cast("addrspacecast", b.operands[0], pointer(PARAMETER)), *b.operands[1:]]
    return call_form(b)


@TRANSLATION.op("nvvm.mbarrier.arrive", "nvvm.mbarrier.arrive_drop")
def arrive(op: Operation, b: Builder) -> Result:
    """The scoped intrinsics need sm_90. Where the chip is not known, a drop still uses them."""
    unscoped, *scoped = forms_of(op.name)
    is_old_chip = Chip(chip_of(b.module.op)).is_before("sm_90")
    is_unscoped = is_plain(op.signature) and (is_old_chip or not op.name.endswith("drop"))
    return call_form(b, [unscoped] if is_unscoped else scoped)


@TRANSLATION.op("nvvm.cp.async.bulk.tensor.reduce")
def tensor_reduce(op: Operation, b: Builder) -> Result:
    if space_of(op.signature, "tmaDescriptor") != GENERIC:
        raise Invalid("needs a generic pointer to the tensor map")
    parts = Call()
    parts.comments[3 + len(b.group("coordinates"))] = f"red_op={op.get('redKind')}"
    return call_form(b, parts=parts)


@TRANSLATION.op("nvvm.tensormap.replace")
def replace_field(op: Operation, b: Builder) -> Result:
    field, choice, parts = op.get("field"), op.get("new_value_attr"), Call()
    if choice is not None:
        number = case_number(op.signature, "new_value_attr")
        comment = _CASE_COMMENTS[field][number] if field in _CASE_COMMENTS else choice.value
        parts.comments[1] = f"{field}={comment}"
    return call_form(b, parts=parts)


@TRANSLATION.op("nvvm.addf", "nvvm.subf")
def add(op: Operation, b: Builder) -> Result:
    if op.name == "nvvm.subf":
        b.operands = [b.operands[0], b.negate(b.operands[1])]
    if element_of(b.result_type) not in (F32, F64) and op.get("sat") == "none":
        return b.binary("fadd", b.operands[0], b.operands[1])
    return call_form(b, forms_of("nvvm.addf"))
