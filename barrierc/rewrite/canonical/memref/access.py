"""Simplifies allocations and accesses, and answers questions about sizes.

%m = memref.alloc(%c4) : memref<?xf32>    =>    %0 = memref.alloc() : memref<4xf32>
                                                %m = memref.cast %0 : ... to memref<?xf32>
"""

from __future__ import annotations

from barrierc.dialects.common.mixed import (
    Mixed,
    dynamic_part,
    merge,
    static_part,
    with_constants,
)
from barrierc.dialects.memref.access import is_stack_scope
from barrierc.dialects.memref.layouts import cast_only_forgets, kept_by_subview, slice_of
from barrierc.ir.builtin.attributes import IntegerAttr, integer_attr
from barrierc.ir.builtin.elements import DenseElements
from barrierc.ir.builtin.shaped import DYNAMIC, MemRefType, memref, shapes_compatible
from barrierc.ir.builtin.types import INDEX
from barrierc.ir.declaration import ANY_EFFECT
from barrierc.ir.dialect import op_named
from barrierc.ir.symbols import lookup_nearest
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Operation, Value
from barrierc.rewrite.bodies import inline_region
from barrierc.rewrite.constants import Constants
from barrierc.rewrite.folding import shallow
from barrierc.rewrite.patterns import Patterns, Rewriter

PATTERNS = Patterns()

SIZED_BY = {"memref.alloc": "dynamicSizes", "memref.alloca": "dynamicSizes", "memref.view": "sizes"}


def memref_type(value: Value) -> MemRefType:
    assert isinstance(value.type, MemRefType)
    return value.type


def cast_to(b: Rewriter, value: Value, type: Type) -> Value:
    return value if value.type is type else b.value("memref.cast", value, result=type)


def before_cast(value: Value) -> Value:
    """The ranked memref that this one is a cast of, or else this one."""
    cast = value.defined_by("memref.cast")
    return cast.operands[0] if cast and memref_type(cast.operands[0]).ranked else value


@shallow("memref.cast")
def fold_casts(op: Operation, constants: Constants) -> Operation | None:
    """Access memory without casting it first. A memref that is being stored keeps its cast."""
    stored = len(op.group("value")) if "value" in op.definition.operands else 0
    return _with_operands(op, [*op.operands[:stored], *map(before_cast, op.operands[stored:])])


def bypass_casts(op: Operation) -> Operation | None:
    """Gives the op, if any of its operands was a cast."""
    return _with_operands(op, [before_cast(operand) for operand in op.operands])


def _with_operands(op: Operation, operands: list[Value]) -> Operation | None:
    if operands == op.operands:
        return None
    op.set_operands(operands)
    return op


for _name in ("store", "dealloc", "prefetch", "atomic_rmw"):
    op_named(f"memref.{_name}").folder(fold_casts)


def before_forgetful_cast(value: Value) -> Value:
    """As `before_cast`, but only if the source's type says at least as much."""
    source = before_cast(value)
    return source if cast_only_forgets(memref_type(source), memref_type(value)) else value


@op_named("memref.copy").folder
def fold_copy(op: Operation, constants: Constants) -> Operation | None:
    """A copy between unequal shapes is undefined if it runs, but it need not run."""
    source, target = map(before_forgetful_cast, op.operands)
    fits = shapes_compatible(source.type, target.type)
    return _with_operands(op, [source, target]) if fits else None


def global_initializer(memory: Value) -> DenseElements | None:
    """The numbers in a memref that is a constant global."""
    getter = memory.defined_by("memref.get_global")
    found = getter and lookup_nearest(getter, getter.get("name"))
    contents = found.attribute("initial_value") if found and found.attribute("constant") else None
    if isinstance(contents, DenseElements) and contents.scalar is contents.type.element:
        return contents
    return None


@op_named("memref.load").folder
@shallow("memref.cast", "memref.get_global")
def fold_load(op: Operation, constants: Constants) -> Operation | Attribute | None:
    contents = global_initializer(op.operands[0])
    return contents.element() if contents and contents.is_splat else fold_casts(op, constants)


@op_named("memref.rank").folder
def fold_rank(op: Operation, constants: Constants) -> Attribute | None:
    type = op.type_of("memref")
    return integer_attr(type.rank, INDEX) if type.ranked else None


def _given_sizes(maker: Operation | None) -> list[Mixed] | None:
    """The sizes of an op's result, if they are among its operands."""
    if maker is not None and maker.name in SIZED_BY:
        return merge(memref_type(maker.result).shape, maker.group(SIZED_BY[maker.name]))
    if maker is not None and maker.name == "memref.subview":
        return [slice_of(maker)[1][at] for at in kept_by_subview(maker)]
    return None


@op_named("memref.dim").folder
def fold_dim(op: Operation, constants: Constants) -> Operation | Attribute | Value | None:
    type, position = op.type_of("source"), constants[1]
    if not isinstance(position, IntegerAttr) or not 0 <= position.value < type.rank:
        return None
    size = type.shape[position.value]
    if size == DYNAMIC:
        sizes = _given_sizes(op.operands[0].op)
        if sizes is None:
            return fold_casts(op, constants)
        size = sizes[position.value]
    return size if isinstance(size, Value) else integer_attr(size, INDEX)


@PATTERNS.on("memref.dim")
def load_size_of_reshape(op: Operation, b: Rewriter) -> Value | None:
    """The shape is read right at the reshape, since it may change afterwards."""
    source, position = op.operands
    reshape = source.defined_by("memref.reshape")
    if reshape is None or not _is_known_at(position, reshape, op):
        return None
    b.place_after(reshape)
    size = b.value("memref.load", reshape.operands[1], [position])
    return size if size.type is INDEX else b.value("arith.index_cast", size, result=INDEX)


def _is_known_at(value: Value, earlier: Operation, user: Operation) -> bool:
    """Whether an operand of `user` is also defined at an op that dominates it."""
    home, block = value.defining_block(), earlier.block
    if home is block:
        return value.op is None or value.op.is_before(earlier)
    region = None if block is None else block.region
    return user.block is block or (region is not None and not region.defines(value))


@PATTERNS.on(*SIZED_BY)
def fold_constant_sizes(op: Operation, b: Rewriter) -> Value | None:
    type, name = memref_type(op.result), SIZED_BY[op.name]
    sizes = with_constants(merge(type.shape, op.group(name)), least=0)
    if static_part(sizes) == type.shape:
        return None
    groups = [
        dynamic_part(sizes) if each == name else op.group(each) for each in op.definition.operands
    ]
    known = memref(static_part(sizes), type.element, type.layout, type.space)
    return cast_to(b, b.value(op.name, *groups, result=known, extra=op.signature.properties), type)


@PATTERNS.on("memref.alloc", "memref.alloca", "memref.realloc")
def drop_unread_buffer(op: Operation, b: Rewriter) -> Operation | None:
    for user in op.result.use_counts():
        is_written = user.name == "memref.store" and user.operands[0] is not op.result
        if not is_written and user.name != "memref.dealloc":
            return None
    for user in op.result.users():
        b.erase(user)
    b.erase(op)
    return op


@PATTERNS.on("memref.copy")
def drop_idle_copy(op: Operation, b: Rewriter) -> list[Value] | None:
    source, target = op.operands
    is_empty = 0 in memref_type(source).shape + memref_type(target).shape
    return [] if source is target or is_empty else None


def _stack_users(scope: Operation) -> list[Operation]:
    """The ops that may allocate on the stack of this scope."""
    found, pending = [], scope.regions[0].ops()[::-1]
    while pending:
        op = pending.pop()
        if op.name == "memref.alloca" or op.definition.effects == ANY_EFFECT:
            found.append(op)
        if not is_stack_scope(op):
            pending.extend([inner for region in op.regions for inner in region.ops()][::-1])
    return found


def _ends_its_region(op: Operation) -> bool:
    block = op.block
    assert block is not None and block.region is not None
    return op.next is block.last and len(block.region.blocks) == 1


@PATTERNS.on("memref.alloca_scope")
def inline_scope(op: Operation, b: Rewriter) -> list[Value] | None:
    parent = op.parent()
    ends_with_parent = parent is not None and is_stack_scope(parent) and _ends_its_region(op)
    return inline_region(b, op, op.regions[0]) if ends_with_parent or not _stack_users(op) else None


@PATTERNS.on("memref.alloca_scope")
def hoist_allocas(op: Operation, b: Rewriter) -> Operation | None:
    """Move allocas up to the enclosing scope, where that ends no later than this one."""
    outermost = op
    while (parent := outermost.parent()) is not None and _ends_its_region(outermost):
        if is_stack_scope(parent):
            break
        outermost = parent
    else:
        return None
    if outermost is op or outermost.block is None:
        return None
    movable = [
        each
        for each in _stack_users(op)
        if each.name == "memref.alloca"
        and not any(region.defines(size) for region in outermost.regions for size in each.operands)
    ]
    for alloca in movable:
        b.move(alloca, outermost.block, outermost)
    return op if movable else None
