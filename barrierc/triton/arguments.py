"""A call's arguments as the compiled kernel takes them, in the terms of a launch file."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, Final

import numpy as np
from triton.backends.driver import decompose_descriptor

from barrierc.dialects.amdgpu.layouts import DESCRIPTOR, DESCRIPTOR_TYPE, GROUP_WORDS, VALID, WORD
from barrierc.simulator.launching.settings import GivenBuffer
from barrierc.simulator.models.nvidia.tensor_maps import ELEMENT_BITS
from barrierc.simulator.values.numbers import Array
from barrierc.triton.tensors import memory_of

_ELEMENTS: Final = list(ELEMENT_BITS)  # Triton numbers them as PTX does
_WIDEST_ELEMENT: Final = 8


def flattened(types: tuple[Any, ...], values: tuple[Any, ...], facts: Any) -> list[Any]:
    """`facts` is the compiled kernel's metadata, which says how it uses each descriptor."""
    uses = iter(getattr(facts, "tensordesc_meta", None) or ())

    def parts(type: Any, value: Any) -> Iterator[Any]:
        if isinstance(type, tuple):
            for pair in zip(type, value):
                yield from parts(*pair)
        elif type.startswith("tensordesc"):
            yield from _descriptor(value, next(uses, None), facts.num_warps)
        elif type.startswith("*"):
            yield memory_of(value)
        elif type != "constexpr":
            yield float(value) if type.startswith(("fp", "bf")) else int(value)

    return list(parts(types, values))


def without_placeholder(argument: Any) -> Any:
    """Leaves unknown a tensor of zeros or ones, on which colliding stores have the same bits."""
    array = argument.get("array") if isinstance(argument, dict) else argument
    if not isinstance(array, np.ndarray) or not array.flags.forc:
        return argument
    data = array.ravel("K").view(np.uint8)
    if len(data) <= _WIDEST_ELEMENT or (data[_WIDEST_ELEMENT:] != data[:-_WIDEST_ELEMENT]).any():
        return argument
    rest = {} if array is argument else {"tensor_map": argument["tensor_map"]}
    return {**rest, "bytes": len(data)}


def _descriptor(descriptor: Any, use: Mapping[str, Any] | None, warps: int) -> list[Any]:
    """A chip without a copy engine gets the pointer and the sizes."""
    memory, sizes = memory_of(descriptor.base), [*descriptor.shape, *descriptor.strides]
    if use is None:
        return [memory, *map(int, decompose_descriptor(descriptor)[1:])]
    if "swizzle" not in use:
        encode = partial(_tdm_words, descriptor, use, warps)
        return [GivenBuffer(array=memory, encode=encode), *sizes]
    if use.get("is_im2col") or use["fp4_padded"]:
        raise ValueError("a tensor descriptor for im2col or for padded fp4 is not supported")
    tensor_map = {
        "shape": list(descriptor.shape),
        "strides": list(descriptor.strides),
        "box": list(use["block_size"]),
        "element": "tf32" if descriptor.round_f32_to_tf32 else _ELEMENTS[use["elem_type"]],
        "swizzle_bytes": use["swizzle"] and 16 << use["swizzle"],
        "fills_nan": descriptor.padding == "nan",
    }
    return [{"tensor_map": tensor_map, "array": memory}, *sizes]


def _tile_of_one_wave(block: Sequence[int], waves: int) -> list[int]:
    """The waves split the outermost dimensions first."""
    tile = []
    for size in block:
        sharers = waves if len(block) == 1 else min(waves, 1 << size.bit_length() - 1)
        tile.append(-(-size // sharers))
        waves //= sharers
    return tile


def _tdm_words(descriptor: Any, use: Mapping[str, Any], waves: int, address: int) -> Array:
    bits = use["elem_bits"]
    fields = {"valid": VALID, "type": DESCRIPTOR_TYPE, "global_address": address}
    fields["element_size"] = bits // 8
    for interval, amount in use.get("interval_padding_pairs", ()):
        fields |= {
            "pads": 1,
            "pad_interval": interval * bits // WORD,
            "pad_amount": amount * bits // WORD,
        }
    tile = _tile_of_one_wave(use["block_size"], waves)
    for name, numbers in (
        ("tensor_dim", descriptor.shape),
        ("tile_dim", tile),
        ("stride", descriptor.strides[:-1]),
    ):
        fields |= {f"{name}{at}": number for at, number in enumerate(reversed(numbers))}
    packed = 0
    for name, value in fields.items():
        field = DESCRIPTOR[name]
        start = WORD * sum(GROUP_WORDS[: field.group]) + field.offset
        packed |= (field.encoding.encode(value) & field.mask) << start
    return np.frombuffer(packed.to_bytes(4 * sum(GROUP_WORDS), "little"), np.uint8).copy()
