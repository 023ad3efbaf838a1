"""Fifth-generation tensor cores."""

from __future__ import annotations

from typing import Any

from barrierc.dialects.nvvm.tcgen05 import SPLIT_SHAPE, WORDS_PER_REPEAT
from barrierc.hardware.address_spaces import GENERIC, SHARED, TENSOR
from barrierc.ir.builtin.shaped import vector
from barrierc.ir.builtin.types import F32, I1, I16, I32, I64
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.tree import Value
from barrierc.simulator.raising.expansion import Expansion
from barrierc.simulator.raising.ptx.instruction import Instruction, as_list, instruction
from barrierc.simulator.raising.ptx.syntax import Address


def _group(i: Instruction) -> str:
    return f"cta_{i.require('cta_group::[12]')[-1]}"


@instruction("tcgen05.alloc", "tcgen05.dealloc", "tcgen05.relinquish_alloc_permit")
def manage_memory(i: Instruction, b: Expansion) -> None:
    i.skip("sync aligned b32")
    operands: list[Value] = []
    if i.name == "tcgen05.alloc":
        operands = [i.address(i.space()), i.read(I32)]
    elif i.name == "tcgen05.dealloc":
        operands = [i.pointer(i.next(), TENSOR), i.read(I32)]
    b.create(f"nvvm.{i.name}", *operands, group=_group(i))


@instruction("tcgen05.commit")
def commit(i: Instruction, b: Expansion) -> None:
    i.skip("mbarrier::arrive::one b64")
    barrier, mask = (
        i.address(i.space(), SHARED, GENERIC),
        i.read_if(i.flag("multicast::cluster"), I16),
    )
    b.create("nvvm.tcgen05.commit", barrier, mask, group=_group(i))


@instruction("tcgen05.shift")
def shift(i: Instruction, b: Expansion) -> None:
    i.require("down")
    b.create("nvvm.tcgen05.shift", i.address(TENSOR), group=_group(i))


@instruction("tcgen05.cp")
def copy(i: Instruction, b: Expansion) -> None:
    b.create(
        "nvvm.tcgen05.cp",
        i.address(TENSOR),
        i.read(I64),
        group=_group(i),
        shape="shape_" + i.require("128x256b 4x256b 128x128b 64x128b 32x128b"),
        multicast=i.choice("warpx2::02_13 warpx2::01_23 warpx4", "none").replace("::", "_"),
        srcFormat=i.require("b6x16_p32 b4x16_p64") if i.flag("b8x16") else None,
    )


def _access(i: Instruction) -> tuple[str, int, Value, Value | None]:
    """The shape, the count of registers, the address, and the offset of a split shape's half."""
    i.skip("sync aligned")
    shape = "shape_" + i.require(" ".join(each.removeprefix("shape_") for each in WORDS_PER_REPEAT))
    count = int(i.require(r"x[1-9]\d{0,2}")[1:]) * WORDS_PER_REPEAT[shape]
    return shape, count, i.address(TENSOR), i.read_if(shape == SPLIT_SHAPE, I64)


@instruction("tcgen05.ld")
def load(i: Instruction, b: Expansion) -> None:
    i.require("b32")
    target, (shape, count, *place) = i.next(), _access(i)
    type, pack = vector([count], I32), i.flag("pack::16b")
    words = b.value("nvvm.tcgen05.ld", *place, result=type, shape=shape, pack=pack)
    i.write_vector(target, b.lanes(words))


@instruction("tcgen05.ld.red")
def load_and_reduce(i: Instruction, b: Expansion) -> None:
    type = F32 if i.require("f32 u32") == "f32" else I32  # the op's integers are unsigned
    targets, extreme, (shape, count, *place) = as_list(i.next()), i.next(), _access(i)
    modes: dict[str, Any] = {"op": i.require("min max"), "abs": i.flag("abs"), "nan": i.flag("NaN")}
    types = [vector([count], type), type]
    both = b.create("nvvm.tcgen05.ld.red", *place, results=types, shape=shape, **modes)
    i.write_vector(targets, b.lanes(both.results[0]))
    i.write(extreme, both.results[1])


@instruction("tcgen05.st")
def store(i: Instruction, b: Expansion) -> None:
    i.require("b32")
    (shape, count, address, offset), words = _access(i), i.read_vector(I32)
    if len(words) != count:
        raise Invalid(f"the source must be {count} registers")
    unpack = i.flag("unpack::16b")
    whole = b.value("vector.from_elements", words, result=vector([count], I32))
    b.create("nvvm.tcgen05.st", address, whole, offset, shape=shape, unpack=unpack)


def _is_next(i: Instruction, form: type) -> bool:
    return bool(i.operands) and isinstance(i.operands[0], form)


def _block_size(i: Instruction, kind: str) -> str:
    """`scale_vec` counts the scales in a row, whose length is 64 for the 4-bit kinds, else 32."""
    scales = i.choice("scale_vec::[124]X")
    if not scales:
        return i.choice("block16 block32", "default")
    size = (32 if kind == "mxf8f6f4" else 64) // int(scales[-2])
    if size not in (16, 32):
        raise Invalid(f"'.{scales}' does not go with this kind")
    return f"block{size}"


@instruction("tcgen05.mma")
def multiply(i: Instruction, b: Expansion) -> None:
    stationary, sparse, scaled = i.flag("ws"), i.flag("sp"), i.flag("block_scale")
    kind = i.require("kind::(?:f16|tf32|f8f6f4|i8|mxf8f6f4|mxf4|mxf4nvf4)").removeprefix("kind::")
    collector = i.matching(
        rf"collector::({'b[0-3]' if stationary else 'a'})::(fill|use|lastuse|discard)"
    )
    attributes: dict[str, Any] = {"kind": kind, "collectorOp": collector and collector[2]}
    sums = i.address(TENSOR)
    factors = i.address(TENSOR) if _is_next(i, Address) else i.read(I64), i.read(I64)
    metadata, descriptor = [i.address(TENSOR)] if sparse else [], i.read(I32)
    extras: list[Value | None]
    if stationary:
        i.require("cta_group::1")
        keeps, extras = i.read(I1), [i.read_if(i.operands, I64)]
        attributes["collectorBBuffer"] = collector and collector[1]
    elif scaled:
        extras, keeps = [i.address(TENSOR), i.address(TENSOR)], i.read(I1)
        attributes |= {"ctaGroup": _group(i), "blockScale": _block_size(i, kind)}
    else:
        disabled = b.vector(i.read_vector(I32)) if _is_next(i, list) else None
        keeps, extras = i.read(I1), [i.read_if(i.operands, I64), disabled]
        attributes |= {"ctaGroup": _group(i), "aShift": i.flag("ashift")}
    if stationary and scaled:
        raise Invalid("'.ws' does not go with '.block_scale'")
    name = f"nvvm.tcgen05.mma{'.ws' * stationary}{'.sp' * sparse}{'.block_scale' * scaled}"
    b.create(name, sums, *factors, descriptor, keeps, *metadata, *extras, **attributes)
