"""Arithmetic that no other dialect has: packing, integer dot products, and the rest of GLSL's."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

import numpy as np

from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.tree import Operation
from barrierc.simulator.models import model
from barrierc.simulator.models.spirv.layouts import store_of
from barrierc.simulator.models.spirv.memory import placement_of
from barrierc.simulator.models.spirv.texels import Channel
from barrierc.simulator.runtime.compiler import Compiler
from barrierc.simulator.values.floats import flushed
from barrierc.simulator.values.numbers import (
    Array,
    bits_of,
    dtype_of,
    float_dtype,
    shape_of,
    signed,
    width_of,
    wrapped,
)
from barrierc.simulator.values.packing import regrouped
from barrierc.simulator.values.rounding import rounded, widened
from barrierc.simulator.values.unknown import elementwise, mixing

_PACKINGS: Final = {
    "Snorm4x8": Channel("snorm", 8),
    "Unorm4x8": Channel("unorm", 8),
    "Snorm2x16": Channel("snorm", 16),
    "Unorm2x16": Channel("unorm", 16),
    "Half2x16": Channel("float", 16),
    "Double2x32": Channel("uint", 32),
}


@model(*[f"spirv.GL.Pack{name}" for name in _PACKINGS])
def pack(op: Operation, c: Compiler) -> None:
    channel, type = _PACKINGS[op.name.removeprefix("spirv.GL.Pack")], op.result.type

    def packed(lanes: Array) -> Array:
        bits = regrouped(channel.encode(lanes), channel.width, width_of(type))
        return bits[:, 0].view(dtype_of(type))

    c.define(c.pure(mixing(packed), op.operands[0]))


@model(*[f"spirv.GL.Unpack{name}" for name in _PACKINGS])
def unpack(op: Operation, c: Compiler) -> None:
    channel = _PACKINGS[op.name.removeprefix("spirv.GL.Unpack")]

    def unpacked(word: Array) -> Array:
        bits = regrouped(bits_of(word)[:, None], 8 * word.itemsize, channel.width)
        return channel.decode(bits, dtype_of(op.result.type))

    c.define(c.pure(mixing(unpacked), op.operands[0]))


def _to_tf32(numbers: Array) -> Array:
    bits = bits_of(numbers)
    nearest = (bits + 0xFFF + (bits >> 13 & 1)) >> 13 << 13
    return np.where(np.isfinite(numbers), nearest.view(np.float32), numbers)


_CONVERSIONS: Final[dict[str, Callable[[Array], Array]]] = {
    "spirv.INTEL.ConvertFToBF16": lambda a: bits_of(rounded(a, float_dtype("bf16"))),
    "spirv.INTEL.ConvertBF16ToF": lambda a: a.view(float_dtype("bf16")).astype(np.float32),
    "spirv.INTEL.RoundFToTF32": _to_tf32,
    "spirv.QuantizeToF16": lambda a: flushed(a.astype(np.float16)).astype(np.float32),
}


@model(*_CONVERSIONS)
def convert(op: Operation, c: Compiler) -> None:
    c.define(c.pure(elementwise(_CONVERSIONS[op.name]), op.operands[0]))


_DOT_SIGNS: Final = {"SDot": (True, True), "UDot": (False, False), "SUDot": (True, False)}


@model(*[f"spirv.{name}{suffix}" for name in _DOT_SIGNS for suffix in ("", "AccSat")])
def integer_dot(op: Operation, c: Compiler) -> None:
    signs = _DOT_SIGNS[op.name.removeprefix("spirv.").removesuffix("AccSat")]
    width, is_packed = width_of(op.result.type), not isinstance(op.operands[0].type, VectorType)
    low = -(1 << width - 1) if signs[0] else 0

    def exact(numbers: Array, is_signed: bool) -> Array:
        return (signed(numbers) if is_signed else numbers).astype(
            np.int64 if width < 64 else object
        )

    def dot(a: Array, b: Array, *addend: Array) -> Array:
        factors = [regrouped(each[:, None], 32, 8) if is_packed else each for each in (a, b)]
        total = (exact(factors[0], signs[0]) * exact(factors[1], signs[1])).sum(1)
        if addend:
            total = np.clip(total + exact(addend[0], signs[0]), low, low + (1 << width) - 1)
        return wrapped(total, width)

    c.define(c.pure(mixing(dot), *op.operands))


def _dot(a: Array, b: Array) -> Array:
    return np.asarray((a * b).sum(1, keepdims=True))


def _refract(incident: Array, normal: Array, ratio: Array) -> Array:
    cosine = _dot(normal, incident)
    k = 1 - ratio * ratio * (1 - cosine * cosine)
    return np.where(k < 0, 0, ratio * incident - (ratio * cosine + np.sqrt(k)) * normal)


_GEOMETRY: Final[dict[str, Callable[..., Array]]] = {
    "spirv.GL.FaceForward": lambda n, i, reference: np.where(_dot(reference, i) < 0, n, -n),
    "spirv.GL.Refract": _refract,
}


@model(*_GEOMETRY)
def geometry(op: Operation, c: Compiler) -> None:
    function, type = _GEOMETRY[op.name], op.result.type

    def compute(*operands: Array) -> Array:
        result = function(*[widened(each).reshape(len(each), -1) for each in operands])
        return rounded(result, dtype_of(type)).reshape(-1, *shape_of(type))

    c.define(c.pure(mixing(compute), *op.operands))


def _modf(numbers: Array) -> tuple[Array, Array]:
    fraction, whole = np.modf(numbers)
    return fraction, whole


def _frexp(numbers: Array) -> tuple[Array, Array]:
    fraction, exponent = np.frexp(numbers)
    return fraction, wrapped(exponent, 32)


_SPLITS: Final = {"spirv.GL.Modf": _modf, "spirv.GL.ModfStruct": _modf, "spirv.GL.Frexp": _frexp}


@model(*_SPLITS)
def split(op: Operation, c: Compiler) -> None:
    """The second part goes through the pointer, if there is one."""
    function, (number, *pointers) = _SPLITS[op.name], op.operands
    first = c.pure(elementwise(lambda a: function(a)[0]), number)
    second = c.pure(elementwise(lambda a: function(a)[1]), number)
    for pointer in pointers:
        c.run(store_of(placement_of(c, pointer)), pointer, second)
    c.define(first if pointers else [first, second])
