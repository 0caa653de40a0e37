"""Linear layers in integers. Each row of inputs has its own scale, so that no word's result depends on another's."""

from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Array, Floats, Longs
from parsuite.neural.integer.matrix import ZERO, Matrix
from parsuite.neural.integer.tile import ROWS, STEP, multiply_tile
from parsuite.runtime.kernel import f32, i32, inner_kernel

_LARGEST_VALUE = 63
_ROWS_AT_ONCE = 32  # their inputs stay in the nearest cache, beside a panel
_TINY = 1e-20
_ALL_BUT_SIGN = 0x7FFF_FFFF
_TANH_LIMIT = 3.646  # where the fraction below reaches 1


class Activations(NamedTuple):
    """A row's floats are its scale times its values less ZERO. The width is made up to a whole number of steps."""

    values: Array
    scales: Floats


@inner_kernel
def linear(matrix: Matrix, inputs: Activations, rows: Longs) -> Floats:
    """Return outputs[row, output] for these `rows` of the inputs."""
    outputs = room_for(matrix, len(rows))
    multiply(matrix, inputs, rows, outputs)
    return outputs[: len(rows)]


@inner_kernel
def room_for(matrix: Matrix, rows: int) -> Floats:
    return np.empty((rows + -rows % ROWS, len(matrix.scales)), np.float32)


@inner_kernel
def multiply(matrix: Matrix, inputs: Activations, rows: Longs, outputs: Floats) -> None:
    """Like `linear`, into `outputs` that are from `room_for`."""
    for first in range(0, len(rows), _ROWS_AT_ONCE):
        for panel in range(len(matrix.packed)):
            for row in range(first, min(first + _ROWS_AT_ONCE, len(rows)), ROWS):
                multiply_tile(matrix, inputs, rows, outputs, row, panel)


@inner_kernel
def room_to_round(rows: int, width: int) -> Activations:
    return Activations(np.full((rows, width + -width % STEP), ZERO, np.uint8), np.empty(rows, np.float32))


@inner_kernel
def rounded(floats: Floats, width: int) -> Activations:
    """Round the first `width` floats of each row."""
    activations = room_to_round(len(floats), width)
    for row in range(len(floats)):
        round_row(floats, row, width, activations)
    return activations


@inner_kernel
def round_row(floats: Floats, row: int, width: int, into: Activations) -> None:
    # Sizes are in the same order as their bits, and the compiler can compare many integers at once.
    bits = i32(0)
    for at in range(width):
        bits = max(bits, i32(np.float32(floats[row, at]).view(np.int32) & _ALL_BUT_SIGN))
    largest = max(f32(np.int32(bits).view(np.float32)), f32(_TINY))
    into.scales[row] = largest / f32(_LARGEST_VALUE)
    inverse = f32(_LARGEST_VALUE) / largest
    values = into.values
    for at in range(width):
        values[row, at] = i32(floats[row, at] * inverse + f32(ZERO + 0.5))


@inner_kernel
def normalise(floats: Floats, into: Activations) -> None:
    """Round each row, and scale it to a root mean square of 1."""
    for row in range(len(floats)):
        round_row(floats, row, floats.shape[1], into)
        into.scales[row] = np.sqrt(floats.shape[1] / max(1, dot_product(into.values, row, into.values, row)))


@inner_kernel
def dot_product(values: Array, row: int, other_values: Array, other_row: int) -> int:
    total = i32(0)
    for at in range(values.shape[1]):
        total = i32(total + np.int16(values[row, at] - ZERO) * np.int16(other_values[other_row, at] - ZERO))
    return total


@inner_kernel
def tanh(value: float) -> float:
    """Padé's approximation, which is off by less than 0.002, and the same on every processor."""
    value = min(max(value, f32(-_TANH_LIMIT)), f32(_TANH_LIMIT))
    square = value * value
    return value * (f32(945) + square * (f32(105) + square)) / (f32(945) + square * (f32(420) + square * f32(15)))
