"""The values that attributes stand for."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from barrierc.ir.builtin.attributes import ArrayAttr, FloatAttr, IntegerAttr, StringAttr
from barrierc.ir.builtin.elements import DenseElements, SparseElements
from barrierc.ir.builtin.shaped import element_of
from barrierc.ir.builtin.types import FloatType
from barrierc.ir.terms import Attribute, Type
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.values.composites import members_of
from barrierc.simulator.values.numbers import (
    Array,
    dtype_of,
    integer_dtype,
    shape_of,
    width_of,
)
from barrierc.simulator.values.unknown import Datum


def zero(type: Type) -> Datum:
    members = members_of(type)
    if members is not None:
        zeros = {member: zero(member) for member in set(members)}
        return tuple([zeros[member] for member in members])
    return np.zeros((1, *shape_of(type)), integer_dtype(width_of(type))).view(dtype_of(type))


def array_of(bits: Sequence[int], type: Type) -> Array:
    """A flat array of a scalar type, from integers or from the bits of floats."""
    width = width_of(type)
    modulus = 1 << width
    return np.array([each % modulus for each in bits], integer_dtype(width)).view(dtype_of(type))


def scalars_of(attribute: Attribute, type: Type) -> Array:
    """The elements of a number, a string or an elements attribute, flat, in a scalar type."""
    if isinstance(attribute, SparseElements):
        attribute = attribute.to_dense() or attribute
    if isinstance(attribute, IntegerAttr):
        return array_of([attribute.value], type)
    if isinstance(attribute, FloatAttr):
        bits = attribute.bits
        if isinstance(type, FloatType):
            bits = type.format.convert(bits, attribute.type.format)
        return array_of([bits], type)
    if isinstance(attribute, StringAttr):
        return array_of(attribute.value.encode(errors="surrogateescape"), type)
    if isinstance(attribute, DenseElements):
        values = array_of(attribute.values, type)
        return np.tile(values, attribute.type.element_count()) if attribute.is_splat else values
    raise Unsupported(f"a constant such as {str(attribute)[:40]} is not modelled")


def constant(attribute: Attribute, type: Type) -> Datum:
    members = members_of(type)
    if isinstance(attribute, ArrayAttr) and members is not None:
        return tuple(map(constant, attribute.elements, members))
    leaf = type
    while inner := members_of(leaf):
        leaf = inner[0]
    if members == []:
        return ()
    return _shaped(scalars_of(attribute, element_of(leaf)), type)


def _shaped(scalars: Array, type: Type) -> Datum:
    members = members_of(type)
    if members is None:
        return np.resize(scalars, (1, *shape_of(type)))
    parts = np.split(scalars, len(members)) if len(scalars) > 1 else [scalars] * len(members)
    return tuple(map(_shaped, parts, members))
