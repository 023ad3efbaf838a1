"""What a matrix unit computes, on whole matrices in the last two axes of its operands.

The sum is taken in f64 and rounded once. A chip keeps fewer bits, in an order of its own.
"""

from __future__ import annotations

import numpy as np

from barrierc.simulator.values.numbers import Array, signed
from barrierc.simulator.values.rounding import rounded, widened
from barrierc.simulator.values.unknown import (
    Codes,
    Datum,
    codes_of,
    higher,
    marked,
    rearranged,
    sample_of,
)


class Layout:
    """The row and the column of each element of each lane's fragment of a matrix.

    Several lanes may hold the same element.
    """

    def __init__(self, rows: Array, columns: Array) -> None:
        self.rows, self.columns = np.broadcast_arrays(rows, columns)
        self.shape = int(rows.max()) + 1, int(columns.max()) + 1
        self._places = self.rows * self.shape[1] + self.columns
        self._holders = np.unique(self._places, return_index=True)[1].reshape(self.shape)

    def matrices(self, fragments: Datum) -> Datum:
        """From a row for each lane of some whole warps, a matrix for each warp."""
        size = self._places.size
        return rearranged(lambda a: a.reshape(-1, size).take(self._holders, 1), fragments)

    def fragments(self, matrices: Datum) -> Datum:
        size, count = self._holders.size, self._places.shape[1]
        return rearranged(
            lambda a: a.reshape(-1, size).take(self._places, 1).reshape(-1, count), matrices
        )


def transposed(matrices: Datum) -> Datum:
    return rearranged(lambda array: array.swapaxes(-1, -2), matrices)


def multiply_add(a: Datum, b: Datum, c: Datum, saturates: bool = False) -> Datum:
    """A * B + C, in the dtype of C. The dtypes of integer factors say whether they are signed.

    An element is unknown if any of its row of A or its column of B is. An integer sum wraps,
    unless it `saturates`.
    """
    codes = higher(higher(_worst(codes_of(a), -1), _worst(codes_of(b), -2)), codes_of(c))
    products = widened(sample_of(a)) @ widened(sample_of(b))
    return marked(_added(products, sample_of(c), saturates), codes)


def _worst(codes: Codes, axis: int) -> Codes:
    return codes if codes.__class__ is int else codes.max(axis, keepdims=True)


def _added(products: Array, sums: Array, saturates: bool) -> Array:
    if sums.dtype.kind not in "iu":
        return rounded(products + widened(sums), sums.dtype)
    exact, half = products.astype(np.int64) + signed(sums), 1 << 8 * sums.itemsize - 1
    return np.asarray(exact.clip(-half, half - 1) if saturates else exact).astype(sums.dtype)
