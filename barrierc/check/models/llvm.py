"""Pointers, aggregates, memory and fences of the llvm dialect."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from barrierc.check import memory
from barrierc.check.allocations import Allocation
from barrierc.check.clocks import ALL_MEMORY, GLOBAL_MEMORY, RELAXED, SHARED_MEMORY, Order
from barrierc.check.code import Code
from barrierc.check.layout import (
    SHARED,
    array_shape,
    is_float,
    is_pointer,
    is_struct,
    lane_count,
    offset_of,
    part_count,
    part_type,
    size_of,
    space_of,
    stride_of,
    width_of,
)
from barrierc.check.models import access, halt, harmless, model, not_modelled
from barrierc.check.models.control import signed_text
from barrierc.check.models.integers import datum_of
from barrierc.check.threads import Thread
from barrierc.check.values import UNDEFINED, Datum, Unknown, extracted, inserted, spread
from barrierc.dialects.llvm.memory import gep_indices_of
from barrierc.hardware.vendors import AMD
from barrierc.ir.builtin.attributes import ArrayAttr, IntegerAttr
from barrierc.ir.builtin.types import I64
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value

_NARROW_SCOPES: Final = ("wavefront", "singlethread", "subgroup")
_FENCED_SPACES: Final = {"local": SHARED_MEMORY, "global": GLOBAL_MEMORY}
# In an intrinsic's name or a piece of assembly, these tell that it does more than compute.
_SUSPECT_WORDS: Final = "bar wait fence sync lds .ds. ds_ tcgen wgmma exit call [".split()

harmless(
    "llvm.intr.assume llvm.intr.prefetch llvm.intr.lifetime.start llvm.intr.lifetime.end",
    "llvm.intr.invariant.start llvm.intr.invariant.end llvm.intr.experimental.noalias.scope.decl",
    "llvm.intr.dbg.declare llvm.intr.dbg.value llvm.intr.dbg.label llvm.intr.fake.use",
)


@model("llvm.intr.trap")
def trap(c: Code) -> None:
    c.line(f"if not t.guesses: {c.invoke(halt)}")


def _zero(c: Code, type: Type) -> Datum:
    if is_pointer(type):
        return c.program.addresses.nowhere, 0
    count = part_count(type)
    return tuple([_zero(c, part_type(type, at)) for at in range(count)]) if count else 0


@model("llvm.mlir.zero")
def zero(c: Code) -> None:
    c.bind(c.op.result, _zero(c, c.op.result.type))


@model("llvm.mlir.addressof")
def address_of(c: Code) -> None:
    name = c.op.get("global_name")
    definition = c.launch.symbols.lookup(c.op, name)
    if definition is None or definition.name != "llvm.mlir.global":
        c.give_unknown()
        return
    type, is_shared = definition.get("global_type"), space_of(c.op.result.type) == SHARED
    shape, element_size = array_shape(type)
    allocation = Allocation(f"@{name}", size_of(type) or None, is_shared, shape, element_size)
    if is_shared and not size_of(type):
        allocation = c.program.dynamic_shared()
    elif definition.get("constant") and definition not in c.program.buffers:
        access.initialize(allocation, datum_of(definition.attribute("value"), type), element_size)
    c.bind(c.op.result, (c.program.buffer(definition, allocation), 0))


@model("llvm.alloca")
def allocate(c: Code) -> None:
    size = f"{c['arraySize']} * {size_of(c.op.get('elem_type'))}"
    c.assign(c.op.results, [c.invoke(access.new_variable, size)])


def write_offset(
    c: Code, base: str, type: Type, first: Value | int, rest: Sequence[Value | int]
) -> None:
    """A pointer to a part of element `first` of an array of `type`."""
    terms = [f"{base}[1]", f"{signed_text(c, first)} * {size_of(type)}"][: 1 if first == 0 else 2]
    for index in rest:
        if is_struct(type):
            member = index if isinstance(index, int) else c.constants.get(index)
            if not isinstance(member, int):
                c.give_unknown()
                return
            terms.append(str(offset_of(type, member)))
            type = part_type(type, member)
        else:
            terms.append(f"{signed_text(c, index)} * {stride_of(type)}")
            type = part_type(type)
    c.let([f"{base}[0]", " + ".join(terms)])


def _offset_lanes(base: Datum, is_vector: bool, indices: Datum, count: int, size: int) -> Datum:
    bases = spread(base, count) if is_vector else [base] * count
    return tuple(
        [(each[0], each[1] + at * size) for each, at in zip(bases, spread(indices, count))]
    )


@model("llvm.getelementptr")
def element_pointer(c: Code) -> None:
    first, *rest = gep_indices_of(c.op) or [0]
    type, count = c.op.get("elem_type"), lane_count(c.op.result.type)
    if not count:
        write_offset(c, c["base"], type, first, rest)
    elif rest:
        c.give_unknown()
    else:
        is_vector = lane_count(c.op.type_of("base")) > 0
        c.let(c.call(_offset_lanes, c["base"], is_vector, first, count, size_of(type)))


@model("llvm.addrspacecast")
def same(c: Code) -> None:
    c.alias(c.op.operands[0])


@model("llvm.ptrtoint llvm.ptrtoaddr")
def to_integer(c: Code) -> None:
    if lane_count(c.op.result.type):
        c.give_unknown()
        return
    address = c.call(c.program.addresses.address_of, c.op.operands[0])
    c.assign(c.op.results, [f"{address} & {(1 << width_of(c.op.result.type)) - 1}"])


@model("llvm.inttoptr")
def to_pointer(c: Code) -> None:
    if lane_count(c.op.result.type):
        c.give_unknown()
        return
    c.assign(c.op.results, [c.call(c.program.addresses.pointer_to, c.op.operands[0])])


def write_extract(c: Code, whole: Value, path: Sequence[int]) -> None:
    if not is_float(c.op.result.type):
        c.let(c.of(whole) + "".join(f"[{at}]" for at in path))


def write_insert(c: Code, whole: Value, part: Value, path: Sequence[Value | int]) -> None:
    counts, type = [], whole.type
    for at in path:
        counts.append(part_count(type))
        type = part_type(type, at if isinstance(at, int) else 0)
    if is_float(part.type):  # floats are unknown either way
        c.alias(whole)
    else:
        c.let(c.call(inserted, whole, part, list(path), counts))


@model("llvm.extractvalue")
def extract(c: Code) -> None:
    write_extract(c, c.op.value("container"), c.op.get("position"))


@model("llvm.insertvalue")
def insert(c: Code) -> None:
    write_insert(c, c.op.value("container"), c.op.value("value"), c.op.get("position"))


@model("llvm.extractelement")
def extract_lane(c: Code) -> None:
    c.let(c.call(extracted, *c.op.operands))


@model("llvm.insertelement")
def insert_lane(c: Code) -> None:
    write_insert(c, c.op.value("vector"), c.op.value("value"), [c.op.value("position")])


def picked(parts: Sequence[Datum], counts: Sequence[int], picks: Sequence[int]) -> Datum:
    lanes = [lane for part, count in zip(parts, counts) for lane in spread(part, count)]
    return tuple([lanes[at] if 0 <= at < len(lanes) else UNDEFINED for at in picks])


def write_picks(
    c: Code, parts: Sequence[Value], picks: Sequence[int], result: Value | None = None
) -> None:
    """Define a vector, or a scalar, by where its lanes are among those of `parts` end to end."""
    result = result or c.op.result
    if not is_float(result.type):
        lanes = c.call(picked, list(parts), [lane_count(p.type) or 1 for p in parts], tuple(picks))
        c.let(lanes if lane_count(result.type) else f"{lanes}[0]", result)


@model("llvm.shufflevector")
def shuffle(c: Code) -> None:
    write_picks(c, c.op.operands, c.op.get("mask"))


def _order(op: Operation, ordering: str) -> Order:
    tags = op.attribute("llvm.mmra")
    spaces = [
        _FENCED_SPACES.get(getattr(tag, "suffix", ""), 0)
        for tag in (tags.elements if isinstance(tags, ArrayAttr) else [tags])
        if getattr(tag, "prefix", "") in ("amdgpu-synchronize-as", "amdgpu-as")
    ]
    mask = sum(set(spaces)) or ALL_MEMORY
    both = ordering in ("acq_rel", "seq_cst")
    return Order(
        mask if both or ordering == "release" else 0,
        mask if both or ordering == "acquire" else 0,
        (op.get("syncscope") or "").startswith(_NARROW_SCOPES),
    )


def _access_order(op: Operation) -> Order | None:
    """A volatile access is as good as a relaxed one."""
    if op.get("ordering") not in (None, "not_atomic"):
        return _order(op, op.get("ordering"))
    return RELAXED if op.get("volatile_") or _seeds_a_swap(op) else None


def _seeds_a_swap(op: Operation) -> bool:
    """Whether it loads the first guess of a compare-and-swap loop, which may well be stale."""
    users = op.result.users() if op.results else []
    if len(users) != 1 or users[0].name != "llvm.br":
        return False
    guess = users[0].successors[0].arguments[users[0].operands.index(op.result)]
    swaps = [each for each in guess.users() if each.name == "llvm.cmpxchg"]
    return any(each.operands[:2] == [op.value("addr"), guess] for each in swaps)


def _may_be_lds_barrier(c: Code, type: Type) -> bool:
    is_new_amd = c.launch.vendor == AMD and c.launch.generation >= 12
    return is_new_amd and type is I64 and c.launch.may_touch_shared(c.op)


@model("llvm.load")
def load(c: Code) -> None:
    base, order = c.op.value("addr"), _access_order(c.op)
    if order is None:
        access.write_load(c, base, c["addr"])
    elif _may_be_lds_barrier(c, c.op.result.type):
        from barrierc.check.models.amd import poll_or_load

        c.run(poll_or_load, base, order, access.loaded_data(c, base))
    else:
        access.write_atomic_load(c, base, c["addr"], order)


@model("llvm.store")
def store(c: Code) -> None:
    base, value, order = c.op.value("addr"), c.op.value("value"), _access_order(c.op)
    if order is None:
        access.write_store(c, base, c["addr"], value)
    elif _may_be_lds_barrier(c, value.type) and c.launch.has_lds_barriers:
        from barrierc.check.models.amd import initialize_or_store

        c.run(initialize_or_store, base, order, access.loaded_data(c, base), value)
    else:
        access.write_atomic_store(c, base, c["addr"], order, value)


@model("llvm.atomicrmw", orders=access.ATOMIC_ORDER, atomic=True)
def atomic_update(c: Code) -> None:
    op = c.op
    order = _order(op, op.get("ordering"))
    access.write_combine(c, op.value("ptr"), c["ptr"], order, op.get("bin_op"), op.value("val"))


@model("llvm.cmpxchg", orders=access.ATOMIC_ORDER, atomic=True)
def compare_and_swap(c: Code) -> None:
    op = c.op
    order = _order(op, op.get("success_ordering"))
    old = access.write_swap(c, op.value("ptr"), c["ptr"], order, op.value("cmp"), op.value("val"))
    c.assign(op.results, [[old, f"{old} == {c['cmp']}"]])


def fence(t: Thread, op: Operation, order: Order) -> None:
    if order.release & SHARED_MEMORY and not order.narrow:
        t.await_for_compiler()
    t.fence(order)


@model(
    "llvm.fence",
    orders="earlier accesses before a later arrival or atomic (release), "
    "and later ones after an earlier wait or atomic (acquire)",
)
def fence_op(c: Code) -> None:
    c.run(fence, _order(c.op, c.op.get("ordering")))


def _length(c: Code) -> object:
    stated = c.op.attribute("len")
    return stated.value if isinstance(stated, IntegerAttr) else c["len"]


@model("llvm.intr.memcpy llvm.intr.memmove llvm.intr.memcpy.inline")
def copy(c: Code) -> None:
    c.run(memory.copy, c["dst"], c["src"], _length(c))


@model("llvm.intr.memset llvm.intr.memset.inline")
def fill(c: Code) -> None:
    c.run(memory.fill, c["dst"], _length(c), c["val"])


def consecutive(pointer: Datum, count: int, size: int, mask: Datum = None) -> list[Datum]:
    """A pointer for each lane. With `mask`, only the lanes that it selects take a place."""
    pointers, offset = [], pointer[1]
    for selected in spread(1 if mask is None else mask, count):
        pointers.append((pointer[0], offset))
        offset += selected * size
    return pointers


def each_selected(
    t: Thread,
    op: Operation,
    pointers: Datum,
    mask: Datum,
    count: int,
    size: int,
    lanes: Datum,
    writes: bool,
) -> Datum:
    """Store the lanes that `mask` selects, or load them in place of those of `lanes`."""
    results = []
    pointers = pointers if isinstance(pointers, list) else spread(pointers, count)
    for pointer, selected, lane in zip(pointers, spread(mask, count), spread(lanes, count)):
        guessed = isinstance(selected, Unknown) and t.guess(op, selected)
        if (guessed or selected) and writes:
            memory.write(t, op, pointer, size, lane)
        elif guessed or selected:
            lane = memory.load(t, op, pointer, size, _LOADED)
        if guessed:
            t.settle()
        results.append(selected if guessed else lane)
    return tuple(results)


_LOADED: Final = Unknown("data that is loaded from memory")
# For each masked access: its pointer, the vector that it stores or falls back on, and its layout.
_MASKED: Final = {
    "load": ("data", "pass_thru", "dense"),
    "store": ("data", "value", "dense"),
    "expandload": ("ptr", "passthru", "packed"),
    "compressstore": ("ptr", "value", "packed"),
    "gather": ("ptrs", "pass_thru", "scattered"),
    "scatter": ("ptrs", "value", "scattered"),
}


def write_masked(c: Code, pointer: str, lanes: str, layout: str) -> None:
    type = c.op.result.type if c.op.results else c.op.type_of(lanes)
    count, size = lane_count(type), size_of(part_type(type))
    if layout != "scattered":
        pointer = c.call(
            consecutive, pointer, count, size, c["mask"] if layout == "packed" else None
        )
    c.run(
        each_selected,
        pointer,
        c["mask"],
        count,
        size,
        c.optional(lanes, UNDEFINED),
        not c.op.results,
    )


@model(*[f"llvm.intr.masked.{name}" for name in _MASKED])
def masked(c: Code) -> None:
    pointer, lanes, layout = _MASKED[c.op.name.rpartition(".")[2]]
    write_masked(c, c[pointer], lanes, layout)


def _only_computes(op: Operation, text: str) -> bool:
    """As far as its types and its words tell."""
    has_pointers = any(space_of(type) for type in op.signature.operand_types)
    is_suspect = any(word in text.lower() for word in _SUSPECT_WORDS)
    return bool(op.results) and not has_pointers and not is_suspect


@model("llvm.call_intrinsic")
def intrinsic(c: Code) -> None:
    name = c.op.get("intrin")
    if _only_computes(c.op, name):
        c.give_unknown()
    else:
        not_modelled(c, f"the intrinsic {name}")


@model("llvm.inline_asm")
def assembly(c: Code) -> None:
    """Understood are an empty text, pure arithmetic, and the barrier that lowerings hide in one."""
    lines = [line.partition(";;")[0].strip() for line in c.op.get("asm_string").splitlines()]
    text = " ".join(lines).strip()
    has_effects = c.op.get("has_side_effects") or "~{memory}" in c.op.get("constraints")
    if text == "s_barrier":
        from barrierc.check.models.amd import bare_barrier

        c.forbid_guesses()
        bare_barrier(c)
    elif not text or (not has_effects and _only_computes(c.op, text)):
        c.give_unknown()
    else:
        not_modelled(c, "inline assembly")
