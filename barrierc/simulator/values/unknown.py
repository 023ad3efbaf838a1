"""Values that depend on data which nobody supplied, or on memory that nothing wrote.

Such a value is still computed, from sample contents. Beside the sample it carries a code for each
element that says why it is unknown, or 0 where it is known after all. A result takes the highest
code of its operands. So a run in which no unknown value steers anything speaks for all data.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import reduce
from typing import Any, Final

import numpy as np

from barrierc.simulator.faults import Cause
from barrierc.simulator.values.numbers import Array, bits_of, signed

Datum = Any  # an array, an `Unknown`, or a tuple of these; only the op's types tell which
Codes = Any  # one int for all elements, or an array of the sample's shape
Bounds = tuple[Array, Array]  # int64, for the dtype's signed reading; both ends are included

# The codes below these are given out by `Causes`.
POLLED: Final = 125
PERHAPS_GARBAGE: Final = 126  # for some data, though not for the sample
GARBAGE_IN_SAMPLE: Final = 127
GARBAGE: Final = 128  # and up, each naming the read that fetched it
UNWRITTEN: Final = 255  # only ever in memory

_CONTENTS_ADVICE: Final = "give the buffer's contents in a launch file"
_PERHAPS: Final = Cause("shared memory that only some data makes the kernel write")


class Unknown:
    __slots__ = ("bounds", "codes", "sample")

    def __init__(self, sample: Array, codes: Codes, bounds: Bounds | None = None) -> None:
        if codes.__class__ is not int and codes.shape != sample.shape:
            sample, codes = np.broadcast_arrays(sample, codes)
        self.sample = sample
        self.codes = codes
        self.bounds = bounds


class Causes:
    """What each code stands for. When the codes run out, later causes share the last."""

    def __init__(self) -> None:
        self._causes = {
            POLLED: Cause("what a flag holds when the kernel starts", None, _CONTENTS_ADVICE),
            PERHAPS_GARBAGE: _PERHAPS,
            GARBAGE_IN_SAMPLE: _PERHAPS,
        }
        self._codes: dict[Hashable, int] = {}
        self._last = {1: 0, GARBAGE: GARBAGE - 1}

    def __getitem__(self, code: int) -> Cause:
        return self._causes[code]

    def code(self, cause: Cause) -> int:
        return self._assign(cause, cause, 1, POLLED)

    def garbage_code(self, key: Hashable, describe: Callable[[], Cause]) -> int:
        return self._codes.get(key) or self._assign(key, describe(), GARBAGE, UNWRITTEN)

    def _assign(self, key: Hashable, cause: Cause, first: int, end: int) -> int:
        if key not in self._codes:
            code = self._codes[key] = self._last[first] = min(self._last[first] + 1, end - 1)
            self._causes.setdefault(code, cause)
        return self._codes[key]


def sample_of(datum: Datum) -> Array:
    sample: Array = datum.sample if datum.__class__ is Unknown else datum
    return sample


def codes_of(datum: Datum) -> Codes:
    return datum.codes if datum.__class__ is Unknown else 0


def code_array(datum: Datum) -> Array:
    return np.broadcast_to(np.asarray(codes_of(datum), np.uint8), sample_of(datum).shape)


def worst_code(datum: Datum) -> int:
    """0 if all of it is known."""
    if isinstance(datum, tuple):
        return max(map(worst_code, datum), default=0)
    codes = codes_of(datum)
    return codes if codes.__class__ is int else int(codes.max(initial=0))


def higher(first: Codes, second: Codes) -> Codes:
    if first.__class__ is int and second.__class__ is int:
        return max(first, second)
    return np.maximum(first, second)


def marked(sample: Array, codes: Codes, bounds: Bounds | None = None) -> Datum:
    """In its cheapest form: a plain array if nothing is unknown, and one code if all are alike."""
    if codes.__class__ is not int:
        if not np.count_nonzero(codes):  # much quicker than the maximum
            return sample
        highest = int(codes.max())
        if codes.min() != highest:
            return Unknown(sample, codes.astype(np.uint8, copy=False), bounds)
        codes = highest
    return Unknown(sample, codes, bounds) if codes else sample


def tainted(datum: Datum, codes: Codes) -> Datum:
    """Unknown for a further reason. `codes` may have fewer axes, such as only that of threads."""
    if isinstance(datum, tuple):
        return map_parts(lambda part: tainted(part, codes), datum)
    sample = sample_of(datum)
    if codes.__class__ is not int:
        codes = aligned(codes, sample)
    return marked(sample, higher(codes_of(datum), codes))


def aligned(leading: Array, like: Array) -> Array:
    """With axes added at the end, so that it broadcasts against `like`."""
    missing = like.ndim - leading.ndim
    return leading.reshape(leading.shape + (1,) * missing) if missing > 0 else leading


def map_parts(function: Callable[..., Datum], *wholes: tuple[Datum, ...]) -> Datum:
    parts = map(function, *wholes)
    return tuple(parts) if wholes[0].__class__ is tuple else type(wholes[0])(*parts)


# These three make a function on arrays into one on any data.


def elementwise(function: Callable[..., Array]) -> Callable[..., Datum]:
    """Each element of the result follows from the same element of each operand."""

    def apply(*operands: Datum) -> Datum:
        for operand in operands:
            if operand.__class__ is Unknown:
                sample = function(*map(sample_of, operands))
                return Unknown(sample, reduce(higher, map(codes_of, operands)))
        return function(*operands)

    return apply


def shortcut(known: Callable[..., Array], general: Callable[..., Datum]) -> Callable[..., Datum]:
    """`general`, which for one or two known operands is `known` behind several more calls."""

    def apply(first: Datum, second: Datum = None, *more: Datum) -> Datum:
        if second is None:
            return general(first) if first.__class__ is Unknown else known(first)
        if first.__class__ is Unknown or second.__class__ is Unknown or more:
            return general(first, second, *more)
        return known(first, second)

    return apply


def mixing(function: Callable[..., Array], axes: int = 1) -> Callable[..., Datum]:
    """An element of the result may follow from all that agree with it in the first `axes` axes."""

    def apply(*operands: Datum) -> Datum:
        result: Datum = function(*map(sample_of, operands))
        for codes in map(codes_of, operands):
            if codes.__class__ is not int:
                result = tainted(result, codes.max(axis=tuple(range(axes, codes.ndim))))
            elif codes:
                result = tainted(result, codes)
        return result

    return apply


def rearranged(function: Callable[..., Array], *operands: Datum) -> Datum:
    """`function` only moves, copies or drops elements, or adds zeros, whatever their dtype."""
    for operand in operands:
        if operand.__class__ is Unknown:
            break
    else:
        return function(*operands)
    sample, first = function(*map(sample_of, operands)), codes_of(operands[0])
    bounds = None
    if any(each.__class__ is Unknown and each.bounds is not None for each in operands):
        lows, highs = zip(*map(bounds_of, operands))
        bounds = function(*lows), function(*highs)
    if first.__class__ is int and all(codes_of(each) is first for each in operands):
        return Unknown(sample, first, bounds)
    return marked(sample, function(*map(code_array, operands)), bounds)


def bounds_of(datum: Datum) -> Bounds:
    """Of an integer of up to 64 bits, in the shape of its sample."""
    sample = bits_of(sample_of(datum))
    if datum.__class__ is Unknown and datum.bounds is not None:
        low, high = datum.bounds
        return np.broadcast_to(low, sample.shape), np.broadcast_to(high, sample.shape)
    exact = signed(sample).astype(np.int64)
    if datum.__class__ is not Unknown:
        return exact, exact
    half, is_unknown = 1 << 8 * sample.itemsize >> 1, code_array(datum) != 0
    return np.where(is_unknown, -half, exact), np.where(is_unknown, half - 1, exact)


def where(mask: Array, chosen: Datum, other: Datum) -> Datum:
    """Select by a known mask, which may have fewer axes than the values."""
    if chosen is other:
        return chosen
    if isinstance(chosen, tuple):
        return map_parts(lambda a, b: where(mask, a, b), chosen, other)
    mask = aligned(mask, sample_of(chosen))
    if chosen.__class__ is not Unknown and other.__class__ is not Unknown:
        return np.where(mask, chosen, other)

    def choose(first: Array, second: Array) -> Array:
        return np.where(mask, first, second)

    return rearranged(choose, chosen, other)


def select(condition: Datum, chosen: Datum, other: Datum) -> Datum:
    """Where the condition is unknown, the result is known only if both sides agree."""
    if condition.__class__ is not Unknown:
        return where(condition, chosen, other)
    if isinstance(chosen, tuple):
        return map_parts(lambda a, b: select(condition, a, b), chosen, other)
    picked = where(condition.sample, chosen, other)
    if _is_just_unknown(condition) and _is_just_unknown(picked) and _is_just_unknown(other):
        return Unknown(picked.sample, max(condition.codes, picked.codes))
    passed_over = where(condition.sample, other, chosen)
    sample, doubt = sample_of(picked), aligned(code_array(condition), sample_of(picked))
    rival = np.minimum(code_array(passed_over), PERHAPS_GARBAGE)
    differs = (bits_of(sample) != bits_of(sample_of(passed_over))) | (rival != 0)
    differs = (differs | (code_array(picked) != 0)) & (doubt != 0)
    codes = np.maximum(code_array(picked), np.where(differs, np.maximum(doubt, rival), 0))
    bounds = None
    if sample.dtype.kind == "u" and sample.itemsize > 1:
        (low, high), (other_low, other_high) = bounds_of(picked), bounds_of(passed_over)
        bounds = (
            np.where(differs, np.minimum(low, other_low), low),
            np.where(differs, np.maximum(high, other_high), high),
        )
    return marked(np.broadcast_to(sample, codes.shape), codes, bounds)


def _is_just_unknown(datum: Datum) -> bool:
    """In every element, and with no range."""
    return datum.__class__ is Unknown and datum.codes.__class__ is int and datum.bounds is None


def concatenated(parts: Sequence[Datum], axis: int = 1) -> Datum:
    """Along any axis but that of threads, which is broadcast."""

    def join(*arrays: Array) -> Array:
        rows = max(map(len, arrays))
        full = [a if len(a) == rows else np.broadcast_to(a, (rows, *a.shape[1:])) for a in arrays]
        return np.concatenate(full, axis)

    return rearranged(join, *parts)


def stacked(parts: Sequence[Datum]) -> Datum:
    """Values of one type as a vector of them."""
    return concatenated([rearranged(lambda a: a[:, None], part) for part in parts])


def unstacked(vector: Datum) -> tuple[Datum, ...]:
    def column(at: int) -> Datum:
        return rearranged(lambda a: a[:, at], vector)

    return tuple(map(column, range(sample_of(vector).shape[1])))


def broadcast(value: Datum, shape: Sequence[int]) -> Datum:
    """A scalar or a smaller vector in each thread, repeated to a vector's shape."""

    def repeat(array: Array) -> Array:
        added = (1,) * (len(shape) + 1 - array.ndim)
        return np.broadcast_to(array.reshape(-1, *added, *array.shape[1:]), (len(array), *shape))

    return rearranged(repeat, value)
