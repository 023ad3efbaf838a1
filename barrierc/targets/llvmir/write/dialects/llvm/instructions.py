"""Constants, and the ops that are one LLVM instruction other than a call."""

from __future__ import annotations

from barrierc.dialects.llvm import prefixed
from barrierc.dialects.llvm.memory import DYNAMIC_INDEX
from barrierc.dialects.llvm.types import (
    PointerType,
    StructType,
    TargetExtensionType,
    TileType,
    is_scalable,
    scalar_of,
)
from barrierc.ir.builtin.shaped import VectorType, shaped_like
from barrierc.ir.builtin.spelling import quote
from barrierc.ir.builtin.types import I32, TOKEN
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation
from barrierc.targets.llvmir.spelling import type_text
from barrierc.targets.llvmir.write import values
from barrierc.targets.llvmir.write.builder import Builder, Result
from barrierc.targets.llvmir.write.constants.literals import from_attribute
from barrierc.targets.llvmir.write.dialects.llvm import TRANSLATION
from barrierc.targets.llvmir.write.intrinsics.calls import annotate, fastmath
from barrierc.targets.llvmir.write.symbols import address_of, stated_alignment
from barrierc.targets.llvmir.write.values import Constant, Number, Operand, integer

_UNIT_FLAGS = {"isExact": " exact", "isDisjoint": " disjoint", "nonNeg": " nneg"}


def _opcode(op: Operation) -> str:
    return op.name.rpartition(".")[2]


def _flags(op: Operation) -> str:
    properties = op.signature.properties
    if "overflowFlags" in properties:
        stated = op.get("overflowFlags")
        return (" nuw" if "nuw" in stated else "") + (" nsw" if "nsw" in stated else "")
    return fastmath(op) or "".join([_UNIT_FLAGS.get(name, "") for name in properties])


def _attach_dereferenceable(b: Builder) -> None:
    if "dereferenceable" in b.op.signature.properties:
        from barrierc.targets.llvmir.write.metadata.accesses import attach_dereferenceable

        attach_dereferenceable(b)


# Constants


@TRANSLATION.op("llvm.mlir.constant")
def constant(op: Operation, b: Builder) -> Result:
    return from_attribute(op.signature.properties["value"], b.result_type, b.module)


@TRANSLATION.op(*prefixed("mlir.undef mlir.poison"))
def undefined(op: Operation, b: Builder) -> Result:
    return values.Undefined(b.result_type, _opcode(op))


@TRANSLATION.op(*prefixed("mlir.zero mlir.none"))
def zero(op: Operation, b: Builder) -> Result:
    return Constant(TOKEN, "none") if b.result_type is TOKEN else values.zero(b.result_type)


@TRANSLATION.op("llvm.mlir.addressof")
def address(op: Operation, b: Builder) -> Result:
    return address_of(b.module, op.get("global_name"))


# Arithmetic


@TRANSLATION.op(
    *prefixed("add sub mul udiv sdiv urem srem and or xor shl lshr ashr fadd fsub fmul fdiv frem")
)
def binary(op: Operation, b: Builder) -> Result:
    return b.binary(_opcode(op), b.operands[0], b.operands[1], _flags(op))


@TRANSLATION.op("llvm.fneg")
def negate(op: Operation, b: Builder) -> Result:
    return b.negate(b.operands[0], fastmath(op))


@TRANSLATION.op(*prefixed("icmp fcmp"))
def compare(op: Operation, b: Builder) -> Result:
    predicate = op.get("predicate").lstrip("_")
    return b.compare(_opcode(op), predicate, b.operands[0], b.operands[1], fastmath(op))


@TRANSLATION.op("llvm.select")
def select(op: Operation, b: Builder) -> Result:
    condition, yes, no = b.operands
    if isinstance(condition.type, VectorType) and _lanes(condition.type) != _lanes(yes.type):
        raise Invalid("needs as many conditions as its values have lanes")
    if yes.type is TOKEN:
        raise Invalid("cannot choose between tokens")
    return b.select(condition, yes, no, fastmath(op) if values.is_floating_point(yes.type) else "")


@TRANSLATION.op("llvm.freeze")
def freeze(op: Operation, b: Builder) -> Result:
    return b.emit(f"freeze {b.operands[0].typed}", b.result_type)


def _lanes(type: Type) -> object:
    return (type.shape, type.scalable) if isinstance(type, VectorType) else None


@TRANSLATION.op(
    *prefixed("trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp"),
    *prefixed("ptrtoint ptrtoaddr inttoptr bitcast addrspacecast"),
)
def cast(op: Operation, b: Builder) -> Result:
    value, type, opcode = b.operands[0], b.result_type, _opcode(op)
    if opcode == "ptrtoaddr":
        type = shaped_like(value.type, b.module.layout.index_type(value.type))
    elif value.type is not type:
        _check_cast(b, opcode, value.type, type)
    result = b.cast(opcode, value, type, _flags(op))
    _attach_dereferenceable(b)
    return result


def _check_cast(b: Builder, opcode: str, source: Type, target: Type) -> None:
    """What LLVM demands, and the op's verifier does not."""
    bits = b.module.layout.bits
    if opcode == "bitcast":
        opaque = any(isinstance(each, TargetExtensionType) for each in (source, target))
        fits = (
            not opaque
            and bits(source) == bits(target)
            and is_scalable(source) == is_scalable(target)
        )
    elif _lanes(source) != _lanes(target):
        fits = False
    elif opcode.endswith(("trunc", "ext")):
        fits = bits(source) > bits(target) if "trunc" in opcode else bits(source) < bits(target)
    else:
        return
    if not fits:
        raise Invalid(f"cannot turn '{source}' into '{target}' in LLVM IR")


# Aggregates and vectors


@TRANSLATION.op("llvm.extractvalue")
def extract_value(op: Operation, b: Builder) -> Result:
    path = op.get("position")
    return b.extract_value(b.operands[0], *path) if path else b.operands[0]


@TRANSLATION.op("llvm.insertvalue")
def insert_value(op: Operation, b: Builder) -> Result:
    path, value = op.get("position"), b.operand("value")
    return b.insert_value(b.operand("container"), value, *path) if path else value


@TRANSLATION.op("llvm.extractelement")
def extract_element(op: Operation, b: Builder) -> Result:
    return b.extract_element(*b.operands)


@TRANSLATION.op("llvm.insertelement")
def insert_element(op: Operation, b: Builder) -> Result:
    return b.insert_element(*b.operands)


@TRANSLATION.op("llvm.shufflevector")
def shuffle(op: Operation, b: Builder) -> Result:
    first, second = b.operands
    mask, count = op.get("mask"), 2 * values.member_count(first.type)
    if not mask or max(mask) >= count or values.member_count(b.result_type) != len(mask):
        raise Invalid("has a mask that does not suit its operands and result")
    return b.shuffle(first, second, mask)


# Memory


@TRANSLATION.op("llvm.alloca")
def allocate(op: Operation, b: Builder) -> Result:
    type, count, result = op.get("elem_type"), b.operands[0], b.result_type
    assert isinstance(result, PointerType)
    if isinstance(type, TileType):
        raise Invalid(f"cannot allocate '{type}'")
    text = f"alloca{' inalloca' if op.get('inalloca') else ''} {type_text(type)}"
    known = b.constant(count) if count.type is I32 else None
    if not (isinstance(known, Number) and known.bits == 1):
        text += f", {count.typed}"
    preferred = b.module.layout.alignment(type, preferred=True)
    text += f", align {stated_alignment(op) or preferred}"
    space = result.address_space
    return b.emit(f"{text}, addrspace({space})" if space else text, result)


@TRANSLATION.op("llvm.getelementptr")
def element_address(op: Operation, b: Builder) -> Result:
    base, source = b.operands[0], op.get("elem_type")
    dynamic = b.operands[:0:-1]
    indices: list[Operand] = [
        dynamic.pop() if index == DYNAMIC_INDEX else integer(index)
        for index in op.get("rawConstantIndices")
    ]
    b.module.layout.alignment(source)  # refuses a type that has no size
    if isinstance(source, StructType) and is_scalable(source):
        raise Invalid("cannot step over a struct of scalable vectors")
    return b.address(source, base, indices, _address_type(b.operands), _no_wrap_flags(op))


def _no_wrap_flags(op: Operation) -> str:
    stated = op.get("noWrapFlags")
    signed = " inbounds" if "inbounds_flag" in stated else " nusw" if "nusw" in stated else ""
    return signed + (" nuw" if "nuw" in stated else "")


def _address_type(operands: list[Operand]) -> Type:
    """That of the base, in as many lanes as any operand has."""
    pointer = scalar_of(operands[0].type)
    vectors = [each.type for each in operands if isinstance(each.type, VectorType)]
    if len({_lanes(each) for each in vectors}) > 1:
        raise Invalid("has vector operands with different numbers of lanes")
    return shaped_like(vectors[0], pointer) if vectors else pointer


def _keywords(op: Operation, *names: str) -> str:
    return "".join([f" {name.rstrip('_')}" for name in names if name in op.signature.properties])


def _ordering(op: Operation, *names: str) -> str:
    scope = op.get("syncscope")
    orderings = "".join([f" {op.get(name)}" for name in names])
    return f" syncscope({quote(scope)}){orderings}" if scope else orderings


def _access(b: Builder, opcode: str, operands: str, type: Type) -> Operand:
    op = b.op
    properties = op.signature.properties
    text = f"{_keywords(op, 'volatile_')} {operands}"
    if op.get("ordering") != "not_atomic":
        text = f" atomic{text}{_ordering(op, 'ordering')}"
    alignment = stated_alignment(op) or b.module.layout.alignment(type)
    result = b.emit(f"{opcode}{text}, align {alignment}", b.result_type)
    if "nontemporal" in properties:
        b.attach("nontemporal", b.module.node(integer(1)))
    if "invariant" in properties:
        b.attach("invariant.load", b.module.node())
    if "invariantGroup" in properties:
        b.attach("invariant.group", b.module.node())
    annotate(b)
    return result


@TRANSLATION.op("llvm.load")
def load(op: Operation, b: Builder) -> Result:
    type = b.result_type
    result = _access(b, "load", f"{type_text(type)}, {b.operands[0].typed}", type)
    _attach_dereferenceable(b)
    return result


@TRANSLATION.op("llvm.store")
def store(op: Operation, b: Builder) -> Result:
    value, address = b.operands
    return _access(b, "store", f"{value.typed}, {address.typed}", value.type)


def _atomic(b: Builder, head: str, *orderings: str) -> Result:
    operands = ", ".join([each.typed for each in b.operands])
    size = b.module.layout.store_size(b.operands[-1].type)
    if size.bit_count() != 1:
        raise Invalid(f"accesses {size} bytes", "an atomic access covers a power of 2")
    alignment = stated_alignment(b.op) or size
    result = b.emit(
        f"{head} {operands}{_ordering(b.op, *orderings)}, align {alignment}", b.result_type
    )
    annotate(b)
    return result


@TRANSLATION.op("llvm.atomicrmw")
def update(op: Operation, b: Builder) -> Result:
    return _atomic(
        b, f"atomicrmw{_keywords(op, 'volatile_')} {op.get('bin_op').lstrip('_')}", "ordering"
    )


@TRANSLATION.op("llvm.cmpxchg")
def exchange(op: Operation, b: Builder) -> Result:
    head = f"cmpxchg{_keywords(op, 'weak', 'volatile_')}"
    return _atomic(b, head, "success_ordering", "failure_ordering")


@TRANSLATION.op("llvm.fence")
def fence(op: Operation, b: Builder) -> Result:
    return b.emit(f"fence{_ordering(op, 'ordering')}")


@TRANSLATION.op("llvm.va_arg")
def next_argument(op: Operation, b: Builder) -> Result:
    return b.emit(f"va_arg {b.operands[0].typed}, {type_text(b.result_type)}", b.result_type)


# Terminators


@TRANSLATION.op("llvm.return")
def return_(op: Operation, b: Builder) -> Result:
    return b.emit(f"ret {b.operands[0].typed}" if b.operands else "ret void")


@TRANSLATION.op("llvm.unreachable")
def unreachable(op: Operation, b: Builder) -> Result:
    return b.emit("unreachable")


def _branch(b: Builder, text: str) -> Result:
    b.emit(text)
    properties = b.op.signature.properties
    if "branch_weights" in properties and (weights := b.op.get("branch_weights")):
        b.attach("prof", b.module.node("branch_weights", *map(integer, weights)))
    if "loop_annotation" in properties:
        from barrierc.targets.llvmir.write.metadata.loops import loop_node

        b.attach("llvm.loop", loop_node(b.module, properties["loop_annotation"]))
    return None


@TRANSLATION.op("llvm.br")
def jump(op: Operation, b: Builder) -> Result:
    return _branch(b, f"br {b.label(0)}")


@TRANSLATION.op("llvm.cond_br")
def branch(op: Operation, b: Builder) -> Result:
    return _branch(b, f"br {b.operands[0].typed}, {b.label(0)}, {b.label(1)}")


@TRANSLATION.op("llvm.switch")
def switch(op: Operation, b: Builder) -> Result:
    value, stated = b.operands[0], op.get("case_values")
    cases = [integer(each, value.type).typed for each in stated.expanded()] if stated else []
    if len(set(cases)) < len(cases):
        raise Invalid("has two cases with one value")
    lines = "".join([f"    {case}, {b.label(at)}\n" for at, case in enumerate(cases, 1)])
    return _branch(b, f"switch {value.typed}, {b.label(0)} [\n{lines}  ]")


@TRANSLATION.op("llvm.indirectbr")
def indirect_branch(op: Operation, b: Builder) -> Result:
    b.uncached()
    labels = ", ".join([b.label(at) for at in range(len(op.successors))])
    return b.emit(f"indirectbr {b.operands[0].typed}, [{labels}]")
