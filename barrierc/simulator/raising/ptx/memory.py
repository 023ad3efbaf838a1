"""Loads, stores, atomics and addresses."""

from __future__ import annotations

from typing import Any

from barrierc.dialects.llvm.types import pointer
from barrierc.hardware.address_spaces import GENERIC, SHARED, SHARED_CLUSTER
from barrierc.ir.builtin.shaped import VectorType, vector
from barrierc.ir.builtin.types import I32, I64
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Type
from barrierc.ir.tree import Value
from barrierc.simulator.raising.expansion import Expansion, bits_of
from barrierc.simulator.raising.ptx.instruction import Instruction, displace, instruction

# As LLVM's NVPTX back end names them.
SYNC_SCOPES = {"cta": "block", "cluster": "cluster", "gpu": "device", "sys": None}
_ORDERINGS = {
    "relaxed": "monotonic",
    "acquire": "acquire",
    "release": "release",
    "acq_rel": "acq_rel",
}

# The `bin_op` of llvm.atomicrmw, by the first letter of the type.
_BITWISE = {"and": "_and", "or": "_or", "xor": "_xor", "exch": "xchg"}
_UNSIGNED = {"add": "add", "min": "umin", "max": "umax", "inc": "uinc_wrap", "dec": "udec_wrap"}
_UPDATES = {
    "b": _BITWISE,
    "u": _BITWISE | _UNSIGNED,
    "s": _BITWISE | {"add": "add", "min": "min", "max": "max"},
    "f": {"add": "fadd", "min": "fmin", "max": "fmax", "exch": "xchg"},
}


def update_of(i: Instruction, type_name: str) -> str:
    updates = _UPDATES.get("f" if "f" in type_name else type_name[0], _BITWISE)
    i.skip("noftz")
    return updates[i.require(" ".join(updates))]


def cache_policy(i: Instruction) -> Value | None:
    return i.read_if(i.flag("L2::cache_hint"), I64)


def skip_cache_hints(i: Instruction) -> None:
    """They bear on speed alone (PTX ISA, "Cache Operators")."""
    i.skip(r"ca cg cs lu cv wb wt L1::no_allocate L[12]::evict_\w+ L2::(?:64|128|256)B")
    cache_policy(i)


def _lane_count(i: Instruction) -> int:
    return int(i.choice("v2 v4 v8", "v1")[1])


def _ordering(i: Instruction) -> dict[str, Any]:
    """The attributes of a load or store. One that is neither volatile nor ordered is weak."""
    i.skip("weak")
    attributes: dict[str, Any] = {"volatile_": i.flag("volatile") or i.flag("mmio")}
    if ordering := i.lookup(_ORDERINGS, ""):
        scope = SYNC_SCOPES[i.require(" ".join(SYNC_SCOPES))]
        attributes |= {"ordering": ordering, "syncscope": scope}
    return attributes


def _places(b: Expansion, address: Value, type: Type, count: int) -> list[tuple[Value, int]]:
    """The address and alignment of each element. An ordered vector access is one per element."""
    size = bits_of(type) // 8
    return [(displace(b, address, at * size), size * (1 if at else count)) for at in range(count)]


def _accessed_type(i: Instruction) -> tuple[str, Type, int]:
    (name, type), count = i.type(), _lane_count(i)
    if name == "pred":
        raise Invalid("a predicate is not kept in memory")
    return name, type, count


@instruction("ld", "ldu")
def load(i: Instruction, b: Expansion) -> None:
    (name, type, count), target = _accessed_type(i), i.next()
    address, attributes = i.address(i.space()), _ordering(i)
    attributes["invariant"] = i.flag("nc")
    skip_cache_hints(i)
    if count > 1 and "ordering" not in attributes and not isinstance(type, VectorType):
        whole = vector([count], type)
        size = bits_of(whole) // 8
        lanes = b.lanes(b.value("llvm.load", address, result=whole, alignment=size, **attributes))
    else:
        lanes = [
            b.value("llvm.load", place, result=type, alignment=alignment, **attributes)
            for place, alignment in _places(b, address, type, count)
        ]
    i.write_vector(target, lanes, signed=name[0] == "s")


def _sources(i: Instruction, type: Type, count: int) -> list[Value]:
    lanes = i.read_vector(type)
    if len(lanes) != count:
        raise Invalid(f"the source must be {count} registers")
    return lanes


@instruction("st")
def store(i: Instruction, b: Expansion) -> None:
    _, type, count = _accessed_type(i)
    address, lanes, attributes = i.address(i.space()), _sources(i, type, count), _ordering(i)
    skip_cache_hints(i)
    if count > 1 and "ordering" not in attributes and not isinstance(type, VectorType):
        lanes = [b.vector(lanes)]
    places = _places(b, address, lanes[0].type, len(lanes))
    for lane, (place, alignment) in zip(lanes, places, strict=True):
        b.create("llvm.store", lane, place, alignment=alignment, **attributes)


@instruction("atom", "red")
def update(i: Instruction, b: Expansion) -> None:
    name, type, count = _accessed_type(i)
    target = i.next() if i.name == "atom" else None
    address, ordering = i.address(i.space()), i.lookup(_ORDERINGS, "monotonic")
    scope = i.lookup(SYNC_SCOPES, "device")
    if count == 1 and i.flag("cas"):
        both = b.value(
            "llvm.cmpxchg",
            address,
            *i.read_all(type, 2),
            success_ordering=ordering,
            failure_ordering="acquire" if ordering.startswith("acq") else "monotonic",
            syncscope=scope,
            alignment=bits_of(type) // 8,
        )
        olds = b.members(both)[:1]
    else:
        attributes: dict[str, Any] = {"bin_op": update_of(i, name), "ordering": ordering}
        places, lanes = _places(b, address, type, count), _sources(i, type, count)
        olds = [
            b.value("llvm.atomicrmw", place, lane, syncscope=scope, alignment=size, **attributes)
            for (place, size), lane in zip(places, lanes, strict=True)
        ]
    cache_policy(i)
    if target is not None:
        i.write_vector(target, olds)


@instruction("st.async", "red.async")
def store_remotely(i: Instruction, b: Expansion) -> None:
    i.require("mbarrier::complete_tx::bytes")
    i.skip("weak relaxed cluster")
    (name, type, count), space = _accessed_type(i), i.space()
    address, lanes = i.address(space, SHARED_CLUSTER), _sources(i, type, count)
    value, barrier = b.vector(lanes) if count > 1 else lanes[0], i.address(space, SHARED_CLUSTER)
    combiner = update_of(i, name) if i.name == "red.async" else None
    b.create("ptx.st.async", address, value, barrier, bin_op=combiner)


@instruction("st.bulk")
def fill(i: Instruction, b: Expansion) -> None:
    i.skip("weak")
    b.create("nvvm.st.bulk", i.address(i.space()), i.read(I64), initVal=i.immediate())


@instruction("cvta", "cvta.to")
def convert_address(i: Instruction, b: Expansion) -> None:
    i.require("u32 u64")
    space, target = i.space(), i.next()
    source, to = (GENERIC, space) if i.name == "cvta.to" else (space, GENERIC)
    i.write(target, b.in_space(i.pointer(i.next(), source), to))


@instruction("isspacep")
def test_space(i: Instruction, b: Expansion) -> None:
    space, target = i.space(), i.next()
    if space == GENERIC:
        raise Invalid("a state space is needed")
    i.write(target, b.value("ptx.isspacep", i.pointer(i.next(), GENERIC), space=space))


@instruction("mapa")
def map_address(i: Instruction, b: Expansion) -> None:
    i.require("u32 u64")
    source, to = (SHARED, SHARED_CLUSTER) if i.flag("shared::cluster") else (GENERIC, GENERIC)
    target, address = i.next(), i.pointer(i.next(), source)
    i.write(target, b.value("nvvm.mapa", address, i.read(I32), result=pointer(to)))


@instruction("getctarank")
def owner_of_address(i: Instruction, b: Expansion) -> None:
    i.require("u32 u64")
    target, address = i.next(), i.pointer(i.next(), i.space())
    i.write(target, b.value("ptx.getctarank", b.in_space(address, SHARED_CLUSTER)))


@instruction("prefetch", "prefetchu")
def prefetch(i: Instruction, b: Expansion) -> None:
    if i.flag("tensormap"):
        in_parameter = i.flag("param")
        b.create("nvvm.prefetch", i.address(i.space()), tensormap=True, in_param_space=in_parameter)
        return
    level, _, eviction = i.require("L1 L2 L2::evict_last L2::evict_normal").partition("::")
    b.create(
        "nvvm.prefetch",
        i.address(i.space()),
        cacheLevel=level,
        evictPriority=eviction or None,
        uniform=i.name == "prefetchu",
    )


@instruction("createpolicy")
def create_policy(i: Instruction, b: Expansion) -> None:
    """The policy is opaque, and only ever a hint."""
    i.write(i.next(), b.constant(0, I64))
    i.modifiers.clear()
    i.operands.clear()
