"""mma.sync: a warp's product of matrices in its registers; dense, sparse or scaled by blocks.

B is handled as its transpose, which lies in the lanes as A does.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import Final, NamedTuple

import numpy as np

from barrierc.dialects.nvgpu.matrices import FACTORS
from barrierc.dialects.nvvm.mma import A_TYPE, B_TYPE, FRAGMENTS, INTEGERS, element_held_in
from barrierc.hardware.chip import WARP_SIZE
from barrierc.ir.builtin.shaped import element_of
from barrierc.ir.builtin.types import I32
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.models import model
from barrierc.simulator.models.nvidia.matrices.elements import (
    BITS,
    accumulators,
    factors,
    scaled,
)
from barrierc.simulator.models.nvidia.matrices.fragments import (
    IN_QUAD,
    LANE,
    RegisterTypes,
    accumulator_layout,
    fragments_in,
    quad_layout,
)
from barrierc.simulator.runtime.compiler import Compiler, Operand
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.sync.rendezvous import gather_whole_warps
from barrierc.simulator.values.numbers import Array, shape_of, uniform
from barrierc.simulator.values.packing import caster, packed_size, packer, recut
from barrierc.simulator.values.products import Layout, multiply_add, transposed
from barrierc.simulator.values.unknown import (
    Datum,
    codes_of,
    concatenated,
    elementwise,
    higher,
    marked,
    rearranged,
    sample_of,
)

_WORD_BITS: Final = 32
_SCALE_OPERANDS: Final = ("scale{}Data", "byteId{}", "threadId{}")


class _Factor(NamedTuple):
    """A, or B transposed. Each element takes `width` bits of its register."""

    element: str
    width: int
    layout: Layout

    def matrices(self, fragments: Datum) -> Datum:
        return self.layout.matrices(factors(fragments, self.element, self.width))


def _factor(element: str, rows: int, columns: int, fragment_bytes: int) -> _Factor:
    width, rest = divmod(8 * fragment_bytes * WARP_SIZE, rows * columns)
    if rest or element not in BITS or width not in (BITS[element], max(BITS[element], 8)):
        raise Unsupported(f"these registers do not hold {rows}x{columns} elements of {element}")
    return _Factor(element, width, quad_layout(rows, columns, max(_WORD_BITS // width, 1)))


@cache
def _quad_pair_layout(form: str) -> Layout:
    """For m8n8k4 on f16, where lanes 4q to 4q + 3, and those 16 higher, do a product of their own.

    The four matrices lie one below the other.
    """
    four, eight = np.arange(4), np.arange(8)
    row, column = {
        "along k": (IN_QUAD, four),
        "across k": (four, IN_QUAD),
        "f16": (IN_QUAD, eight),
        "f32": ((LANE & 1) + (eight & 2), (eight & 5) + (LANE & 2)),
    }[form]
    return Layout(LANE // 4 % 4 * 8 + LANE // 16 * 4 + row, column)


def _in_fours(matrices: Datum) -> Datum:
    return rearranged(lambda array: array.reshape(-1, 8, array.shape[-1]), matrices)


def _by_quad(fragments: Datum) -> Datum:
    """With axes for the warp, the quad and the lane in it."""
    return rearranged(lambda array: array.reshape(-1, 8, 4, array.shape[-1]), fragments)


def _selector(lanes: Lanes, what: str, value: Datum, choices: range) -> int:
    (_, (number,)), *others = lanes.distinct(what, value)
    if others:
        raise Unsupported(f"{what} that differs between lanes is not modelled")
    if number not in choices:
        lanes.machine.misuse(lanes, f"{what} cannot be {number} for this shape and type")
    return number


def _kept_places(lanes: Lanes, width: int, pairs: int, metadata: Datum, selector: Datum) -> Datum:
    """For each row of a sparse A: where in its group of four each kept unit belongs.

    A row has `pairs` groups. A unit is 16 bits, or for elements of up to 8 bits a byte.
    """
    givers = pairs // 4  # of a quad's lanes, which has two rows
    first = givers * _selector(lanes, "a sparsity selector", selector, range(4 // givers))

    def arrange(places: Array) -> Array:
        chosen = places[:, :, first : first + givers]
        by_row = chosen.reshape(len(places), 8, -1, 2, 8 if width >= 16 else 16)
        return by_row.transpose(0, 3, 1, 2, 4).reshape(len(places), 16, -1)

    return rearranged(arrange, _by_quad(recut(fragments_in(lanes, [metadata]), 32, 2)))


def _expanded(lanes: Lanes, kept: Datum, width: int, metadata: Datum, selector: Datum) -> Datum:
    """A sparse A, with its zeros."""
    *leading, columns = sample_of(kept).shape
    units = columns * width // (16 if width >= 16 else 8)
    places = _kept_places(lanes, width, units // 2, metadata, selector)
    if width == _WORD_BITS:  # one of two elements is kept, as both of its halves
        places = elementwise(lambda a: a >> 1)(rearranged(lambda a: a[..., ::2], places))
    count = 1 if width == _WORD_BITS else 2
    is_there = sample_of(places).reshape(*leading, -1, count, 1) == np.arange(2 * count)

    def scatter(array: Array) -> Array:
        groups = array.reshape(*is_there.shape[:-1], 1, -1)
        placed = np.where(is_there[..., None], groups, 0).sum(-3, dtype=array.dtype)
        return np.asarray(placed.reshape(*leading, -1))

    dense, doubt = rearranged(scatter, kept), codes_of(places)
    doubt = doubt if doubt.__class__ is int else doubt.max(-1, keepdims=True)
    return marked(sample_of(dense), higher(codes_of(dense), doubt))


class _Product:
    """On fragments, which have a row for each active lane."""

    def __init__(
        self,
        shape: Sequence[int],
        elements: Sequence[str],
        sizes: Sequence[int],
        is_sparse: bool,
        saturates: bool,
    ) -> None:
        """`elements` are those of A, B and C, and `sizes` the bytes of a lane's fragments."""
        m, n, k = shape
        self.sums = elements[2]
        if m not in (8, 16) or n != 8 or 8 * sizes[2] * WARP_SIZE != m * n * BITS[self.sums]:
            raise Unsupported(f"no instruction has the shape m{m}n{n}k{k} and this accumulator")
        self.a = _factor(elements[0], m, k // 2 if is_sparse else k, sizes[0])
        self.b = _factor(elements[1], n, k, sizes[1])
        self.c = accumulator_layout(m, n)
        self.saturates = saturates
        self.counts_differences = False
        self.scale_format = ""
        self.scale_count = 0

    def __call__(
        self, lanes: Lanes, fragments: Sequence[Datum], sparsity: Sequence[Datum], scales: Datum
    ) -> Datum:
        a, b = self.a.matrices(fragments[0]), self.b.matrices(fragments[1])
        if sparsity:
            a = _expanded(lanes, a, self.a.width, *sparsity)
        if scales:
            a = scaled(a, self._scales(lanes, 2, *scales[:3]))
            b = scaled(b, self._scales(lanes, 1, *scales[3:]))
        if self.counts_differences:
            inverted = elementwise(lambda bits: 1 - bits)
            a, b = concatenated([a, inverted(a)], 2), concatenated([inverted(b), b], 2)
        c = self.c.matrices(accumulators(fragments[2], self.sums))
        return self.c.fragments(multiply_add(a, transposed(b), c, self.saturates))

    def _scales(self, lanes: Lanes, givers: int, data: Datum, byte: Datum, lane: Datum) -> Datum:
        """`givers` lanes of each quad hold the scales of a row each."""
        count = self.scale_count
        start = _selector(lanes, "a scale's byte", byte, range(0, 4, count))
        first = givers * _selector(lanes, "a scale's thread", lane, range(4 // givers))

        def arrange(scales: Array) -> Array:
            chosen = scales[:, :, first : first + givers, start : start + count]
            return chosen.swapaxes(1, 2).reshape(len(scales), -1, count)

        return rearranged(
            arrange, _by_quad(factors(fragments_in(lanes, [data]), self.scale_format))
        )


def _sums_in(type: Type) -> str:
    element = element_held_in(type, accumulates=True)
    if element is None:
        raise Unsupported(f"a product that accumulates in {type} is not modelled")
    return element


def _operands(op: Operation, *names: str) -> list[Operand]:
    return [op.value(name) for name in names if name in op.definition.operands]


def _quad_pair_product(op: Operation, c: Compiler) -> None:
    a_layout = _quad_pair_layout("along k" if op.get("layoutA") == "row" else "across k")
    b_layout = _quad_pair_layout("along k" if op.get("layoutB") == "col" else "across k")
    c_layout = _quad_pair_layout(_sums_in(op.type_of("operandC")))
    d_layout, result = _quad_pair_layout(_sums_in(op.result.type)), RegisterTypes(op.result.type)
    converted = elementwise(lambda sums: sums.astype(result.dtype))

    def step(lanes: Lanes, *groups: Sequence[Datum]) -> Datum:
        a, b, sums = [
            _in_fours(layout.matrices(fragments_in(lanes, registers)))
            for layout, registers in zip((a_layout, b_layout, c_layout), groups)
        ]
        product = multiply_add(a, transposed(b), converted(sums))
        return result.holding(lanes, d_layout.fragments(product))

    c.define(c.run(step, *[list(op.group(name)) for name in FRAGMENTS]))


@model("nvvm.mma.sync nvvm.mma.sp.sync nvvm.mma.block_scale nvvm.mma.sp.block_scale")
def multiply(op: Operation, c: Compiler) -> None:
    shape, fields = op.get("shape").extents(), op.definition.attributes
    c.wait(gather_whole_warps)
    if shape == (8, 8, 4) and op.get(A_TYPE) == "f16":
        _quad_pair_product(op, c)
        return
    groups = [list(op.group(name)) for name in FRAGMENTS]
    sparsity = _operands(op, "sparseMetadata", "sparsitySelector")
    scales = _operands(op, *[f.format(x) for x in "AB" for f in _SCALE_OPERANDS])
    product = _Product(
        shape,
        (op.get(A_TYPE), op.get(B_TYPE), _sums_in(op.result.type)),
        [sum(packed_size(each.type) for each in group) for group in groups],
        bool(sparsity),
        "intOverflowBehavior" in fields and op.get("intOverflowBehavior") == "satfinite",
    )
    product.counts_differences = "b1Op" in fields and op.get("b1Op") == "xor_popc"
    if scales:
        product.scale_format = op.get("blockScaleFormat")
        product.scale_count = int(op.get("scaleVecSize")[1])
    result = RegisterTypes(op.result.type)

    def step(lanes: Lanes, a: Datum, b: Datum, sums: Datum, *more: Datum) -> Datum:
        fragments = [fragments_in(lanes, each) for each in (a, b, sums)]
        return result.holding(lanes, product(lanes, fragments, *more))

    c.define(c.run(step, *groups, sparsity, scales))


@model("nvgpu.mma.sync nvgpu.mma.sp.sync")
def multiply_vectors(op: Operation, c: Compiler) -> None:
    matrices, type = op.operands[:3], op.result.type
    element = FACTORS.get(element_of(matrices[0].type), "")
    if type is not matrices[2].type:
        raise Unsupported("a product whose result has another type than C is not modelled")
    sparsity: list[Operand] = []
    if "sparseMetadata" in op.definition.operands:
        word = c.pure(caster(op.type_of("sparseMetadata"), I32), op.value("sparseMetadata"))
        sparsity = [word, uniform(op.get("sparsitySelector"), 32)]
    product = _Product(
        op.get("mmaShape"),
        (element, element, _sums_in(element_of(type))),
        [packed_size(each.type) for each in matrices],
        bool(sparsity),
        element in INTEGERS,
    )
    packers = [packer(each.type) for each in matrices]

    def step(lanes: Lanes, vectors: Sequence[Datum], sparsity: Sequence[Datum]) -> Datum:
        fragments = [pack(lanes.pick(each)) for pack, each in zip(packers, vectors)]
        sums = product(lanes, fragments, sparsity, ())
        return lanes.spread(rearranged(lambda array: array.reshape(-1, *shape_of(type)), sums))

    c.wait(gather_whole_warps)
    c.define(c.run(step, list(matrices), sparsity))
