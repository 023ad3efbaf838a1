"""Arrays as Triton sees them, and tensors as the simulator does."""

from __future__ import annotations

import ctypes
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds

from barrierc.simulator.values.numbers import Array


class Tensor:
    """A NumPy array with what Triton asks of a tensor, as for `TensorDescriptor.from_tensor`."""

    def __init__(self, array: Array) -> None:
        self.array = array
        self.dtype = array.dtype
        self.shape = list(array.shape)

    def data_ptr(self) -> int:
        return int(self.array.ctypes.data)

    def ptr_range(self) -> int:
        low, high = byte_bounds(self.array)
        return high - low

    def stride(self) -> list[int]:
        return [step // self.array.itemsize for step in self.array.strides]


def as_triton_argument(argument: Any) -> Any:
    if isinstance(argument, tuple):
        members = map(as_triton_argument, argument)
        return type(argument)(*members) if hasattr(argument, "_fields") else tuple(members)
    if isinstance(argument, np.generic):
        return argument.item()
    return Tensor(argument) if isinstance(argument, np.ndarray) else argument


def memory_of(tensor: Any) -> Array:
    """An array on the same bytes, from the tensor's first element to its last."""
    while not isinstance(tensor, Tensor) and hasattr(tensor, "base"):  # from `triton.reinterpret`
        tensor = as_triton_argument(tensor.base)
    if isinstance(tensor, Tensor):
        return tensor.array
    if tensor.device.type != "cpu":
        raise ValueError(f"a tensor must be on the CPU, not on {tensor.device}")
    last = sum((size - 1) * step for size, step in zip(tensor.shape, tensor.stride()))
    size = (last + 1) * tensor.element_size() if tensor.numel() else 0
    return np.ctypeslib.as_array((ctypes.c_uint8 * size).from_address(tensor.data_ptr()))
