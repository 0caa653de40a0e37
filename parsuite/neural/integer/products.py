"""Linear layers in integers. Each row of inputs has its own scale, so that no word's result depends on another's."""

from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Array, Floats, Ints, Longs
from parsuite.neural.integer.paths import GROUP, chosen_path
from parsuite.neural.integer.rounded import Rounded
from parsuite.neural.integer.tile import COLUMNS, ROWS, multiply_tile
from parsuite.runtime.kernel import f32, i32, inner_kernel

ZERO = 64  # the value that stands for it: inputs have no sign, as AVX2 needs

_LARGEST_VALUE = 63
_CACHE_LINE = 64  # bytes
_TINY = 1e-20
_ALL_BUT_SIGN = 0x7FFF_FFFF
_TANH_LIMIT = 3.646  # where the fraction below reaches 1


class Matrix(NamedTuple):
    """The weights of a linear layer, with outputs added up to a whole number of blocks.

    `packed[block, group]` has, for each output of the block, the weights of one group of inputs.
    """

    path: int
    packed: Array
    starts: Ints  # of the sums, to make up for the inputs' ZERO
    scales: Floats
    biases: Floats


class Activations(NamedTuple):
    """A row's floats are its scale times its values less ZERO. The width is made up to a whole number of groups."""

    values: Array
    scales: Floats


def pack(weights: Rounded, biases: Floats) -> Matrix:
    more_outputs = -weights.values.shape[0] % COLUMNS
    more_inputs = -weights.values.shape[1] % GROUP
    values = np.pad(weights.values, ((0, more_outputs), (0, more_inputs)))
    blocks = values.shape[0] // COLUMNS
    groups = values.shape[1] // GROUP
    packed = values.reshape(blocks, COLUMNS, groups, GROUP).swapaxes(1, 2).reshape(blocks, groups, COLUMNS * GROUP)
    scales, biases = (np.pad(row, (0, more_outputs)).astype(np.float32) for row in (weights.scales, biases))
    return Matrix(chosen_path(), aligned(packed), -ZERO * values.sum(axis=1, dtype=np.int32), scales, biases)


def aligned(array: Array) -> Array:
    """Return a copy that starts at a cache line, so that no load of a whole register needs two lines."""
    room = np.empty(array.nbytes + _CACHE_LINE, np.uint8)
    start = -room.ctypes.data % _CACHE_LINE
    copy = room[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


@inner_kernel
def linear(matrix: Matrix, inputs: Activations, rows: Longs) -> Floats:
    """Return outputs[row, output] for these `rows` of the inputs."""
    outputs = np.empty((len(rows) + -len(rows) % ROWS, len(matrix.scales)), np.float32)
    for block in range(len(matrix.packed)):
        for row in range(0, len(rows), ROWS):
            multiply_tile(matrix, inputs, rows, outputs, row, block)
    return outputs[: len(rows)]


@inner_kernel
def rounded(floats: Floats, width: int) -> Activations:
    """Round the first `width` floats of each row."""
    values = np.empty((len(floats), width + -width % GROUP), np.uint8)
    scales = np.empty(len(floats), np.float32)
    for row in range(len(floats)):
        # Sizes are in the same order as their bits, and the compiler can compare many integers at once.
        bits = i32(0)
        for at in range(width):
            bits = max(bits, i32(np.float32(floats[row, at]).view(np.int32) & _ALL_BUT_SIGN))
        largest = max(f32(np.int32(bits).view(np.float32)), f32(_TINY))
        scales[row] = largest / f32(_LARGEST_VALUE)
        inverse = f32(_LARGEST_VALUE) / largest
        for at in range(width):
            values[row, at] = i32(floats[row, at] * inverse + f32(ZERO + 0.5))
        for at in range(width, values.shape[1]):
            values[row, at] = ZERO
    return Activations(values, scales)


@inner_kernel
def normalised(floats: Floats) -> Activations:
    """Round each row, and scale it to a root mean square of 1."""
    activations = rounded(floats, floats.shape[1])
    for row in range(len(floats)):
        activations.scales[row] = np.sqrt(
            floats.shape[1] / max(1, dot_product(activations.values, row, activations.values, row))
        )
    return activations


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
