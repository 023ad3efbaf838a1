"""PTX's conversions of floats, in pairs and of whole vectors (PTX ISA, "cvt")."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final

import numpy as np

from barrierc.dialects.nvvm import nvvm
from barrierc.dialects.nvvm.conversions import E8M0
from barrierc.ir.builtin.shaped import element_of, vector
from barrierc.ir.builtin.types import F32, I8, I16
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation
from barrierc.semantics.softfloat import NEAREST_EVEN
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.models import model
from barrierc.simulator.models.core.arithmetic import PTX_MODES
from barrierc.simulator.models.nvidia.barriers import optional
from barrierc.simulator.models.unmodelled import leave_uncomputed
from barrierc.simulator.runtime.compiler import Compiler, Operand, Register
from barrierc.simulator.values.floats import flushed
from barrierc.simulator.values.numbers import (
    Array,
    bits_of,
    dtype_of,
    float_info,
    from_bits,
    width_of,
)
from barrierc.simulator.values.packing import caster
from barrierc.simulator.values.rounding import TO_WHOLE, rounded, widened
from barrierc.simulator.values.unknown import elementwise, stacked

_PAIRS: Final = [name for name in nvvm.ops if name.startswith("nvvm.convert.") and "x2" in name]
_TF32_DROPS: Final = 13  # bits of an f32
_BYTES: Final = vector([2], I8)


def _attributes(op: Operation) -> dict[str, Any]:
    return {name: op.get(name) for name in op.definition.attributes}


def _rectified(numbers: Array) -> Array:
    return np.where(np.signbit(numbers) & ~np.isnan(numbers), 0, numbers)


def _to_power_of_two(numbers: Array, is_upward: bool, saturates: bool) -> Array:
    """The bits of an E8M0, which has neither sign nor zero."""
    logarithm = np.log2(np.abs(numbers))
    exponent = (np.ceil if is_upward else np.floor)(logarithm) + 127
    return np.where(np.isnan(numbers), 255, exponent.clip(0, 255 - saturates)).astype(np.uint8)


def _converter(op: Operation, type: Type) -> Callable[[Array], Array]:
    """To a float type, from any. Those of 8 bits and fewer saturate unless the op says not to."""
    modes, dtype = _attributes(op), dtype_of(type)
    mode = PTX_MODES.get(modes.get("rnd", ""), NEAREST_EVEN)
    saturates = modes.get("sat", "satfinite" if width_of(type) <= 8 else "") == "satfinite"

    def convert(numbers: Array) -> Array:
        exact = _rectified(widened(numbers)) if modes["relu"] else widened(numbers)
        if type is E8M0:
            return _to_power_of_two(exact, modes["rnd"] == "rp", saturates).view(dtype)
        if width_of(type) < 8:  # these have no NaN
            exact = np.where(np.isnan(exact), np.inf, exact)
        return rounded(exact, dtype, mode, saturates or width_of(type) < 8)

    return convert


def _laid_out(type: Type) -> Type:
    """How a pair of this type lies in a register: one of 6 bits takes a byte."""
    return _BYTES if width_of(type) == 6 else vector([2], type)


def _source_pair(op: Operation, c: Compiler) -> Operand:
    """Of two f32 operands, the first is the upper."""
    source, narrow = op.operands[0], _attributes(op).get("srcType")
    if source.type is F32:
        return c.pure(stacked, [op.operands[1], source])
    if narrow is None:
        return source
    pair = c.pure(caster(source.type, _laid_out(narrow)), source)
    return c.pure(elementwise(lambda a: from_bits(bits_of(a), narrow)), pair)


def _jittered(c: Compiler, pair: Operand, random: Operand, type: Type) -> Register:
    """Stochastic rounding adds a half of `random` to the bits that are lost, and cuts them off."""
    info = float_info(dtype_of(type))
    lost = float_info(dtype_of(F32)).nmant - info.nmant

    def jitter(numbers: Array, bits: Array) -> Array:
        exact = widened(numbers)
        unit = np.ldexp(1.0, np.maximum(np.frexp(exact)[1] - 1, info.minexp) - info.nmant)
        units = np.floor(np.abs(exact) / unit + (bits & (1 << lost) - 1) / (1 << lost))
        return np.asarray(np.copysign(units * unit, exact))

    return c.pure(elementwise(jitter), pair, c.pure(caster(random.type, vector([2], I16)), random))


@model(*_PAIRS)
def convert_pair(op: Operation, c: Compiler) -> None:
    if "s2f6" in op.name:
        leave_uncomputed(op, c, Unsupported(f"'{op.name}' is not modelled"))
        return
    pair, result = _source_pair(op, c), op.result.type
    type = _attributes(op).get("dstTy") or element_of(result)
    if scale := optional(op, "scaleFactor"):
        factors = c.pure(caster(I16, vector([2], E8M0)), scale)
        pair = c.pure(elementwise(lambda a, b: widened(a) * widened(b)), pair, factors)
    if random := optional(op, "random_bits"):
        pair = _jittered(c, pair, random, type)
    converted = c.pure(elementwise(_converter(op, type)), pair)
    c.define(c.pure(caster(_laid_out(type), result), converted))


@model("nvgpu.extf nvgpu.truncf")
def convert_elements(op: Operation, c: Compiler) -> None:
    if optional(op, "random_bits"):
        leave_uncomputed(op, c, Unsupported(f"this form of '{op.name}' is not modelled"))
    else:
        c.define(c.pure(elementwise(_converter(op, element_of(op.result.type))), op.operands[0]))


@model("nvvm.convert.float.to.tf32")
def to_tf32(op: Operation, c: Compiler) -> None:
    whole, largest = TO_WHOLE[PTX_MODES[op.get("rnd")]], 0x7F7F_E000
    rectifies, saturates = op.get("relu"), op.get("sat") == "satfinite"

    def convert(numbers: Array) -> Array:
        bits = bits_of(_rectified(numbers) if rectifies else numbers)
        magnitude = (
            whole((bits & 0x7FFF_FFFF) / (1 << _TF32_DROPS)).astype(np.uint32) << _TF32_DROPS
        )
        magnitude = np.minimum(magnitude, largest) if saturates else magnitude
        return np.where(np.isnan(numbers), 0x7FFF_E000, magnitude | bits & 1 << 31)

    c.define(c.pure(elementwise(convert), op.value("src")))


@model("nvgpu.rcp")
def reciprocal(op: Operation, c: Compiler) -> None:
    c.define(c.pure(elementwise(lambda a: flushed(1 / flushed(a))), op.operands[0]))
