"""How NumPy holds each scalar type, and the constants of any type.

An integer is unsigned, in the narrowest dtype that has room, and its spare bits are zero. `i1` is
`bool`, anything past 64 bits a Python int, and a pointer or an opaque handle 64 bits.
"""

from __future__ import annotations

from functools import cache
from importlib import import_module
from math import prod
from typing import Any, Final

import numpy as np

from barrierc.dialects.spirv.types import CooperativeMatrixType
from barrierc.ir.builtin.shaped import VectorType, element_of
from barrierc.ir.builtin.types import FloatType, IntegerType
from barrierc.ir.terms import Type
from barrierc.simulator.faults import Unsupported

Array = np.ndarray[Any, np.dtype[Any]]
DType = np.dtype[Any]

MOST_ELEMENTS: Final = 1 << 16  # of one thread's vector
WIDEST_INTEGER: Final = 4096

UNSIGNED: Final[dict[int, DType]] = {size: np.dtype(f"u{size}") for size in (1, 2, 4, 8)}
SIGNED: Final[dict[int, DType]] = {size: np.dtype(f"i{size}") for size in (1, 2, 4, 8)}
POINTER: Final = UNSIGNED[8]
BOOL: Final[DType] = np.dtype(bool)
WIDE: Final[DType] = np.dtype(object)
_NUMPY_FLOATS: Final = {"f16": "float16", "f32": "float32", "f64": "float64"}
FLOATS: Final = {  # the name in NumPy or in ml_dtypes
    **_NUMPY_FLOATS,
    "bf16": "bfloat16",
    **{
        f"f{bits}{name}": f"float{bits}_{name.lower()}"
        for bits, names in {
            8: "E5M2 E4M3 E4M3FN E5M2FNUZ E4M3FNUZ E4M3B11FNUZ E3M4 E8M0FNU",
            6: "E2M3FN E3M2FN",
            4: "E2M1FN",
        }.items()
        for name in names.split()
    },
}
_WITH_LANES: Final = (VectorType, CooperativeMatrixType)


def width_of(type: Type) -> int:
    """The bits of one element in a register."""
    element = element_of(type) if isinstance(type, _WITH_LANES) else type
    return element.width if isinstance(element, (IntegerType, FloatType)) else 64


def shape_of(type: Type) -> tuple[int, ...]:
    return type.shape if isinstance(type, VectorType) else ()


@cache
def require_followable(type: Type) -> None:
    if prod(shape_of(type)) > MOST_ELEMENTS or width_of(type) > WIDEST_INTEGER:
        raise Unsupported(f"a value of type {type} is too large to follow")
    if not width_of(type):
        raise Unsupported(f"the type {type} is not modelled")
    if any(getattr(type, "scalable", ())):
        raise Unsupported("scalable vectors are not modelled")


@cache
def float_dtype(name: str) -> DType:
    """Importing ml_dtypes takes longer than most kernels do, so only its own types pay for it."""
    library = np if name in _NUMPY_FLOATS else import_module("ml_dtypes")
    dtype: DType = np.dtype(getattr(library, FLOATS[name]))
    return dtype


@cache
def float_info(dtype: DType) -> Any:
    return (np if dtype.name in _NUMPY_FLOATS.values() else import_module("ml_dtypes")).finfo(dtype)


def integer_dtype(width: int) -> DType:
    if width == 1:
        return BOOL
    return next((dtype for size, dtype in UNSIGNED.items() if width <= 8 * size), WIDE)


def dtype_of(type: Type) -> DType:
    """Of a scalar, or of a vector's elements."""
    element = element_of(type) if isinstance(type, _WITH_LANES) else type
    if not isinstance(element, FloatType):
        return integer_dtype(width_of(element))
    if element.name not in FLOATS:
        raise Unsupported(f"the type {element} is not modelled")
    return float_dtype(element.name)


def wrapped(numbers: Array, width: int) -> Array:
    """Integers of any dtype, cut down to a width."""
    dtype = integer_dtype(width)
    if dtype is BOOL:
        return numbers if numbers.dtype == BOOL else (numbers & 1).astype(BOOL)
    if dtype is WIDE or numbers.dtype == WIDE:
        exact = (numbers.view(np.uint8) if numbers.dtype == BOOL else numbers).astype(WIDE)
        return np.asarray(exact & (1 << width) - 1).astype(dtype)
    numbers = numbers.astype(dtype, copy=False)
    return numbers if width == 8 * dtype.itemsize else numbers & (1 << width) - 1


def signed(numbers: Array, width: int = 0) -> Array:
    """The same bits read as two's complement. `width` defaults to the whole dtype."""
    if numbers.dtype == BOOL:
        return -numbers.view(np.int8)
    if numbers.dtype == WIDE:
        half = 1 << width >> 1
        return np.asarray((numbers ^ half) - half)
    viewed = numbers.view(SIGNED[numbers.itemsize])
    spare = 8 * numbers.itemsize - width if width else 0
    return viewed << spare >> spare if spare else viewed


def bits_of(numbers: Array) -> Array:
    """Floats as the integers of their bits; integers as they are."""
    return numbers if numbers.dtype.kind in "buO" else numbers.view(UNSIGNED[numbers.itemsize])


def from_bits(bits: Array, type: Type) -> Array:
    """Integers of any dtype as the bits of a scalar type, or of a vector's elements."""
    return wrapped(bits, width_of(type)).view(dtype_of(type))


def uniform(number: int, width: int = 64) -> Array:
    """An integer that every thread holds."""
    return np.array([number % (1 << width)], integer_dtype(width))
