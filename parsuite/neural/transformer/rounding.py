"""The kernels that round a linear layer's inputs to 8 bits, and turn the products back into its outputs."""

from typing import Any

import numpy as np

from parsuite.arrays import Array, Floats, Longs
from parsuite.kernel import f32, inner_kernel, kernel

_LARGEST_STEP = 255
_TINY = 1e-12
_BLOCK = 256  # columns whose weights stay in the first cache


@kernel
def rounded_rows(inputs: Floats, scales: Floats, shifts: Floats, outliers: Longs) -> tuple[Array, Floats, Floats]:
    """Write each row of `inputs * scales + shifts` as `low + unit * steps`, with whole steps from 0 to 255.

    Return the steps, the units, and for each row what stays in float32: its `outliers`, its low, and a 1.
    """
    rows, width = inputs.shape
    steps, units = np.empty((rows, width), np.uint8), np.empty((rows, 1), np.float32)
    rest = np.ones((rows, len(outliers) + 2), np.float32)
    smoothed = np.empty(width, np.float32)
    for row in range(rows):
        for at in range(width):
            smoothed[at] = inputs[row, at] * scales[at] + shifts[at]
        low, high = _extremes(smoothed)
        unit = f32(max(high - low, _TINY) / _LARGEST_STEP)
        per_unit = f32(1) / unit
        for at in range(width):
            steps[row, at] = np.int32((smoothed[at] - low) * per_unit + f32(0.5))
        for at, outlier in enumerate(outliers):
            rest[row, at] = inputs[row, outlier]
        units[row, 0], rest[row, -2] = unit, low
    return steps, units, rest


@kernel
def add_float_part(products: Floats, units: Floats, rest: Floats, weights: Floats) -> None:
    """Replace `products` by `products * units + rest @ weights`.

    BLAS sums in an order that depends on the number of rows, and so would make a word depend on its batch.
    """
    for start in range(0, products.shape[1], _BLOCK):
        block = np.ascontiguousarray(weights[:, start : start + _BLOCK])
        for row in range(len(products)):
            _add_to_row(products[row, start : start + _BLOCK], units[row, 0], rest[row], block)


@inner_kernel
def _add_to_row(sums: Floats, unit: np.float32, factors: Floats, weights: Floats) -> None:
    """Three rows of weights at a time, so that fewer sums are stored."""
    in_threes = len(factors) - len(factors) % 3
    for at in range(len(sums)):
        sums[at] *= unit
    for row in range(0, in_threes, 3):
        first, second, third = factors[row], factors[row + 1], factors[row + 2]
        for at in range(len(sums)):
            sums[at] += first * weights[row, at] + second * weights[row + 1, at] + third * weights[row + 2, at]
    for row in range(in_threes, len(factors)):
        for at in range(len(sums)):
            sums[at] += factors[row] * weights[row, at]


@inner_kernel
def _extremes(values: Floats) -> tuple[Any, Any]:
    """Compare the floats' bits as integers, as the compiler makes vector code only of those comparisons."""
    bits = values.view(np.int32)
    low, high = np.int32(2**31 - 1), np.int32(-(2**31))
    for at in range(len(bits)):
        key = _ordered(bits[at])
        low, high = min(low, key), max(high, key)
    return np.int32(_ordered(low)).view(np.float32), np.int32(_ordered(high)).view(np.float32)


@inner_kernel
def _ordered(bits: np.int32) -> np.int32:
    """Turn a float's bits into an integer of the same order, or back."""
    return np.int32(bits ^ (bits >> 31 & 0x7FFFFFFF))
