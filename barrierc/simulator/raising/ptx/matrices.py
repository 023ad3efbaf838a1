"""A warp's and a warp group's matrix loads, stores and products."""

from __future__ import annotations

from typing import Any

from barrierc.dialects.llvm.types import struct
from barrierc.dialects.nvvm.matrix import HALF_PAIR, ShapeAttr, TileAttr
from barrierc.dialects.nvvm.mma import A_TYPE, B_TYPE, INTEGERS, NARROW_FLOATS
from barrierc.dialects.nvvm.wmma import has_fragment, registers_of
from barrierc.hardware.address_spaces import SHARED
from barrierc.ir.builtin.types import F32, F64, I1, I16, I32, I64
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Type
from barrierc.simulator.raising.expansion import Expansion, literal_value
from barrierc.simulator.raising.ptx.instruction import Instruction, as_list, instruction

_ELEMENTS = " ".join(["f16 bf16 tf32 f32 f64 s32 b1", *INTEGERS, *NARROW_FLOATS])
_REGISTERS: dict[str, Type] = {"f16": HALF_PAIR, "f32": F32, "f64": F64}


def _register(element: str) -> Type:
    return _REGISTERS.get(element, I32)


def _extents(i: Instruction, letters: str) -> dict[str, int]:
    found = i.matching("".join(rf"{letter}(\d{{1,4}})" for letter in letters))
    if found is None:
        raise Invalid("a shape is needed")
    return dict(zip(letters, map(int, found.groups()), strict=True))


def _tile(i: Instruction) -> dict[str, Any]:
    i.skip("sync aligned")
    element = i.require("b16 b8 b8x16")
    if element == "b8x16":
        element += "." + i.require("b6x16_p32 b4x16_p64")
    layout = "col" if i.flag("trans") else "row"
    return {"shape": TileAttr.of(**_extents(i, "mn")), "layout": layout, "eltType": element}


@instruction("ldmatrix")
def load_tiles(i: Instruction, b: Expansion) -> None:
    count, targets = int(i.require("x[124]")[1]), as_list(i.next())
    type = struct([I32] * len(targets)) if len(targets) > 1 else I32
    tiles = b.value(
        "nvvm.ldmatrix", i.address(i.space(), SHARED), result=type, num=count, **_tile(i)
    )
    i.write_vector(targets, b.members(tiles))


@instruction("stmatrix")
def store_tiles(i: Instruction, b: Expansion) -> None:
    address, sources = i.address(i.space(), SHARED), i.read_vector(I32)
    i.require(f"x{len(sources)}")
    b.create("nvvm.stmatrix", address, sources, **_tile(i))


@instruction("movmatrix")
def transpose_tile(i: Instruction, b: Expansion) -> None:
    i.write(i.next(), b.value("nvvm.movmatrix", i.read(I32), **_tile(i)))


def _scaling(i: Instruction, kind: str) -> dict[str, Any]:
    size = i.choice("scale_vec::[124]X", "2X" if kind == "mxf4" else "1X")[-2]
    return {"kind": kind, "scaleVecSize": f"x{size}", "blockScaleFormat": i.require("ue8m0 ue4m3")}


@instruction("mma", "mma.sp", "mma.sp::ordered_metadata")
def multiply(i: Instruction, b: Expansion) -> None:
    i.skip("sync aligned rn")
    d, a, b_type, c = [i.require(_ELEMENTS) for _ in "dabc"]
    attributes: dict[str, Any] = {
        "shape": ShapeAttr.of(**_extents(i, "mnk")),
        A_TYPE: a,
        B_TYPE: b_type,
    }
    layouts = {f"layout{matrix}": i.require("row col") for matrix in "AB"}
    is_sparse, is_scaled = i.name != "mma", i.flag("block_scale")
    targets = as_list(i.next())
    operands: list[Any] = [i.read_vector(_register(each)) for each in (a, b_type, c)]
    if is_sparse:
        operands += i.read_all(I32, 2)
        attributes["orderedMetadata"] = i.name != "mma.sp"
    if is_scaled:
        for _ in "AB":
            operands += [i.read(I32), *i.read_vector(I16)]
        attributes |= _scaling(i, i.require("kind::mx(?:f8f6f4|f4|f4nvf4)").removeprefix("kind::"))
    elif a in INTEGERS:
        attributes["intOverflowBehavior"] = i.choice("satfinite", "wrapped")
    elif a == "b1" and not is_sparse:
        attributes["b1Op"] = f"{i.require('and xor')}_{i.require('popc')}"
    elif i.flag("kind::f8f6f4") and is_sparse:
        attributes["kind"] = "f8f6f4"
    if not (is_sparse or is_scaled):
        attributes |= layouts
    elif (
        list(layouts.values()) != ["row", "col"]
        or len(operands) != 3 + 2 * is_sparse + 6 * is_scaled
    ):
        raise Invalid("the layouts or the scales are not understood")
    name = f"nvvm.mma{'.sp' * is_sparse}.{'block_scale' if is_scaled else 'sync'}"
    product = b.value(name, *operands, result=struct([_register(d)] * len(targets)), **attributes)
    i.write_vector(targets, b.members(product))


@instruction("wmma.load", "wmma.store")
def move_fragment(i: Instruction, b: Expansion) -> None:
    i.skip("sync aligned")
    fragment, extents = i.require("a b c d").replace("d", "c"), _extents(i, "mnk")
    element, layout, (m, n, k) = i.require(_ELEMENTS), i.require("row col"), extents.values()
    if not has_fragment((m, n, k), element, fragment):
        raise Invalid("the fragment's shape and type are not understood")
    registers, loads = registers_of((m, n, k), element, fragment), i.name == "wmma.load"
    target, address = i.next() if loads else [], i.address(i.space())
    sources = [] if loads else i.read_vector(registers[0])
    rows, columns = {"a": (m, k), "b": (k, n), "c": (m, n)}[fragment]
    stride = i.read_if(i.operands, I32) or b.constant(columns if layout == "row" else rows)
    attributes: dict[str, Any] = {**extents, "layout": layout, "eltype": element}
    if loads:
        type = F64 if registers == [F64] else struct(registers)
        loaded = b.value(
            "nvvm.wmma.load", address, stride, result=type, frag=fragment, **attributes
        )
        i.write_vector(target, b.members(loaded))
    else:
        b.create("nvvm.wmma.store", address, sources, stride, **attributes)


@instruction("wmma.mma")
def multiply_fragments(i: Instruction, b: Expansion) -> None:
    i.skip("sync aligned rn")
    attributes: dict[str, Any] = {f"layout{matrix}": i.require("row col") for matrix in "AB"}
    attributes |= _extents(i, "mnk")
    d, second = i.require(_ELEMENTS), i.require(_ELEMENTS)
    a = second if i.modifiers else "f16"  # which goes without saying
    if i.modifiers:
        i.require(a)
        second = i.require(_ELEMENTS)
    if second != d:
        raise Invalid("C and D must have one type")
    targets = as_list(i.next())
    sources = [value for each in (a, a, d) for value in i.read_vector(_register(each))]
    type = struct([_register(d)] * len(targets))
    product = b.value("nvvm.wmma.mma", sources, result=type, eltypeA=a, eltypeB=d, **attributes)
    i.write_vector(targets, b.members(product))


@instruction("wgmma.mma_async.sync.aligned")
def multiply_asynchronously(i: Instruction, b: Expansion) -> None:
    d, a, b_type = [i.require("f16 tf32 u8 s8 b1 bf16 e4m3 e5m2 f32 s32") for _ in "dab"]
    i.skip("and popc" if a == "b1" else "")
    targets = as_list(i.next())
    sums = b.struct([i.value_of(each, _register(d)) for each in targets])
    in_registers = bool(i.operands) and isinstance(i.operands[0], list)
    registers = i.read_vector(I32) if in_registers else []
    descriptors, keeps = (i.read_if(not in_registers, I64), i.read(I64)), i.read(I1)
    if in_registers and len(registers) != 4:
        raise Invalid("A must be four registers")
    attributes: dict[str, Any] = {
        "shape": ShapeAttr.of(**_extents(i, "mnk")),
        "typeD": d,
        "typeA": a,
        "typeB": b_type,
        **{f"scale{matrix}": "one" if d == "s32" else _sign(i) for matrix in "AB"},
        "satfinite": i.choice("satfinite") or None,
    }
    transposes = a in ("f16", "bf16")
    attributes["layoutA"] = "col" if transposes and not in_registers and i.immediate() else "row"
    attributes["layoutB"] = "row" if transposes and i.immediate() else "col"
    if in_registers or literal_value(keeps) is None:
        name, operands = "ptx.wgmma.mma_async", (sums, *descriptors, keeps, registers)
        product = b.value(name, *operands, result=sums.type, **attributes)
    else:
        attributes["scaleD"] = "one" if literal_value(keeps) else "zero"
        product = b.value(
            "nvvm.wgmma.mma_async", sums, *descriptors, result=sums.type, **attributes
        )
    i.write_vector(targets, b.members(product))


def _sign(i: Instruction) -> str:
    scale = i.immediate()
    if scale not in (1, -1):
        raise Invalid("a scale must be 1 or -1")
    return "one" if scale == 1 else "neg"
