"""Folds and simplifies SPIR-V ops.

    %sum = spirv.IAdd %x, %zero : i32
    %not = spirv.LogicalNot %is_equal : i1

become `%x`, and a `spirv.INotEqual` of what `%is_equal` compares.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from barrierc.dialects.spirv import control, spirv
from barrierc.dialects.spirv.constants import CONSTANT_OP, SPEC_OPERATION, check_constant
from barrierc.dialects.spirv.constraints import ANY
from barrierc.dialects.spirv.types import is_scalar, part_count
from barrierc.dialects.ub import POISON
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.attributes import ArrayAttr, array_attr
from barrierc.ir.builtin.elements import DenseElements
from barrierc.ir.builtin.shaped import VectorType, lane_type, lane_width
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.dialect import op_named
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.traits import constant_of
from barrierc.ir.tree import Block, Operation, Value
from barrierc.rewrite.constants import (
    Constants,
    Folded,
    filled,
    integer_in,
    map_lanes,
    uniform_integer,
)
from barrierc.rewrite.patterns import Patterns, Rewriter
from barrierc.semantics.integers import BINARY, COMPARISONS, EXTENDED, UNARY, Binary, is_undefined
from barrierc.semantics.operations import Computes, operation_of

PATTERNS = Patterns()

Folder = Callable[[Operation, Constants], Folded | Operation]


@spirv.materializer
def materialize(b: Builder, value: Attribute, type: Type) -> Operation | None:
    if value is POISON:
        return b.create("ub.poison", results=[type])
    try:
        check_constant(value, type)
    except Invalid:
        return None
    return b.create(CONSTANT_OP.name, value=value, results=[type]) if ANY.accepts(type) else None


def _is_wrapped(op: Operation) -> bool:
    """A spirv.SpecConstantOperation must keep the one op that it wraps."""
    parent = op.parent()
    return parent is not None and parent.definition is SPEC_OPERATION


def folds(name: str) -> Callable[[Folder], Folder]:
    def register(fold: Folder) -> Folder:
        op_named(f"spirv.{name}").folder(
            lambda op, constants: None if _is_wrapped(op) else fold(op, constants)
        )
        return fold

    return register


# Integers and truth values


FIRST = "the first operand"
ALL_ONES = -1  # which is also `true`

# The result for certain second operands, and the result for equal operands.
_BINARY: dict[str, tuple[dict[int, int | str], int | str | None]] = {
    "IAdd ShiftLeftLogical ShiftRightLogical ShiftRightArithmetic": ({0: FIRST}, None),
    "ISub BitwiseXor LogicalNotEqual": ({0: FIRST}, 0),
    "IMul": ({0: 0, 1: FIRST}, None),
    "SDiv UDiv": ({1: FIRST}, None),
    "SMod SRem UMod": ({1: 0}, None),
    "BitwiseAnd LogicalAnd": ({0: 0, ALL_ONES: FIRST}, FIRST),
    "BitwiseOr LogicalOr": ({0: FIRST, ALL_ONES: ALL_ONES}, FIRST),
    "INotEqual SLessThan SGreaterThan ULessThan UGreaterThan": ({}, 0),
    "IEqual SLessThanEqual SGreaterThanEqual ULessThanEqual UGreaterThanEqual": ({}, 1),
    "LogicalEqual": ({}, 1),
}


def _meaning(op: Operation) -> Binary:
    trait = op.definition.find(Computes)
    assert trait is not None
    if trait.predicate:
        return COMPARISONS[trait.predicate]
    return lambda *given: (
        None if is_undefined(trait.operation, *given) else BINARY[trait.operation](*given)
    )


def _computed(compute: Binary, type: Type, op: Operation, constants: Constants) -> Attribute | None:
    width = lane_width(op.operands[0].type)
    return map_lanes(type, lambda a, b: compute(a, b, width), constants)


def _fold_binary(row: str, op: Operation, constants: Constants) -> Folded:
    by_second, for_equal = _BINARY[row]
    first, second = op.operands
    number = uniform_integer(constants[1])
    known = for_equal if first is second else None
    if number is not None and known is None:
        known = by_second.get(number)
    if known is not None:
        return first if isinstance(known, str) else filled(op.result.type, known)
    if (
        op.name == "spirv.BitwiseAnd"
        and (widened := first.defined_by("spirv.UConvert")) is not None
    ):
        low_bits = (1 << lane_width(widened.operands[0].type)) - 1
        if number is not None and number & low_bits == low_bits:
            return first
    return _computed(_meaning(op), op.result.type, op, constants)


for row in _BINARY:
    for name in row.split():
        folds(name)(partial(_fold_binary, row))


@folds("SNegate")
@folds("Not")
@folds("LogicalNot")
def fold_involution(op: Operation, constants: Constants) -> Folded:
    if (inner := op.operands[0].defined_by(op.name)) is not None:
        return inner.operands[0]
    meaning, type = UNARY[operation_of(op)], op.result.type
    return map_lanes(type, lambda a: meaning(a, lane_width(type)), constants)


@folds("Select")
def fold_select(op: Operation, constants: Constants) -> Folded:
    _, on_true, on_false = op.operands
    condition = uniform_integer(constants[0])
    if on_true is on_false or condition is not None:
        return on_true if condition else on_false
    if not all(isinstance(each, DenseElements) for each in constants):
        return None
    return map_lanes(op.result.type, lambda chosen, a, b: a if chosen else b, constants)


_OPPOSITES = {"spirv.IEqual": "spirv.INotEqual", "spirv.LogicalEqual": "spirv.LogicalNotEqual"}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}


@PATTERNS.on("spirv.LogicalNot")
def invert_comparison(op: Operation, b: Rewriter) -> Value | None:
    comparison = op.operands[0].op
    if comparison is None or comparison.name not in _OPPOSITES or _is_wrapped(op):
        return None
    return b.value(_OPPOSITES[comparison.name], *comparison.operands)


@PATTERNS.on("spirv.UMod")
def skip_coarser_remainder(op: Operation, b: Rewriter) -> Value | None:
    """(x % 32) % 4 is x % 4."""
    inner = op.operands[0].defined_by(op.name)
    if inner is None or _is_wrapped(op):
        return None
    divisors = [constant_of(each.operands[1]) for each in (inner, op)]
    if uniform_integer(_computed(BINARY["urem"], op.result.type, op, divisors)) != 0:
        return None
    return b.value(op.name, inner.operands[0], op.operands[1])


# Ops with two halves: the low half for second operands that give no high half.
_HALVED: dict[str, dict[int, int]] = {
    "spirv.IAddCarry": {0: 0},
    "spirv.ISubBorrow": {0: 0},
    "spirv.SMulExtended": {0: 1},
    "spirv.UMulExtended": {0: 1, 1: 0},
}


@PATTERNS.on(*_HALVED)
def split_halves(op: Operation, b: Rewriter) -> Value | None:
    low_operands = _HALVED[op.name]
    low, high = EXTENDED[operation_of(op)]
    half, number = op.operands[0].type, integer_in(op.operands[1])
    constants = [constant_of(each) for each in op.operands]
    halves = [_computed(each, half, op, constants) for each in (BINARY[low], high)]
    known = [each for each in halves if each is not None and each is not POISON]
    # As in upstream, the rule for 0 goes before folding.
    if known and number != 0 and not op.type_of("result").name:
        return b.value(CONSTANT_OP.name, value=array_attr(known), result=op.result.type)
    if number is None or number not in low_operands:
        return None
    zero = b.value(CONSTANT_OP.name, value=filled(half, 0), result=half)
    parts = [op.operands[low_operands[number]], zero]
    return b.value("spirv.CompositeConstruct", parts, result=op.result.type)


# Composites and pointers


_MOST_INSERTS_SKIPPED = 256  # or many extracts after many inserts would take quadratic time


@folds("CompositeExtract")
def fold_extract(op: Operation, constants: Constants) -> Folded:
    whole = op.operands[0]
    indices: tuple[int, ...] = op.get("indices")
    for _ in range(_MOST_INSERTS_SKIPPED):
        insert = whole.defined_by("spirv.CompositeInsert")
        if insert is None:
            break
        written = insert.get("indices")
        if written == indices:
            return insert.value("object")
        if written[: len(indices)] == indices[: len(written)]:  # one part holds the other
            return None
        whole = insert.value("composite")
    built = whole.defined_by("spirv.CompositeConstruct")
    if built is not None and len(indices) == 1 and len(built.operands) == part_count(whole.type):
        return built.operands[indices[0]]
    part = constant_of(whole)
    for index in indices:
        if isinstance(part, ArrayAttr) and index < len(part.elements):
            part = part.elements[index]
        elif isinstance(part, DenseElements) and isinstance(part.type, VectorType):
            part = part.element(index) if len(part.type.shape) == 1 else None
        else:
            return None
    return part


@folds("Bitcast")
def fold_bitcast(op: Operation, constants: Constants) -> Folded | Operation:
    inner = op.operands[0].defined_by(op.name)
    if inner is None:
        return None
    if inner.operands[0].type is op.result.type:
        return inner.operands[0]
    op.set_operands(inner.operands)
    return op


@PATTERNS.on("spirv.AccessChain")
def join_access_chains(op: Operation, b: Rewriter) -> Value | None:
    inner = op.operands[0].defined_by(op.name)
    if inner is None:
        return None
    indices = inner.group("indices") + op.group("indices")
    extra = op.signature.discardable
    return b.value(op.name, inner.value("base_ptr"), indices, result=op.result.type, extra=extra)


def _lone_store(block: Block, end: Block) -> Operation | None:
    ops = block.ops()
    is_store = [op.name for op in ops] == ["spirv.Store", control.BRANCH.name]
    return ops[0] if is_store and block.successors() == [end] and not block.arguments else None


@PATTERNS.on(control.SELECTION.name)
def select_stored_value(op: Operation, b: Rewriter) -> list[Value] | None:
    """Two arms that only store to one place become a spirv.Select and one store."""
    blocks = op.regions[0].blocks
    if len(blocks) != 4 or op.results or len(blocks[0].ops()) != 1 or blocks[0].arguments:
        return None
    branch = blocks[0].terminator()
    stores = [_lone_store(block, blocks[-1]) for block in branch.successors]
    if branch.definition is not control.CONDITIONAL_BRANCH or not (stores[0] and stores[1]):
        return None
    first, second = stores[0], stores[1]
    pointer, type = first.value("ptr"), first.value("value").type
    if first.signature is not second.signature or second.value("ptr") is not pointer:
        return None
    module = op.ancestor("spirv.module")
    stated = None if module is None else module.get("vce_triple")
    is_old = stated is not None and stated.minor < 4  # one condition cannot choose a whole vector
    if not is_scalar(type if is_old else lane_type(type)):
        return None
    chosen = b.value(
        "spirv.Select", branch.operands[0], first.value("value"), second.value("value")
    )
    b.create(first.name, pointer, chosen, extra=first.attributes())
    return []
