"""The functions on whole memrefs that MLIR's runner libraries offer to tests."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import product
from typing import Final

import numpy as np

from barrierc.ir.builtin.shaped import MemRefType
from barrierc.ir.builtin.types import BF16, F16, F32, F64, I8, I16, I32, I64, INDEX
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.memory import accesses
from barrierc.simulator.memory.typed import loader
from barrierc.simulator.models import model
from barrierc.simulator.models.host.launches import fill
from barrierc.simulator.models.host.output import decoded, encoded, nested, number_texts
from barrierc.simulator.models.memref.copies import copy_elements, runs_of
from barrierc.simulator.runtime.compiler import Compiler, Register
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.values.memrefs import HIGHEST_RANK, MemRef
from barrierc.simulator.values.numbers import Array, dtype_of, signed, uniform
from barrierc.simulator.values.pointers import displaced
from barrierc.simulator.values.unknown import Datum

_ELEMENTS: Final[dict[str, Type]] = {
    "I8": I8,
    "I16": I16,
    "I32": I32,
    "I64": I64,
    "Ind": INDEX,
    "BF16": BF16,
    "F16": F16,
    "F32": F32,
    "F64": F64,
}
_TOLERANCES: Final[dict[Type, float]] = {F32: 1e-6, F64: 1e-12}  # relative; others must be equal
_C_INTERFACE: Final = "_mlir_ciface_"


def _names(*parts: Sequence[str]) -> list[str]:
    return ["@" + "".join(each) for each in product(*parts)]


def _element_named(op: Operation) -> Type:
    return next(type for name, type in _ELEMENTS.items() if op.get("callee").endswith(name))


def _word(c: Compiler, lanes: Lanes, pointer: Datum, at: int) -> Datum:
    return loader(c.layout, I64)(lanes, displaced(pointer, uniform(8 * at)))


def _described(c: Compiler, rank: Register, descriptor: Register) -> Register:
    """An unranked memref as it is after lowering, with a ranked descriptor in memory."""

    def read(lanes: Lanes, rank: Datum, descriptor: Datum) -> MemRef:
        count = int(lanes.known(rank, "the rank of a memref").max())
        if count > HIGHEST_RANK:
            raise Unsupported(f"a memref of rank {count} is not modelled")
        base, offset, *rest = [_word(c, lanes, descriptor, at) for at in range(1, 3 + 2 * count)]
        return MemRef(base, offset, tuple(rest[:count]), tuple(rest[count:]))

    return c.run(read, rank, descriptor)


def _memrefs(c: Compiler, operands: Sequence[Value]) -> list[Register]:
    """Each comes as itself, as a rank and a descriptor, or as a pointer to those two."""
    found, remaining = [], iter(operands)
    for operand in remaining:
        if isinstance(operand.type, MemRefType):
            found.append(c.register(operand))
        elif operand.type is I64:
            found.append(_described(c, c.register(operand), c.register(next(remaining))))
        else:
            parts = [c.run(partial(_word, c), operand, at) for at in range(2)]
            found.append(_described(c, *parts))
    return found


def _require_host(op: Operation, c: Compiler) -> None:
    if not c.launch.is_host:
        raise Unsupported(f"@{op.get('callee')} is for host code only")


def _numbers(lanes: Lanes, values: Sequence[Datum]) -> list[int]:
    return [int(signed(lanes.known(each, "the shape of a memref"))[0]) for each in values]


def _contents(lanes: Lanes, memref: MemRef, type: Type) -> Array:
    dtype, shape = dtype_of(type), _numbers(lanes, memref.sizes)
    for threads, (pointers,), size in runs_of(lanes, dtype.itemsize, memref):
        data = accesses.read(lanes, threads, pointers, size)
        return lanes.certain(data, threads, "a memref's contents").view(dtype).reshape(shape)
    return np.zeros([max(each, 0) for each in shape], dtype)


def _heading(lanes: Lanes, memref: MemRef) -> str:
    base, offset = _numbers(lanes, [memref.base, memref.offset])
    sizes, strides = _numbers(lanes, memref.sizes), _numbers(lanes, memref.strides)
    layout = f"rank = {len(sizes)} offset = {offset} sizes = {sizes} strides = {strides}"
    return f"Memref base@ = {base:#x} {layout}"


def _data_text(numbers: Array, type: Type) -> str:
    """C++ prints an 8-bit integer as a character."""

    def bracketed(parts: list[str], depth: int) -> str:
        separator = ", " + "\n" * (depth < numbers.ndim) + " " * depth
        return f"[{separator.join(parts)}]"

    if type is I8:
        texts = [decoded(bytes([each])) for each in numbers.ravel().tolist()]
    else:
        texts = number_texts(type)(numbers)
    return nested(texts, numbers.shape or (1,), bracketed)


_RANKS: Final = [f"{rank}d" for rank in range(5)]


@model(
    *_names(["", _C_INTERFACE], ["printMemref", "printMemrefShape"], list(_ELEMENTS)),
    *_names(["printMemref"], _RANKS, list(_ELEMENTS)),
)
def print_memref(op: Operation, c: Compiler) -> None:
    type, name = _element_named(op), op.get("callee")
    is_ranked = any(rank in name for rank in _RANKS)
    if is_ranked and not isinstance(op.operands[0].type, MemRefType):
        raise Unsupported(f"@{name} is modelled only for a memref")

    def write(lanes: Lanes, memref: MemRef) -> None:
        lanes.require_certain()
        text = ("" if is_ranked else "Unranked ") + _heading(lanes, memref)
        if "Shape" not in name:
            text += f" data = \n{_data_text(_contents(lanes, memref, type), type)}"
        lanes.machine.write(encoded(f"{text}\n"))

    if not c.machine.allows_unknown:
        _require_host(op, c)
        c.run(write, *_memrefs(c, op.operands))


@model(*_names(["", _C_INTERFACE], ["verifyMemRef"], list(_ELEMENTS)))
def verify_memref(op: Operation, c: Compiler) -> None:
    """Gives the number of elements that differ, or -1 if the layouts do."""
    type = _element_named(op)

    def compare(lanes: Lanes, *memrefs: MemRef) -> Array:
        layouts = [_numbers(lanes, [each.offset, *each.sizes, *each.strides]) for each in memrefs]
        if layouts[0] != layouts[1]:
            return uniform(-1)
        actual, expected = [_contents(lanes, each, type) for each in memrefs]
        agrees = actual == expected
        if type in _TOLERANCES:
            is_close = abs(actual - expected) <= _TOLERANCES[type] * abs(expected)
            agrees = is_close & np.isfinite(actual) & np.isfinite(expected)
        return uniform(int(np.count_nonzero(~agrees)))

    _require_host(op, c)
    if c.machine.allows_unknown:
        c.define(c.unknown(I64, "a comparison of memrefs"))
    else:
        c.define(c.run(compare, *_memrefs(c, op.operands)))


@model("@memrefCopy")
def copy_memref(op: Operation, c: Compiler) -> None:
    def copy(lanes: Lanes, unit: Datum, source: MemRef, target: MemRef) -> None:
        copy_elements(lanes, int(lanes.known(unit, "an element's size")[0]), source, target)

    c.run(copy, op.operands[0], *_memrefs(c, op.operands[1:]))


_DIMENSIONS: Final = ["1D", "2D", "3D"]


@model(
    *_names(["fillResource"], _DIMENSIONS, ["Float", "Int", "Int8"]),
    *_names(["fillF32Buffer", "fillI32Buffer"], _DIMENSIONS),
)
def fill_memref(op: Operation, c: Compiler) -> None:
    if len(op.operands) != 2 or not isinstance(op.operands[0].type, MemRefType):
        raise Unsupported(f"@{op.get('callee')} is modelled only for a memref")
    fill(c, *op.operands)


@model(*_names(["mgpuMemGetDeviceMemRef1d"], ["Float", "Int32"]))
def device_memref(op: Operation, c: Compiler) -> None:
    if len(op.operands) != 1:
        raise Unsupported(f"@{op.get('callee')} is modelled only for a memref")
    c.define(op.operands[0])
