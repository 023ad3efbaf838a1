"""Memrefs: `(allocation, offset, sizes, strides, base)`, all but the sizes in bytes.

`base` is the offset of the aligned pointer.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from math import prod
from typing import Final

from barrierc.check import memory
from barrierc.check.allocations import LARGEST_ACCESS, Span, Window
from barrierc.check.arguments import dense_strides, new_memref
from barrierc.check.clocks import FULL
from barrierc.check.code import Code
from barrierc.check.launch import result_name
from barrierc.check.layout import SHARED, is_struct, size_of, space_of
from barrierc.check.models import access, control, harmless, model, not_modelled
from barrierc.check.models.access import write_load, write_store
from barrierc.check.models.control import signed_text
from barrierc.check.models.integers import datum_of
from barrierc.check.threads import Thread
from barrierc.check.values import Datum, Stuck, Unknown, extracted, first_unknown, signed, spread
from barrierc.dialects.common.mixed import Mixed, merge
from barrierc.dialects.memref.layouts import kept_by_subview, slice_of
from barrierc.ir.builtin.shaped import DYNAMIC, MemRefType
from barrierc.ir.builtin.types import bit_width
from barrierc.ir.declaration import UNSPECULATABLE
from barrierc.ir.tree import Operation, Value

INDEX_MASK: Final = (1 << 64) - 1

harmless("memref.dealloc memref.prefetch")
model("memref.alloca_scope")(control.scope)


def _type(value: Value) -> MemRefType:
    assert isinstance(value.type, MemRefType)
    return value.type


def pointer_at(c: Code, memref: Value, indices: Sequence[str]) -> str:
    """The pointer to an element, with each index checked against its size."""
    name = c.of(memref)
    if isinstance(c.constants.get(memref), tuple):
        allocation, offset, sizes, strides, _ = c.constants[memref]
    else:
        allocation, offset = f"{name}[0]", f"{name}[1]"
        shape = enumerate(_type(memref).shape)
        sizes = [f"{name}[2][{at}]" if size == DYNAMIC else size for at, size in shape]
        strides = [f"{name}[3][{at}]" for at in range(len(indices))]
    terms = [f"{index} * {c.text(stride)}" for index, stride in zip(indices, strides)]
    pointer = c.text([allocation, " + ".join([c.text(offset), *terms])])
    if not indices:
        return pointer
    inside = " & ".join(f"({index} < {c.text(size)})" for index, size in zip(indices, sizes))
    return f"({pointer} if ({inside}) is True else {c.invoke(memory.outside, name, list(indices))})"


def element(c: Code, memref: str, indices: str = "indices", checked: bool = True) -> str:
    """The same for two of the op's operands."""
    values = c.op.group(indices)
    if checked:
        return pointer_at(c, c.op.value(memref), [c.of(each) for each in values])
    return c.call(memory.element, c[memref], [signed_text(c, each) for each in values])


@model("memref.load")
def load(c: Code) -> None:
    write_load(c, c.op.value("memref"), element(c, "memref"))


@model("memref.store")
def store(c: Code) -> None:
    write_store(c, c.op.value("memref"), element(c, "memref"), c.op.value("value"))


_ACQUIRE_RELEASE = "all memory, between it and the atomic whose value it reads"


@model("memref.atomic_rmw", orders=_ACQUIRE_RELEASE, atomic=True)
def atomic_update(c: Code) -> None:
    memref, value = c.op.value("memref"), c.op.value("value")
    access.write_combine(c, memref, element(c, "memref"), FULL, c.op.get("kind"), value)


@model("memref.generic_atomic_rmw", orders=_ACQUIRE_RELEASE, atomic=True)
def generic_update(c: Code) -> None:
    memref, result, body = c.op.value("memref"), c.op.result, c.op.regions[0]
    new = c.text(c.unknown())
    if not any(op.regions or op.definition.effects & ~UNSPECULATABLE for op in body.ops()):
        update = c.temporary()
        with c.under(f"def {update}({c.variable(body.entry.arguments[0])})"):
            c.line(f"return {c.body(body)[0]}")
        new = f"{update}(old)"
    old = access.write_update(c, memref, element(c, "memref"), FULL, result.type, new)
    access.define_from_bits(c, result, old)


def rows_of(memref: Datum, rank: int, element_size: int) -> list[Span]:
    """A pointer and a size for each contiguous run of a memref."""
    sizes, strides = list(spread(memref[2], rank)), list(spread(memref[3], rank))
    unknown = first_unknown(*sizes, *strides)
    if unknown is not None:
        return [((memref[0], unknown), 1)]
    if prod(sizes) > LARGEST_ACCESS:
        raise Stuck(None, f"an access of {prod(sizes)} elements is too large to follow")
    run = element_size
    while sizes and (strides[-1] == run or sizes[-1] == 1):
        run *= sizes.pop()
        strides.pop()
    starts = product(*map(range, sizes)) if run else ()
    return [(memory.element(memref, indices), run) for indices in starts]


def rows(c: Code, memref: Value) -> str:
    return c.call(rows_of, memref, _type(memref).rank, size_of(_type(memref).element))


def _copy(t: Thread, op: Operation, source: list[Span], target: list[Span]) -> None:
    t.machine.budget.spend(op, len(source) + len(target))
    if len(source) == len(target) and source and source[0][1] == target[0][1]:
        for (origin, size), (pointer, _) in zip(source, target):
            memory.copy(t, op, pointer, origin, size)
        return
    for pointer, size in source:
        memory.read(t, op, pointer, size)
    for pointer, size in target:
        memory.write(t, op, pointer, size)


@model("memref.copy")
def copy(c: Code) -> None:
    if not all(_type(each).ranked for each in c.op.operands):
        not_modelled(c, "a copy of an unranked memref")
        return
    c.run(_copy, *[rows(c, each) for each in c.op.operands])


def _sizes(type: MemRefType, dynamic: Sequence[Value]) -> list[Mixed]:
    return merge(type.shape, dynamic)


@model("memref.alloc memref.alloca")
def allocate(c: Code) -> None:
    """One in shared memory is the workgroup's, as it is once it has become a global."""
    op, type = c.op, _type(c.op.result)
    name = result_name(op, "buffer")
    if space_of(type) != SHARED:
        sizes = _sizes(type, op.group("dynamicSizes"))
        made = c.call(new_memref, c.quoted(name), type, sizes, False)
        c.assign(op.results, [c.invoke(access.private, made)])
    elif type.is_static():
        c.bind(op.result, new_memref(name, type, type.shape, True))
        c.program.buffer(op, c.constants[op.result][0])
    else:
        not_modelled(c, "a buffer of dynamic size")


@model("memref.get_global")
def get_global(c: Code) -> None:
    type, name = _type(c.op.result), c.op.get("name")
    definition = c.launch.symbols.lookup(c.op, name)
    assert definition is not None
    allocation, *rest = new_memref(f"@{name}", type, type.shape, space_of(type) == SHARED)
    if allocation.shared and not allocation.size:
        allocation = c.program.dynamic_shared()
    elif definition.get("constant"):
        contents = datum_of(definition.attribute("initial_value"), type.element)
        access.initialize(allocation, contents, size_of(type.element))
    c.bind(c.op.result, (c.program.buffer(definition, allocation), *rest))


@model("memref.cast memref.memory_space_cast memref.assume_alignment memref.distinct_objects")
def same(c: Code) -> None:
    for operand, result in zip(c.op.operands, c.op.results):
        c.alias(operand, result)


def _slice(c: Code) -> list[list[object]]:
    return [[signed_text(c, each) for each in part] for part in slice_of(c.op)]


@model("memref.subview")
def subview(c: Code) -> None:
    (offsets, sizes, steps), source, kept = _slice(c), c["source"], kept_by_subview(c.op)
    start = f"{c.call(memory.element, source, offsets)}[1]"
    strides = [f"{source}[3][{at}] * {steps[at]}" for at in kept]
    c.let([f"{source}[0]", start, [sizes[at] for at in kept], strides, f"{source}[4]"])


@model("memref.reinterpret_cast")
def reinterpret(c: Code) -> None:
    """Its offset counts from the aligned pointer, which only a `memref.view` moves."""
    ((offset,), sizes, strides), source = _slice(c), c["source"]
    size = size_of(_type(c.op.result).element)
    start = f"{source}[4] + {offset} * {size}"
    c.let(
        [f"{source}[0]", start, sizes, [f"{stride} * {size}" for stride in strides], f"{source}[4]"]
    )


@model("memref.view")
def view(c: Code) -> None:
    type, source = _type(c.op.result), c["source"]
    sizes = _sizes(type, c.op.group("sizes"))
    start = f"{source}[1] + {c['byte_shift']}"
    c.let(
        [f"{source}[0]", start, sizes, c.call(dense_strides, sizes, size_of(type.element)), start]
    )
    if c.op.result in c.constants and type.is_static():
        allocation, offset, *_ = c.constants[c.op.result]
        if isinstance(offset, int):
            named = new_memref(result_name(c.op, "view"), type, type.shape, allocation.shared)
            allocation.views.append((offset, named[0]))


@model("memref.extract_strided_metadata")
def metadata(c: Code) -> None:
    source, type = c["source"], _type(c.op.value("source"))
    size, base = size_of(type.element), f"{source}[4]"
    parts = [
        c.text([f"{source}[0]", base, [], [], base]),
        f"({source}[1] - {base}) // {size} & {INDEX_MASK}",
        *[f"{source}[2][{at}]" for at in range(type.rank)],
        *[f"{source}[3][{at}] // {size} & {INDEX_MASK}" for at in range(type.rank)],
    ]
    for part, result in zip(parts, c.op.results):
        c.let(part, result)


@model("memref.extract_aligned_pointer_as_index")
def aligned_pointer(c: Code) -> None:
    pointer = [f"{c['source']}[0]", f"{c['source']}[4]"]
    c.assign(c.op.results, [c.call(c.program.addresses.address_of, pointer)])


@model("memref.dim")
def dim(c: Code) -> None:
    c.let(c.call(extracted, f"{c['source']}[2]", c["index"]))


def reshaped(c: Code, source: str, sizes: object, strides: object) -> None:
    c.let([f"{source}[0]", f"{source}[1]", sizes, strides, f"{source}[4]"])


@model("memref.expand_shape")
def expand(c: Code) -> None:
    source = c["src"]
    sizes = merge(c.op.get("static_output_shape"), c.op.group("output_shape"))
    strides = [
        " * ".join([f"{source}[3][{old}]", *[c.text(sizes[each]) for each in group[at + 1 :]]])
        for old, group in enumerate(c.op.get("reassociation"))
        for at in range(len(group))
    ]
    reshaped(c, source, sizes, strides or [0] * len(sizes))


@model("memref.collapse_shape")
def collapse(c: Code) -> None:
    source, groups, shape = c["src"], c.op.get("reassociation"), _type(c.op.value("src")).shape
    sizes = [" * ".join(f"{source}[2][{at}]" for at in group) for group in groups]
    innermost = [max(group, key=lambda at: (shape[at] != 1, at)) for group in groups]
    reshaped(c, source, sizes, [f"{source}[3][{at}]" for at in innermost])


@model("memref.transpose")
def transpose(c: Code) -> None:
    source, order = c["in"], c.op.get("permutation").positions()
    reshaped(c, source, *[[f"{source}[{part}][{at}]" for at in order] for part in (2, 3)])


@model("memref.reshape")
def reshape(c: Code) -> None:
    type = _type(c.op.result)
    if not type.is_static():
        c.give_unknown()
        return
    reshaped(c, c["source"], type.shape, dense_strides(type.shape, size_of(type.element)))


def _from_descriptor(descriptor: Datum, rank: int, size: int) -> Datum:
    allocation, base = descriptor[1][0], descriptor[1][1]
    sizes, strides = (
        (spread(descriptor[3], rank), spread(descriptor[4], rank)) if rank else ((), ())
    )
    in_bytes = tuple([signed(stride) * size for stride in strides])
    return allocation, base + signed(descriptor[2]) * size, sizes, in_bytes, base


def _to_descriptor(memref: Datum, rank: int, size: int) -> Datum:
    pointer = memref[0], memref[4]
    strides = tuple([stride // size & INDEX_MASK for stride in spread(memref[3], rank)])
    return pointer, pointer, (memref[1] - memref[4]) // size, memref[2], strides


def bridged(c: Code, source: Value, result: Value) -> None:
    old, new = source.type, result.type
    if isinstance(new, MemRefType) and new.ranked and is_struct(old):
        c.let(c.call(_from_descriptor, source, new.rank, size_of(new.element)))
    elif isinstance(old, MemRefType) and old.ranked and is_struct(new):
        c.let(c.call(_to_descriptor, source, old.rank, size_of(old.element)))
    elif bit_width(old) and bit_width(new):
        c.let(f"{c.of(source)} & {(1 << bit_width(new)) - 1}")
    elif type(old) is type(new):
        c.alias(source)
    else:
        c.give_unknown()


def windowed(memref: Datum, rank: int, element_size: int, limit: Datum = None) -> Datum:
    """The memref as a buffer resource."""
    allocation, start, sizes, strides = memref[0], memref[1], memref[2], memref[3]
    if limit is None:
        limit = element_size + sum([(sizes[at] - 1) * strides[at] for at in range(rank)])
    window = Window.over((allocation, start), limit)
    return window if isinstance(window, Unknown) else (window, 0, sizes, strides, 0)
