"""The small number formats of images and of GLSL's packing functions."""

from __future__ import annotations

import re
from typing import Final, NamedTuple

import numpy as np

from barrierc.dialects.spirv.types import ImageType
from barrierc.ir.builtin.types import FloatType
from barrierc.simulator.values.numbers import (
    Array,
    DType,
    bits_of,
    float_dtype,
    signed,
    wrapped,
)
from barrierc.simulator.values.rounding import rounded

_FORMAT: Final = re.compile(r"(R|Rg|Rgba)(\d+)(f|i|ui|Snorm|)")
_KINDS: Final = {"f": "float", "i": "sint", "ui": "uint", "Snorm": "snorm", "": "unorm"}


class Channel(NamedTuple):
    """`kind` is one of float, sint, uint, and snorm and unorm, which stand for at most 1."""

    kind: str
    width: int

    def _one(self) -> int:
        return (1 << self.width - (self.kind == "snorm")) - 1

    def encode(self, numbers: Array) -> Array:
        if self.kind == "float":
            return bits_of(rounded(numbers, float_dtype(f"f{self.width}")))
        if self.kind in ("snorm", "unorm"):
            clamped = np.nan_to_num(numbers.astype(np.float32)).clip(-(self.kind == "snorm"), 1)
            numbers = np.rint(clamped * self._one()).astype(np.int64)
        return wrapped(numbers, self.width)

    def decode(self, bits: Array, dtype: DType) -> Array:
        if self.kind == "float":
            return bits.view(float_dtype(f"f{self.width}")).astype(dtype)
        numbers = signed(bits) if self.kind in ("sint", "snorm") else bits
        if self.kind in ("snorm", "unorm"):
            return rounded(np.maximum(numbers / self._one(), -1), dtype)
        return numbers.astype(dtype)


class Texel(NamedTuple):
    channel: Channel
    channels: int

    @property
    def size(self) -> int:
        return self.channels * self.channel.width // 8


def texel_of(image: ImageType) -> Texel:
    """Where the format is unknown or packed, it is four numbers of the sampled type."""
    stated = _FORMAT.fullmatch(image.format)
    if stated is None:
        kind = "float" if isinstance(image.element, FloatType) else "uint"
        return Texel(Channel(kind, getattr(image.element, "width", 32)), 4)
    return Texel(Channel(_KINDS[stated[3]], int(stated[2])), len(stated[1]))
