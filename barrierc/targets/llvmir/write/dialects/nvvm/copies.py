"""Asynchronous, bulk and tensor copies, and tensor maps."""

from barrierc.dialects.nvvm.attributes import case_number, space_of
from barrierc.hardware.address_spaces import GENERIC, SHARED
from barrierc.ir.builtin.types import I16, I64
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation
from barrierc.targets.llvmir.spelling import is_portable
from barrierc.targets.llvmir.write.builder import Builder, Call, Result
from barrierc.targets.llvmir.write.dialects.nvvm import TRANSLATION, named, refuse_predicate
from barrierc.targets.llvmir.write.values import Operand, boolean, integer

_EXTRAS: dict[str, Type] = {"multicastMask": I16, "l2CacheHint": I64}

# What LLVM's printer says of each case of a tensor map's field; by default, the keyword.
_CASE_COMMENTS = {
    "interleave_layout": ("No interleave", "16B interleave", "32B interleave"),
    "swizzle_mode": tuple(f"{size} swizzling" for size in ("No", "32B", "64B", "128B", "96B")),
    "swizzle_atomicity": ("16B", "32B", "32B + 8B flip", "64B"),
    "fill_mode": ("Zero fill", "OOB-NaN fill"),
}


def _extras(b: Builder, *names: str) -> list[Operand]:
    """Optional operands as the intrinsics take them: each or a zero, then whether each is there."""
    values = [b.optional(name) or integer(0, _EXTRAS[name]) for name in names]
    return values + [boolean(b.group(name)) for name in names]


def _fields(b: Builder, names: str) -> list[Operand]:
    return [operand for name in names.split() for operand in b.group(name)]


def _tensor_name(op: Operation, direction: str) -> str:
    mode = op.get("mode")
    rank = 2 if mode.endswith(("gather4", "scatter4")) else op.signature.count("coordinates")
    return named("cp.async.bulk.tensor", direction, mode.replace("_", "."), f"{rank}d")


@TRANSLATION.op("nvvm.cp.async.shared.global")
def copy(op: Operation, b: Builder) -> Result:
    sized = b.group("cpSize") and "s"
    name = named("cp.async", op.get("modifier"), "shared.global", op.get("size"), sized)
    return b.intrinsic(name, b.operands)


@TRANSLATION.op("nvvm.cp.async.bulk.wait_group")
def wait_for_groups(op: Operation, b: Builder) -> Result:
    name = named("cp.async.bulk.wait.group", op.get("read") and "read")
    return b.intrinsic(name, [integer(op.get("group"))])


@TRANSLATION.op("nvvm.cp.async.bulk.shared.cluster.global")
def bulk_load(op: Operation, b: Builder) -> Result:
    own_block = space_of(op.signature, "dstMem") == SHARED
    extras = _extras(b, "l2CacheHint") if own_block else _extras(b, *_EXTRAS)
    name = named("cp.async.bulk.global.to.shared", "cta" if own_block else "cluster")
    return b.intrinsic(name, _fields(b, "dstMem mbar srcMem size") + extras)


@TRANSLATION.op("nvvm.cp.async.bulk.global.shared.cta")
def bulk_store(op: Operation, b: Builder) -> Result:
    mask = b.group("byteMask")
    name = named("cp.async.bulk.shared.cta.to.global", mask and "bytemask")
    return b.intrinsic(name, _fields(b, "dstMem srcMem size") + _extras(b, "l2CacheHint") + mask)


@TRANSLATION.op("nvvm.cp.async.bulk.prefetch")
def bulk_prefetch(op: Operation, b: Builder) -> Result:
    arguments = _fields(b, "srcMem size") + _extras(b, "l2CacheHint")
    return b.intrinsic(named("cp.async.bulk.prefetch.L2"), arguments)


@TRANSLATION.op("nvvm.st.bulk")
def bulk_fill(op: Operation, b: Builder) -> Result:
    name = named("st.bulk", space_of(op.signature, "addr") == SHARED and "shared.cta")
    return b.intrinsic(name, [*b.operands, integer(op.get("initVal"), I64)])


@TRANSLATION.op("nvvm.cp.async.bulk.tensor.shared.cluster.global")
def tensor_load(op: Operation, b: Builder) -> Result:
    refuse_predicate(b)
    arguments = _fields(b, "dstMem mbar tmaDescriptor coordinates im2colOffsets")
    if op.get("isCTAOnly"):
        return b.intrinsic(_tensor_name(op, "g2s.cta"), arguments + _extras(b, "l2CacheHint"))
    group = integer(case_number(op.signature, "group") if op.get("group") else 0)
    return b.intrinsic(_tensor_name(op, "g2s"), [*arguments, *_extras(b, *_EXTRAS), group])


@TRANSLATION.op("nvvm.cp.async.bulk.tensor.prefetch")
def tensor_prefetch(op: Operation, b: Builder) -> Result:
    arguments = _fields(b, "tmaDescriptor coordinates im2colOffsets") + _extras(b, "l2CacheHint")
    return b.intrinsic(_tensor_name(op, "prefetch"), arguments)


@TRANSLATION.op("nvvm.cp.async.bulk.tensor.global.shared.cta")
def tensor_store(op: Operation, b: Builder) -> Result:
    refuse_predicate(b)
    arguments = _fields(b, "srcMem tmaDescriptor coordinates") + _extras(b, "l2CacheHint")
    return b.intrinsic(_tensor_name(op, "s2g"), arguments)


@TRANSLATION.op("nvvm.cp.async.bulk.tensor.reduce")
def tensor_reduce(op: Operation, b: Builder) -> Result:
    if space_of(op.signature, "tmaDescriptor") != GENERIC:
        raise Invalid("needs a generic pointer to the tensor map")
    hint, has_hint = _extras(b, "l2CacheHint")
    arguments = [*_fields(b, "srcMem tmaDescriptor coordinates"), hint]
    if is_portable():  # the name in LLVM 22
        return b.intrinsic(_tensor_name(op, f"reduce.{op.get('redKind')}"), [*arguments, has_hint])
    parts = Call()
    parts.comments[len(arguments)] = f"red_op={op.get('redKind')}"
    arguments += [integer(case_number(op.signature, "redKind")), has_hint]
    return b.intrinsic(_tensor_name(op, "reduce"), arguments, parts=parts)


@TRANSLATION.op("nvvm.tensormap.replace")
def replace_field(op: Operation, b: Builder) -> Result:
    field, address, choice = op.get("field"), b.operand("addr"), op.get("new_value_attr")
    arguments, parts = [address], Call()
    if op.get("ord") is not None:
        arguments.append(integer(op.get("ord")))
    if choice is None:
        arguments.append(b.operand("new_value"))
    else:
        number = case_number(op.signature, "new_value_attr")
        comment = _CASE_COMMENTS[field][number] if field in _CASE_COMMENTS else choice.value
        parts.comments[1] = f"{field}={comment}"
        arguments.append(integer(number))
    name = named("tensormap.replace", field.replace("_", "."))
    return b.intrinsic(name, arguments, overloads=[address.type], parts=parts)
