"""Linear layers in integers. Each row of the inputs has its own unit, so that no word's result depends on another's."""

from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Array, Floats, Ints, Longs
from parsuite.neural.integer.paths import GROUP, chosen_path
from parsuite.neural.integer.rounded import Rounded
from parsuite.neural.integer.tile import COLUMNS, ROWS, multiply_tile
from parsuite.runtime.kernel import f32, i32, inner_kernel

ZERO = 64  # the step that stands for it: inputs have no sign, as AVX2 needs

_LARGEST_STEP = 63
_CACHE_LINE = 64  # bytes
_LEAST_VALUE = 1e-20
_ALL_BUT_SIGN = 0x7FFF_FFFF
_TANH_LIMIT = 3.646  # where the fraction below reaches 1


class Matrix(NamedTuple):
    """The weights of a linear layer, with outputs added up to a whole number of blocks.

    `packed[block, group]` has, for each output of the block, the weights of one group of inputs.
    """

    path: int
    packed: Array
    starts: Ints  # of the sums, to make up for the inputs' ZERO
    units: Floats
    biases: Floats


class Activations(NamedTuple):
    """A row's values are its unit times its steps less ZERO. The width is made up to a whole number of groups."""

    steps: Array
    units: Floats


def pack(weights: Rounded, biases: Floats) -> Matrix:
    more_outputs, more_inputs = -weights.steps.shape[0] % COLUMNS, -weights.steps.shape[1] % GROUP
    steps = np.pad(weights.steps, ((0, more_outputs), (0, more_inputs)))
    blocks, groups = steps.shape[0] // COLUMNS, steps.shape[1] // GROUP
    packed = steps.reshape(blocks, COLUMNS, groups, GROUP).swapaxes(1, 2).reshape(blocks, groups, COLUMNS * GROUP)
    units, biases = (np.pad(each, (0, more_outputs)).astype(np.float32) for each in (weights.units, biases))
    return Matrix(chosen_path(), aligned(packed), -ZERO * steps.sum(axis=1, dtype=np.int32), units, biases)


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
    outputs = np.empty((len(rows) + -len(rows) % ROWS, len(matrix.units)), np.float32)
    for block in range(len(matrix.packed)):
        for row in range(0, len(rows), ROWS):
            multiply_tile(matrix, inputs, rows, outputs, row, block)
    return outputs[: len(rows)]


@inner_kernel
def rounded(values: Floats, width: int) -> Activations:
    """Round the first `width` values of each row."""
    steps, units = np.empty((len(values), width + -width % GROUP), np.uint8), np.empty(len(values), np.float32)
    for row in range(len(values)):
        # Sizes are in the same order as their bits, and the compiler can compare many integers at once.
        bits = i32(0)
        for at in range(width):
            bits = max(bits, i32(np.float32(values[row, at]).view(np.int32) & _ALL_BUT_SIGN))
        largest = max(f32(np.int32(bits).view(np.float32)), f32(_LEAST_VALUE))
        units[row], scale = largest / f32(_LARGEST_STEP), f32(_LARGEST_STEP) / largest
        for at in range(width):
            steps[row, at] = i32(values[row, at] * scale + f32(ZERO + 0.5))
        for at in range(width, steps.shape[1]):
            steps[row, at] = ZERO
    return Activations(steps, units)


@inner_kernel
def normalised(values: Floats) -> Activations:
    """Round each row, and scale it to a root mean square of 1."""
    found = rounded(values, values.shape[1])
    for row in range(len(values)):
        found.units[row] = np.sqrt(values.shape[1] / max(1, dot_product(found.steps, row, found.steps, row)))
    return found


@inner_kernel
def dot_product(steps: Array, row: int, other_steps: Array, other_row: int) -> int:
    total = i32(0)
    for at in range(steps.shape[1]):
        total = i32(total + np.int16(steps[row, at] - ZERO) * np.int16(other_steps[other_row, at] - ZERO))
    return total


@inner_kernel
def tanh(value: float) -> float:
    """Padé's approximation, which is off by less than 0.002, and the same on every processor."""
    value = min(max(value, f32(-_TANH_LIMIT)), f32(_TANH_LIMIT))
    square = value * value
    return value * (f32(945) + square * (f32(105) + square)) / (f32(945) + square * (f32(420) + square * f32(15)))
