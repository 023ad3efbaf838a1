"""The intrinsics that an `Intrinsic` trait cannot describe."""

from __future__ import annotations

from barrierc.dialects.common.intrinsics import Intrinsic
from barrierc.dialects.llvm.types import METADATA
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.tree import Operation
from barrierc.targets.llvmir.write.attributes.parameters import float_classes
from barrierc.targets.llvmir.write.builder import Builder, Call, Result
from barrierc.targets.llvmir.write.dialects.llvm import TRANSLATION
from barrierc.targets.llvmir.write.intrinsics.calls import call_declared, fastmath
from barrierc.targets.llvmir.write.metadata.accesses import scope_list
from barrierc.targets.llvmir.write.symbols import stated_alignment
from barrierc.targets.llvmir.write.values import Operand, integer, poison


def _llvm_name(op: Operation) -> str:
    return op.name.replace(".intr.", ".")


def _aligned(index: int, alignment: int) -> Call:
    parts = Call()
    parts.parameters[index] = f" align {alignment}" if alignment else ""
    return parts


@TRANSLATION.op("llvm.intr.experimental.noalias.scope.decl")
def declare_scope(op: Operation, b: Builder) -> Result:
    scopes = scope_list(b.module, [op.get("scope")])
    return b.intrinsic(_llvm_name(op), [Operand(METADATA, scopes.text)])


@TRANSLATION.op("llvm.intr.is.fpclass")
def classify(op: Operation, b: Builder) -> Result:
    parts = Call()
    parts.comments[1] = f"({float_classes(op.get('bit'))})"
    return call_declared(b, Intrinsic(_llvm_name(op), "in", "in bit"), parts)


@TRANSLATION.op("llvm.intr.experimental.constrained.fma")
def fuse_constrained(op: Operation, b: Builder) -> Result:
    mode = op.get("roundingmode")
    if mode not in ("tonearest", "dynamic"):
        raise Invalid(
            f"cannot be made to round '{mode}' in LLVM IR",
            "LLVM takes the mode as a promise about the one in force, and does not set it; "
            "set it yourself, and write 'dynamic'",
        )
    notes = (f"round.{mode}", f"fpexcept.{op.get('fpExceptionBehavior')}")
    arguments = [*b.operands, *[Operand(METADATA, f'!"{each}"') for each in notes]]
    parts = Call()
    parts.flags, parts.attributes = fastmath(op), " strictfp"
    return b.intrinsic(_llvm_name(op), arguments, None, [b.result_type], parts)


@TRANSLATION.op("llvm.intr.fake.use")
def keep_alive(op: Operation, b: Builder) -> Result:
    parts = Call()
    parts.variadic_type = "void (...)"
    return b.intrinsic(_llvm_name(op), b.operands, parts=parts)


def _masked(b: Builder, arguments: list[Operand], address: int) -> Result:
    """`address` is the index of the pointer, or of the vector of them."""
    op = b.op
    data = arguments[0].type if address else b.result_type
    parts = _aligned(address, stated_alignment(op))
    result = b.intrinsic(_llvm_name(op), arguments, None, [data, arguments[address].type], parts)
    if "nontemporal" in op.signature.properties:
        b.attach("nontemporal", b.module.node(integer(1)))
    return result


@TRANSLATION.op("llvm.intr.masked.load", "llvm.intr.masked.gather")
def masked_read(op: Operation, b: Builder) -> Result:
    address, mask, *others = b.operands
    if len(others) > 1:
        raise Invalid("has more than one value for the lanes that the mask leaves out")
    return _masked(b, [address, mask, others[0] if others else poison(b.result_type)], 0)


@TRANSLATION.op("llvm.intr.masked.store", "llvm.intr.masked.scatter")
def masked_write(op: Operation, b: Builder) -> Result:
    return _masked(b, b.operands, 1)


@TRANSLATION.op("llvm.intr.matrix.column.major.load", "llvm.intr.matrix.column.major.store")
def access_matrix(op: Operation, b: Builder) -> Result:
    is_store = "matrix" in op.definition.operands
    matrix = "matrix" if is_store else "res"
    parts = _aligned(int(is_store), b.module.layout.alignment(op.type_of(matrix).element))
    arguments = "matrix " * is_store + "data stride isVolatile rows columns"
    return call_declared(b, Intrinsic(_llvm_name(op), f"{matrix} stride", arguments), parts)


@TRANSLATION.op("llvm.call_intrinsic")
def call_by_name(op: Operation, b: Builder) -> Result:
    from barrierc.targets.llvmir.write.intrinsics import overloads

    return overloads.call_by_name(op, b)
