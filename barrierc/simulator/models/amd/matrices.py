"""Matrix products across a wave, MFMA and WMMA, and dot products within a lane."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Final

import numpy as np

from barrierc.dialects.amdgpu.elements import E8M0, FP4, FP8, MATRIX_FORMATS
from barrierc.dialects.amdgpu.matrix_verifiers import elements_of, integer_modes
from barrierc.dialects.rocdl import rocdl
from barrierc.dialects.rocdl.arithmetic import DOTS
from barrierc.ir.builtin.shaped import element_of, total_bits, vector
from barrierc.ir.builtin.types import F32, F64, I8, I32, I64, bit_width, integer
from barrierc.ir.interfaces import MATRIX_PRODUCT
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.models import model
from barrierc.simulator.models.amd import fragments
from barrierc.simulator.models.amd.formats import (
    format_named,
    numbers_in,
    part_of,
    power_of_two,
    unpacked,
)
from barrierc.simulator.models.amd.fragments import CDNA_WAVE, Holders, gathered, scattered
from barrierc.simulator.models.unmodelled import leave_uncomputed
from barrierc.simulator.runtime.compiler import Compiler, Operand, Register
from barrierc.simulator.values.numbers import Array, dtype_of
from barrierc.simulator.values.packing import caster
from barrierc.simulator.values.products import multiply_add
from barrierc.simulator.values.rounding import rounded, widened
from barrierc.simulator.values.unknown import (
    Datum,
    elementwise,
    mixing,
    rearranged,
    where,
)

_NAME: Final = re.compile(r"\.(b?f\d\d|i32)(f32)?\.(\d+)x(\d+)x(\d+)\.?(.*?)(?:\.1k)?$")
_FORMATS: Final = {name: type for type, name in MATRIX_FORMATS.items()}
_GROUP, _KEPT = 4, 2  # a sparse matrix keeps two of every four elements

# The lane whose part of B each lane uses, for each `blgp`.
_B_LANES: Final[dict[str, Callable[[Array], Array]]] = {
    "none": lambda lane: lane,
    "bcast_first_32": lambda lane: lane % 32,
    "bcast_second_32": lambda lane: lane % 32 + 32,
    "rotate_16_right": lambda lane: (lane + 16) % 64,
    "bcast_first_16": lambda lane: lane % 16,
    "bcast_second_16": lambda lane: lane % 16 + 16,
    "bcast_third_16": lambda lane: lane % 16 + 32,
    "bcast_fourth_16": lambda lane: lane % 16 + 48,
}
_MODIFIERS: Final[dict[str, Callable[[Array], Array]]] = {
    "neg": np.negative,
    "abs": np.abs,
    "neg_abs": lambda numbers: -np.abs(numbers),
}
_SCALE_VALUES: Final[dict[str, Callable[[Array], Array]]] = {
    "e8": power_of_two,
    "e4m3": lambda bits: widened(bits.view(dtype_of(FP8))),
    "e5m3": lambda bits: np.where(
        bits == 255,
        np.nan,
        np.ldexp((bits & 7) + 8.0 * (bits > 7), np.maximum(bits >> 3, 1) - np.int32(18)),
    ),
}


@dataclass
class _Product:
    """One op of either dialect. `elements` are the types of A, B, C and the result."""

    op: Operation
    c: Compiler
    shape: tuple[int, int, int]
    elements: tuple[Type, Type, Type, Type]
    signs: tuple[bool, bool]
    wave: int

    def get(self, *names: str, default: Any = 0) -> Any:
        """The attribute that the op has under any of these names."""
        attributes = self.op.definition.attributes
        return next((self.op.get(name) for name in names if name in attributes), default)

    def collect(self, value: Operand, length: int, layout: Holders) -> Register:
        """A matrix for each wave and block."""
        if layout.elements.max() >= length or layout.lanes.max() >= self.wave:
            message = f"the operands of '{self.op.name}' are not those of {self.wave} lanes"
            raise Unsupported(message, "pass --target or --wave-size")
        table, threads, wave = layout.table(length), self.c.launch.thread_count, self.wave
        return self.c.pure(lambda value: gathered(value, table, threads, wave), value)

    def source(self, at: int, layout: Holders) -> Register:
        """A or B, with K as its last axis."""
        value = self.op.operands[at]
        return self.collect(*numbers_in(self.c, value, self.elements[at], self.signs[at]), layout)

    def width(self, at: int) -> int:
        return bit_width(self.elements[at])

    def modified(self, matrix: Register, modifier: str) -> Register:
        return (
            self.c.pure(elementwise(_MODIFIERS[modifier]), matrix)
            if modifier in _MODIFIERS
            else matrix
        )

    def finish(self, a: Register, b: Register, layout: Holders, modifier: str = "") -> None:
        """The sums are held transposed, so this computes B's columns times A's rows."""
        c, op, result = self.c, self.op, self.elements[3]
        sums, length = unpacked(c, op.operands[2], self.elements[2])
        table, threads = layout.table(length).ravel(), c.launch.thread_count
        order, is_held = np.zeros(self.wave * length, int), np.zeros(self.wave * length, bool)
        start = self.modified(self.collect(sums, length, layout), modifier)
        order[table], is_held[table] = np.arange(len(table)), True
        places, saturates = order.reshape(self.wave, length), bool(self.get("clamp"))

        def multiply(lanes: object, a: Datum, b: Datum, start: Datum) -> Datum:
            total = multiply_add(b, rearranged(lambda m: m.swapaxes(-1, -2), a), start, saturates)
            return scattered(total, places, threads)

        total = c.run(multiply, a, b, start)
        if not is_held.all():  # the other half of each register stays
            total = c.pure(where, is_held[None, :length], total, sums)
        if result is not self.elements[2]:
            total = c.pure(elementwise(lambda numbers: rounded(numbers, dtype_of(result))), total)
        packed = vector(length, result)
        c.define(
            total if packed is op.result.type else c.pure(caster(packed, op.result.type), total)
        )


def _signs(op: Operation) -> tuple[bool, bool]:
    """Integers are signed unless the op has a way to say otherwise."""
    attributes = op.definition.attributes
    if "unsignedA" in attributes:
        modes = integer_modes(op.signature)
        return modes["signA"], modes["signB"]
    return (op.get("signA"), op.get("signB")) if "signA" in attributes else (True, True)


def _product_of(op: Operation, c: Compiler, wave: int) -> _Product:
    if op.definition.dialect == "amdgpu":
        a, b = [I8 if each in (I32, I64) else each for each in elements_of(op.signature)[:2]]
        sums, shape = element_of(op.result.type), (op.get("m"), op.get("n"), op.get("k"))
        return _Product(op, c, shape, (a, b, sums, sums), _signs(op), wave)
    found = _NAME.search(op.name)
    assert found is not None
    kind, widens, m, n, k, sources = found.groups()
    result = I32 if kind == "i32" else format_named(c, kind)
    sums = F32 if widens and element_of(op.type_of("c")) is F32 else result
    attributes = op.definition.attributes
    if sources == "f8f6f4":
        a, b = [
            _FORMATS[op.get(each)]
            for each in ("fmtA", "fmtB", "cbsz", "blgp")
            if each in attributes
        ]
    else:
        names = re.split("[._]", sources)
        a, b = [FP4 if name == "f4" else format_named(c, name) for name in (names[0], names[-1])]
    return _Product(op, c, (int(m), int(n), int(k)), (a, b, sums, result), _signs(op), wave)


def _rocdl_products(*families: str) -> list[str]:
    products = [each.name for each in rocdl.load_all().ops.values() if each.has(MATRIX_PRODUCT)]
    return [name for name in products if re.split(r"\.(?:b?f\d|i32)", name)[0][6:] in families]


# Sparse and scaled sources


def _expanded(kept: Array, places: Array) -> Array:
    dense = np.where(places[..., None] == np.arange(_GROUP), widened(kept)[..., None], 0)
    pairs = dense.reshape(*kept.shape[:-1], -1, _KEPT, _GROUP).sum(-2)
    return np.asarray(pairs.reshape(*kept.shape[:-1], -1).astype(kept.dtype))


def _sparse_source(product: _Product, layout: Holders, index_layout: Holders) -> Register:
    """Two bits for each element of A give its place in its group."""
    c = product.c
    places = product.collect(*unpacked(c, product.op.operands[3], integer(2)), index_layout)
    return c.pure(mixing(_expanded, 3), product.source(0, layout), places)


def _scaled(
    product: _Product, matrix: Register, scales: Value, layout: Holders, format: str
) -> Register:
    """`layout` places a scale's byte for each block along K."""
    c, decode = product.c, _SCALE_VALUES[format]
    block = product.shape[2] // layout.lanes.shape[2]
    bytes = part_of(c, scales, I8, 8, 0)
    by_block = c.pure(elementwise(decode), product.collect(bytes, 8, layout))
    factors = c.pure(lambda scales: rearranged(lambda a: a.repeat(block, -1), scales), by_block)
    return c.pure(elementwise(lambda numbers, factors: widened(numbers) * factors), matrix, factors)


def _scale_operands(op: Operation) -> list[Value]:
    return op.operands[3:5]


# MFMA


def _mfma_of(op: Operation, c: Compiler) -> _Product:
    if c.chip.lanes != CDNA_WAVE:
        raise Unsupported(f"'{op.name}' needs waves of {CDNA_WAVE} lanes")
    return _product_of(op, c, CDNA_WAVE)


def _truncated(numbers: Array) -> Array:
    """An xf32 has ten bits of mantissa."""
    return np.asarray(numbers.view(np.uint32) & 0xFFFF_E000).view(np.float32)


@model("amdgpu.mfma", *_rocdl_products("mfma"))
def mfma(op: Operation, c: Compiler) -> None:
    product = _mfma_of(op, c)
    size, _, depth = product.shape
    blocks = total_bits(op.result.type) // product.width(2) * CDNA_WAVE // size**2
    first, second = [fragments.mfma_source(size, depth, blocks, product.width(at)) for at in (0, 1)]
    if product.elements[2] is F64:
        flags = op.get("blgp")
        negates = [f"neg_{each}" in flags or product.get(f"negate{each.upper()}") for each in "abc"]
    else:
        if op.get("cbsz") not in (0, blocks.bit_length() - 1):  # AMD's guide and its tools differ
            leave_uncomputed(op, c, Unsupported("a broadcast to only some blocks is not modelled"))
            return
        negates, span = [False] * 3, CDNA_WAVE >> op.get("cbsz")
        first = first._replace(lanes=first.lanes % span + op.get("abid") * span % CDNA_WAVE)
        second = second._replace(lanes=_B_LANES[op.get("blgp")](second.lanes))
    a, b = [
        product.modified(product.source(at, layout), "neg" * negates[at])
        for at, layout in enumerate((first, second))
    ]
    if product.elements[0] is F32 and total_bits(op.operands[0].type) == 64:
        a, b = [c.pure(elementwise(_truncated), each) for each in (a, b)]
    product.finish(a, b, fragments.mfma_sums(size, blocks, product.width(2)), "neg" * negates[2])


@model("amdgpu.sparse_mfma", *_rocdl_products("smfmac"))
def sparse_mfma(op: Operation, c: Compiler) -> None:
    """A word holds several sets of indices, of which `abid` picks one."""
    product = _mfma_of(op, c)
    (size, _, depth), width = product.shape, product.width(0)
    kept = fragments.mfma_source(size, depth // _KEPT, 1, width, is_sparse=True)
    first = 0 if op.get("cbsz") else op.get("abid") * (kept.elements.max() + 1) % 16
    a = _sparse_source(product, kept, kept._replace(elements=kept.elements + first))
    b = product.source(1, fragments.mfma_source(size, depth, 1, width))
    product.finish(a, b, fragments.mfma_sums(size, 1, 32))


@model("amdgpu.scaled_mfma", *_rocdl_products("mfma.scale"))
def scaled_mfma(op: Operation, c: Compiler) -> None:
    """Each group of lanes has the scales of 32 elements along K."""
    product = _mfma_of(op, c)
    size, _, depth = product.shape
    scales, sources = fragments.mfma_source(size, depth // 32, 1, 8), []
    # LLVM picks the instruction that has no scales where both are the constant 0.
    constants = [c.constant(each) for each in _scale_operands(op)]
    is_unscaled = op.definition.dialect == "rocdl" and all(
        each.__class__ is np.ndarray and each.tolist() == [0] for each in constants
    )
    for at, (name, value) in enumerate(zip("AB", _scale_operands(op))):
        matrix = product.source(at, fragments.mfma_source(size, depth, 1, product.width(at)))
        byte = scales._replace(
            elements=scales.elements + product.get(f"opsel{name}", f"scalesIdx{name}")
        )
        sources.append(matrix if is_unscaled else _scaled(product, matrix, value, byte, "e8"))
    product.finish(sources[0], sources[1], fragments.mfma_sums(size, 1, 32))


# WMMA


def _is_gfx11(product: _Product) -> bool:
    """There each lane holds a whole row of A."""
    return total_bits(product.op.operands[0].type) == product.shape[2] * product.width(0)


def _run_of(depth: int, width: int) -> int:
    """Of a dense source in a wave of 32: each lane has two runs of at most 16 bytes, or one."""
    return (
        depth // 2 if depth * width <= 128 else min(depth // 4, 128 // width if width >= 8 else 32)
    )


def _gfx12_layout(product: _Product, at: int, depth: int, run: int = 0) -> Holders:
    width = product.width(at)
    run = run or _run_of(depth, width)
    return fragments.gfx12_source(product.shape[at], depth, run, product.wave, width)


def _finish_gfx12(product: _Product, a: Register, b: Register) -> None:
    layout = fragments.gfx12_sums(product.shape[0], product.wave)
    product.finish(a, b, layout, product.get("modC", default=""))


@model("amdgpu.wmma", *_rocdl_products("wmma"))
def wmma(op: Operation, c: Compiler) -> None:
    product = _product_of(op, c, c.chip.lanes)
    if not _is_gfx11(product) or c.chip.generation > 11:
        a, b = [product.source(at, _gfx12_layout(product, at, product.shape[2])) for at in (0, 1)]
        _finish_gfx12(product, a, b)
        return
    a, b = [product.source(at, fragments.gfx11_source()) for at in (0, 1)]
    layout = fragments.gfx11_sums(product.wave)
    if product.width(2) == 16:
        half = product.get("opsel", "subwordOffset")
        layout = layout._replace(elements=2 * layout.elements + half)
    product.finish(a, b, layout)


@model("amdgpu.sparse_wmma", *_rocdl_products("swmmac"))
def sparse_wmma(op: Operation, c: Compiler) -> None:
    """The indices lie beside their elements, but on gfx1250 each half of the wave has one run."""
    product = _product_of(op, c, c.chip.lanes)
    depth, width = product.shape[2] // _KEPT, product.width(0)
    run = _run_of(depth, width) if width > 4 else 8
    kept = _gfx12_layout(product, 0, depth, run)
    indices = _gfx12_layout(product, 0, depth, depth // 2) if depth * width > 256 else kept
    a = _sparse_source(product, kept, indices)
    _finish_gfx12(product, a, product.source(1, _gfx12_layout(product, 1, 2 * depth, 2 * run)))


@model("amdgpu.scaled_wmma", *_rocdl_products("wmma.scale", "wmma.scale16"))
def scaled_wmma(op: Operation, c: Compiler) -> None:
    """One lane has all the scales of a row."""
    product, sources = _product_of(op, c, c.chip.lanes), []
    for at, (name, value) in enumerate(zip("AB", _scale_operands(op))):
        if op.definition.dialect == "rocdl":
            is_upper, format = op.get(f"scale{name}Type") == "row1", op.get(f"fmtScale{name}")
        else:
            is_upper = op.get(f"{name.lower()}_first_scale_lane") > 0
            format = "e8" if element_of(value.type) is E8M0 else "e4m3"
        size, count = product.shape[at], total_bits(value.type) // 8
        scales = fragments.dealt(size, count, count, [int(is_upper and size == 16)])
        matrix = product.source(at, _gfx12_layout(product, at, product.shape[2]))
        sources.append(_scaled(product, matrix, value, scales, format))
    _finish_gfx12(product, *sources)


# Within a lane


def _dot_elements(op: Operation, c: Compiler) -> list[tuple[Type, bool]]:
    """The type of each source's elements, and whether they are signed."""
    if op.definition.dialect == "amdgpu":
        return list(zip(elements_of(op.signature), _signs(op)))
    stem, *formats = op.name.split(".")[1:]
    if stem == "fdot2":
        return [(element_of(op.type_of("a")), True)] * 2
    if formats:
        return [(format_named(c, name), True) for name in formats[1:]]
    return [(integer(32 // int(stem[-1])), sign and stem[0] == "s") for sign in _signs(op)]


@model("amdgpu.dot", *[f"rocdl.{name}" for name in DOTS])
def dot(op: Operation, c: Compiler) -> None:
    """With `clamp`, an integer sum saturates, and a float stays between 0 and 1."""
    elements = _dot_elements(op, c)
    a, b = [numbers_in(c, value, *each)[0] for value, each in zip(op.operands, elements)]
    clamps = "clamp" in op.definition.attributes and op.get("clamp")
    is_unsigned = not any(is_signed for _, is_signed in elements)

    def compute(a: Array, b: Array, start: Array) -> Array:
        products = (widened(a) * widened(b)).sum(1)
        if start.dtype != np.uint32:
            total = products + widened(start)
            return rounded(np.nan_to_num(total).clip(0, 1) if clamps else total, start.dtype)
        limits = np.iinfo(np.uint32 if is_unsigned else np.int32)
        total = products.astype(np.int64) + start.view(limits.dtype)
        return np.asarray(total.clip(limits.min, limits.max) if clamps else total).astype(np.uint32)

    c.define(c.pure(mixing(compute), a, b, op.operands[2]))
