"""Reads a launch file, or the same keys and values from Python, where an array is a buffer."""

from __future__ import annotations

import json
import os
import re
import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from math import prod
from tokenize import TokenError
from typing import Any, Final, NoReturn

import numpy as np

from barrierc.ir.diagnostics import suggestion
from barrierc.simulator.budget import MAX_STEPS
from barrierc.simulator.faults import KINDS, Acceptance
from barrierc.simulator.launching.settings import (
    BadSettings,
    Given,
    GivenBuffer,
    GivenTensorMap,
    Settings,
)
from barrierc.simulator.models.nvidia.tensor_maps import ELEMENT_BITS
from barrierc.simulator.values.numbers import Array

MAX_BUFFER_BYTES: Final = 1 << 38  # what a pointer's offset has room for
_DEEPEST_STRUCT: Final = 32
_BUFFER_KEYS: Final = ("bytes", "file", "array", "tensor_map")
_MAP_KEYS: Final = (
    "shape",
    "box",
    "element_bytes",
    "element",
    "swizzle_bytes",
    "strides",
    "fills_nan",
)
_MAP_ELEMENTS: Final = {
    "float16": "f16",
    "bfloat16": "bf16",
    "float32": "f32",
    "float64": "f64",
    "int32": "s32",
    "int64": "s64",
}


def parse_launch_file(text: str, path: str) -> Settings:
    """`path` names the file, and the files that it refers to lie relative to it."""
    try:
        try:
            keys = json.loads(text, object_pairs_hook=_without_repeats)
        except json.JSONDecodeError as error:
            raise BadSettings(f"line {error.lineno}, column {error.colno}: {error.msg}") from None
        except (ValueError, RecursionError) as error:
            raise BadSettings(str(error)) from None
        return LaunchReader(os.path.dirname(path)).settings(keys)
    except BadSettings as error:
        raise BadSettings(f"launch file '{path}': {error.message}", error.help) from None


def from_keywords(
    arguments: Any = None,
    workgroup: Sequence[int] = (),
    max_steps: int = 0,
    accept: Sequence[str] = (),
    warnings_as_errors: bool = False,
    **keys: Any,
) -> Settings:
    """Here `arguments` may also be by name. Files lie relative to the working directory."""
    reader = LaunchReader()
    named = arguments if isinstance(arguments, Mapping) else {}
    settings = reader.settings({**keys, "arguments": None if named is arguments else arguments})
    settings = settings._replace(
        arguments={
            str(name): each if isinstance(each, str) else reader.argument(f"'{name}'", each)
            for name, each in named.items()
        },
        workgroup=_integers("workgroup", workgroup),
        max_steps=max_steps or MAX_STEPS,
        accepted=[parse_acceptance(each) for each in _list("accept", accept)],
        warnings_as_errors=warnings_as_errors,
    )
    settings.validate()
    return settings


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise BadSettings(f"the key '{key}' is given twice")
        found[key] = value
    return found


def parse_acceptance(text: str) -> Acceptance:
    match = re.fullmatch(r"([^:]*):(?:(.+):)?([0-9]{1,9})", text)
    if match is None:
        raise BadSettings(f"the finding to accept, '{text}', is not KIND:LINE or KIND:FILE:LINE")
    if match[1] not in KINDS:
        help = suggestion(match[1], KINDS) or f"the kinds are: {', '.join(KINDS)}"
        raise BadSettings(f"there is no kind of finding '{match[1]}'", help)
    return Acceptance(match[1], match[2] or "", int(match[3]))


def read_array(key: str, path: str) -> Array:
    """Row-major and little-endian, however the file lays it out."""
    try:
        with open(path, "rb") as file, warnings.catch_warnings(action="ignore"):
            array = np.lib.format.read_array(file)
            return np.asarray(array, array.dtype.newbyteorder("="), order="C")
    except OSError as error:
        raise BadSettings(f"{key}: cannot open '{path}': {error.strerror}") from None
    except (ValueError, SyntaxError, TokenError, OverflowError, TypeError, MemoryError) as error:
        help = "write it with numpy.save"
        raise BadSettings(f"{key}: '{path}' is not a .npy file of numbers: {error}", help) from None


class LaunchReader:
    """Each method takes the `key` of its value, such as `arguments[2].bytes`, to name mistakes."""

    def __init__(self, folder: str = "") -> None:
        self.folder = folder

    def settings(self, keys: Any) -> Settings:
        readers: dict[str, Callable[[str, Any], Any]] = {
            "target": _text,
            "kernel": _text,
            "block": _integers,
            "grid": _integers,
            "cluster": _integers,
            "wave_size": _integer,
            "shared_bytes": _integer,
            "arguments": self.arguments,
            "bindings": self.bindings,
            "push_constants": self.push_constants,
            "specialization": _specialization,
        }
        fields = {
            "positional" if key == "arguments" else key: readers[key](key, value)
            for key, value in _object("the launch", keys, readers).items()
        }
        settings = Settings(**fields)
        settings.validate()
        return settings

    def arguments(self, key: str, values: Any) -> list[Given]:
        if key.count("[") > _DEEPEST_STRUCT:
            raise BadSettings(f"{key} lies more than {_DEEPEST_STRUCT} structs deep")
        return [self.argument(f"{key}[{at}]", each) for at, each in enumerate(_list(key, values))]

    def argument(self, key: str, value: Any) -> Given:
        if isinstance(value, GivenBuffer):
            return value
        if isinstance(value, (list, tuple)):
            return self.arguments(key, value)
        if isinstance(value, (Mapping, np.ndarray)):
            return self.buffer(key, value)
        return _number(key, value, "a number, null, a buffer or a list")

    def bindings(self, key: str, values: Any) -> dict[int, GivenBuffer]:
        buffers = _by_number(key, values, "a binding's number").items()
        return {at: self.buffer(f"{key}[{at}]", each, _BUFFER_KEYS[:-1]) for at, each in buffers}

    def push_constants(self, key: str, values: Any) -> list[Given]:
        """A buffer stands for its address."""
        return [
            self.buffer(f"{key}[{at}]", each, _BUFFER_KEYS[:-1])
            if isinstance(each, (Mapping, np.ndarray))
            else _number(f"{key}[{at}]", each)
            for at, each in enumerate(_list(key, values))
        ]

    def buffer(self, key: str, value: Any, allowed: Collection[str] = _BUFFER_KEYS) -> GivenBuffer:
        keys = _object(key, {"array": value} if isinstance(value, np.ndarray) else value, allowed)
        size = _count(f"{key}.bytes", keys["bytes"]) if "bytes" in keys else None
        array = keys.get("array")
        if "file" in keys:
            path = os.path.join(self.folder, _text(f"{key}.file", keys["file"]))
            array = read_array(f"{key}.file", path)
        if array is not None:
            if not isinstance(array, np.ndarray) or array.dtype.hasobject:
                _refuse(f"{key}.array", "a NumPy array of numbers", array)
            if not array.dtype.isnative:
                raise BadSettings(f"{key} is big-endian, which no GPU is")
            if size not in (None, array.nbytes):
                raise BadSettings(f"{key}.bytes is {size}, but its contents have {array.nbytes}")
        tensor_map = None
        if "tensor_map" in keys:
            tensor_map = _tensor_map(f"{key}.tensor_map", keys["tensor_map"], array)
        return GivenBuffer(size, array, tensor_map)


def _specialization(key: str, values: Any) -> dict[int, int | float | None]:
    numbers = _by_number(key, values, "a constant's id").items()
    return {id: _number(f"{key}[{id}]", each) for id, each in numbers}


def _tensor_map(key: str, value: Any, array: Array | None) -> GivenTensorMap:
    """The contents, if there are any, supply what is left out."""
    keys = _object(key, value, _MAP_KEYS)
    if array is not None:
        if "shape" not in keys:
            strides = [each // max(array.itemsize, 1) for each in array.strides]
            keys |= {"shape": array.shape, "strides": keys.get("strides", strides)}
        if "element" not in keys and keys.get("element_bytes", array.itemsize) == array.itemsize:
            keys["element"] = _MAP_ELEMENTS.get(array.dtype.name, f"u{8 * array.itemsize}")
    for needed in ("shape", "box", "element" if "element" in keys else "element_bytes"):
        if needed not in keys:
            raise BadSettings(f"{key} lacks the key '{needed}'")
    bits = 8 * _count(f"{key}.element_bytes", keys.get("element_bytes", 0))
    element = _text(f"{key}.element", keys.get("element", f"u{bits}"))
    if "element" not in keys and element not in ELEMENT_BITS:
        _refuse(f"{key}.element_bytes", "1, 2, 4 or 8", bits // 8)
    if element not in ELEMENT_BITS:
        _refuse(f"{key}.element", f"one of {', '.join(ELEMENT_BITS)}", element)
    if bits not in (0, ELEMENT_BITS[element]):
        raise BadSettings(f"{key}.element_bytes is not the size of {element}")
    shape, box, strides = [
        _counts(f"{key}.{name}", keys.get(name, ())) for name in ("shape", "box", "strides")
    ]
    if strides and (len(strides) != len(shape) or strides[-1] != 1):
        _refuse(f"{key}.strides", "a number for each dimension, of which the last is 1", strides)
    if not isinstance(keys.get("fills_nan", False), bool):
        _refuse(f"{key}.fills_nan", "true or false", keys["fills_nan"])
    if prod(shape) > MAX_BUFFER_BYTES:
        raise BadSettings(f"{key}.shape has more than {MAX_BUFFER_BYTES} elements")
    swizzle = _count(f"{key}.swizzle_bytes", keys.get("swizzle_bytes", 0))
    return GivenTensorMap(shape, box, element, swizzle, strides, keys.get("fills_nan", False))


def _refuse(key: str, wanted: str, value: Any) -> NoReturn:
    shown = json.dumps(value, default=lambda each: type(each).__name__, skipkeys=True)
    if len(shown) > 40:
        shown = f"{shown[:40]}..."
    raise BadSettings(f"{key} must be {wanted}, not {shown}")


def _object(key: str, value: Any, allowed: Collection[str]) -> dict[str, Any]:
    """A key whose value is null is left out."""
    if not isinstance(value, Mapping):
        _refuse(key, "an object", value)
    for name in value:
        if name not in allowed:
            help = suggestion(str(name), allowed) or f"the keys are: {', '.join(allowed)}"
            raise BadSettings(f"{key} has an unknown key '{name}'", help)
    return {name: each for name, each in value.items() if each is not None}


def _by_number(key: str, values: Any, noun: str) -> dict[int, Any]:
    """The same, for an object whose keys are numbers."""
    if not isinstance(values, Mapping):
        _refuse(key, "an object", values)
    for number in values:
        if not (str(number).isascii() and str(number).isdigit() and len(str(number)) < 10):
            _refuse(f"a key of {key}", noun, number)
    return {int(number): each for number, each in values.items() if each is not None}


def _list(key: str, value: Any) -> list[Any]:
    if not isinstance(value, (list, tuple)):
        _refuse(key, "a list", value)
    return list(value)


def _text(key: str, value: Any) -> str:
    if not isinstance(value, (str, os.PathLike)):
        _refuse(key, "a string", value)
    return str(value)


def _number(key: str, value: Any, wanted: str = "a number or null") -> int | float | None:
    number = value.item() if isinstance(value, np.generic) else value
    if number is not None and not isinstance(number, (int, float)):
        _refuse(key, wanted, value)
    return number


def _integer(key: str, value: Any) -> int:
    if not isinstance(value, (int, np.integer)) or isinstance(value, bool):
        _refuse(key, "an integer", value)
    return int(value)


def _integers(key: str, values: Any) -> list[int]:
    return [_integer(f"{key}[{at}]", each) for at, each in enumerate(_list(key, values))]


def _count(key: str, value: Any) -> int:
    if not 0 <= _integer(key, value) <= MAX_BUFFER_BYTES:
        _refuse(key, f"from 0 to 2^{MAX_BUFFER_BYTES.bit_length() - 1}", value)
    return int(value)


def _counts(key: str, values: Any) -> list[int]:
    return [_count(f"{key}[{at}]", each) for at, each in enumerate(_list(key, values))]
