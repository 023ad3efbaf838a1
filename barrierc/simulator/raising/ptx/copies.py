"""Asynchronous, bulk and tensor copies, and tensor maps."""

from __future__ import annotations

from barrierc.dialects.nvvm import TENSOR_MAP_BYTES
from barrierc.dialects.nvvm.tensormap import ENUM_FIELDS, NUMBER_FIELDS, PER_DIMENSION
from barrierc.hardware.address_spaces import GENERIC, GLOBAL, SHARED, SHARED_CLUSTER
from barrierc.ir.builtin.types import I1, I16, I32
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.tree import Value
from barrierc.simulator.raising.expansion import Expansion, case_numbered
from barrierc.simulator.raising.ptx.instruction import Instruction, instruction
from barrierc.simulator.raising.ptx.memory import cache_policy, skip_cache_hints, update_of
from barrierc.simulator.raising.ptx.synchronization import SCOPES

_BY_BARRIER, _BY_GROUP = "mbarrier::complete_tx::bytes", "bulk_group"


@instruction("cp.async.ca", "cp.async.cg")
def copy(i: Instruction, b: Expansion) -> None:
    target, source, size = i.address(i.space()), i.address(i.space()), i.immediate()
    copied = None
    if len(i.operands) > ("L2::cache_hint" in i.modifiers):
        if i.is_predicate(i.operands[0]):  # which says to ignore the source
            copied = b.select(i.read(I1), 0, b.constant(size))
        else:
            copied = i.read(I32)
    skip_cache_hints(i)
    b.create("nvvm.cp.async.shared.global", target, source, copied, size=size, modifier=i.name[-2:])


@instruction("cp.async.wait_all")
def wait_for_all(i: Instruction, b: Expansion) -> None:
    b.create("nvvm.cp.async.commit.group")
    b.create("nvvm.cp.async.wait.group", n=0)


def _multicast(i: Instruction) -> Value | None:
    return i.read_if(i.flag("multicast::cluster"), I16)


def _barrier(i: Instruction, space: int) -> Value:
    """It lies in the destination's space, though the ops type it as the block's own."""
    i.require(_BY_BARRIER)
    return i.address(space, SHARED)


@instruction("cp.async.bulk")
def bulk_copy(i: Instruction, b: Expansion) -> None:
    to, origin = i.space(), i.space()
    target, source, size = i.address(to), i.address(origin), i.read(I32)
    if to == GLOBAL:
        i.require(_BY_GROUP)
        extras = cache_policy(i), i.read_if(i.flag("cp_mask"), I16)
        b.create("nvvm.cp.async.bulk.global.shared.cta", target, source, size, *extras)
    elif origin == GLOBAL:
        operands = target, source, _barrier(i, to), size, _multicast(i), cache_policy(i)
        b.create("nvvm.cp.async.bulk.shared.cluster.global", *operands)
    else:
        name = "nvvm.cp.async.bulk.shared.cluster.shared.cta"
        b.create(name, target, source, _barrier(i, to), size)


@instruction("cp.reduce.async.bulk")
def bulk_reduce(i: Instruction, b: Expansion) -> None:
    to, origin, (name, type) = i.space(), i.space(), i.type()
    operands = i.address(to), i.address(origin), i.read(I32)
    i.require(_BY_GROUP if to == GLOBAL else _BY_BARRIER)
    barrier = None if to == GLOBAL else i.address(to)
    cache_policy(i)
    b.create(
        "ptx.cp.reduce.async.bulk", *operands, barrier, bin_op=update_of(i, name), element=type
    )


@instruction("cp.async.bulk.prefetch.L2.global")
def bulk_prefetch(i: Instruction, b: Expansion) -> None:
    b.create("nvvm.cp.async.bulk.prefetch", i.address(GLOBAL), i.read(I32), cache_policy(i))


def _box(i: Instruction, modes: str) -> tuple[Value, list[Value], str]:
    """The tensor map, the coordinates, and the mode as the op names it."""
    (tensor_map, coordinates), mode = i.tensor_address(), i.choice(modes, "tile")
    is_by_rows = mode.endswith("4")
    i.require("2d" if is_by_rows else f"{len(coordinates)}d")
    return tensor_map, coordinates, mode.replace("::", "_").removesuffix("_no_offs")


_LOAD_MODES = "tile tile::gather4 im2col im2col::w im2col::w::128"
_STORE_MODES = "tile tile::scatter4 im2col_no_offs"


def _offsets(i: Instruction, mode: str) -> list[Value]:
    return i.read_vector(I16) if mode.startswith("im2col") else []


@instruction("cp.async.bulk.tensor", "cp.reduce.async.bulk.tensor")
def tensor_copy(i: Instruction, b: Expansion) -> None:
    to = i.space()
    if to == GLOBAL or i.name == "cp.reduce.async.bulk.tensor":
        _tensor_store(i, b)
        return
    i.require("global")
    target, (tensor_map, coordinates, mode) = i.address(to), _box(i, _LOAD_MODES)
    barrier, group = _barrier(i, to), i.choice("cta_group::[12]")
    if to == SHARED and group == "cta_group::2":  # the barrier may be the other block's
        target, to = b.in_space(target, SHARED_CLUSTER), SHARED_CLUSTER
    b.create(
        "nvvm.cp.async.bulk.tensor.shared.cluster.global",
        *(target, tensor_map, coordinates, barrier),
        *(_offsets(i, mode), _multicast(i), cache_policy(i)),
        mode=mode,
        isCTAOnly=to == SHARED,
        group=f"cta_{group[-1]}" if group and to != SHARED else None,
    )


def _tensor_store(i: Instruction, b: Expansion) -> None:
    i.require(_BY_GROUP)
    tensor_map, coordinates, mode = _box(i, _STORE_MODES)
    operands = tensor_map, i.address(i.space()), coordinates, cache_policy(i)
    if i.name == "cp.async.bulk.tensor":
        b.create("nvvm.cp.async.bulk.tensor.global.shared.cta", *operands, mode=mode)
    else:
        kind = i.require("add min max inc dec and or xor")
        b.create("nvvm.cp.async.bulk.tensor.reduce", *operands, mode=mode, redKind=kind)


@instruction("cp.async.bulk.prefetch.tensor")
def tensor_prefetch(i: Instruction, b: Expansion) -> None:
    i.skip("L2 global")
    tensor_map, coordinates, mode = _box(i, _LOAD_MODES)
    operands = tensor_map, coordinates, _offsets(i, mode), cache_policy(i)
    b.create("nvvm.cp.async.bulk.tensor.prefetch", *operands, mode=mode)


@instruction("tensormap.replace.tile")
def replace_field(i: Instruction, b: Expansion) -> None:
    i.skip("b1024 b32 b64")
    field, space = i.require(" ".join([*NUMBER_FIELDS, *ENUM_FIELDS])), i.space()
    if space == GENERIC:
        raise Invalid("a state space is needed")
    address, ordinal = i.address(space), i.immediate() if field in PER_DIMENSION else None
    value = i.read(NUMBER_FIELDS[field]) if field in NUMBER_FIELDS else None
    choice = None if value else case_numbered(ENUM_FIELDS[field], i.immediate())
    name = "nvvm.tensormap.replace"
    b.create(name, address, value, field=field, ord=ordinal, new_value_attr=choice)


@instruction("tensormap.cp_fenceproxy")
def publish_tensor_map(i: Instruction, b: Expansion) -> None:
    i.skip("tensormap::generic release sync aligned")
    target, source = i.address(i.space(), GLOBAL), i.address(i.space(), SHARED)
    if i.immediate() != TENSOR_MAP_BYTES:
        raise Invalid(f"a tensor map has {TENSOR_MAP_BYTES} bytes")
    b.create("ptx.tensormap.cp_fenceproxy", target, source, scope=i.require(SCOPES))
