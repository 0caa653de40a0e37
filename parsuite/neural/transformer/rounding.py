"""The kernels that round a linear layer's inputs to 8 bits, and multiply them together with what stays in float32."""

from typing import Any

import numpy as np

from parsuite.base.arrays import Floats, Longs
from parsuite.neural.integer.matrix import BLOCK, ZERO, Matrix, aligned
from parsuite.neural.integer.products import Activations, linear
from parsuite.neural.integer.tile import STEP
from parsuite.runtime.kernel import f32, inner_kernel, kernel, u64

OUTLIERS = 16  # at most so many dimensions stay in float32

_FLOAT_INPUTS = 1 + OUTLIERS  # fixed, so that the compiler can unroll the loop over them
_LARGEST_VALUE = 255
_TINY = 1e-12


def weights_in_blocks(weights: Floats) -> Floats:
    """Turn weights[float input, output] into the blocks[block, float input, column] of `mixed_product`."""
    padded = np.pad(weights, ((0, _FLOAT_INPUTS - len(weights)), (0, -weights.shape[1] % BLOCK)))
    return aligned(padded.reshape(_FLOAT_INPUTS, -1, BLOCK).swapaxes(0, 1))


@kernel
def rounded_rows(inputs: Floats, factors: Floats, shifts: Floats, outliers: Longs) -> tuple[Activations, Floats]:
    """Write each row of `inputs * factors + shifts` as `base + scale * (values - ZERO)`, with values from 0 to 255.

    Also return each row's float inputs: its base, and then its `outliers`.
    """
    rows, width = inputs.shape
    values = np.zeros((rows, width + -width % STEP), np.uint8)
    scales = np.empty(rows, np.float32)
    float_inputs = np.zeros((rows, _FLOAT_INPUTS), np.float32)
    smoothed = np.empty(width, np.float32)
    for row in range(rows):
        for at in range(width):
            smoothed[at] = inputs[row, at] * factors[at] + shifts[at]
        low, high = _extremes(smoothed)
        scale = f32(max(high - low, _TINY) / _LARGEST_VALUE)
        inverse = f32(1) / scale
        for at in range(width):
            values[row, at] = np.int32((smoothed[at] - low) * inverse + f32(0.5))
        for at, outlier in enumerate(outliers):
            float_inputs[row, 1 + at] = inputs[row, outlier]
        scales[row] = scale
        float_inputs[row, 0] = low + ZERO * scale
    return Activations(values, scales), float_inputs


@kernel
def mixed_product(matrix: Matrix, inputs: Activations, float_weights: Floats, float_inputs: Floats) -> Floats:
    """Return the sum of the product in 8 bits and of that in float32.

    BLAS would sum the second in an order that depends on the number of rows, and so make a word depend on its batch.
    """
    outputs = linear(matrix, inputs, np.arange(len(float_inputs)))
    sums = np.empty(BLOCK, np.float32)
    for block in range(len(float_weights)):
        weights = float_weights[block].reshape(_FLOAT_INPUTS * BLOCK)
        first = u64(block * BLOCK)
        for row in range(len(outputs)):
            for column in range(BLOCK):
                total = f32(0)
                for at in range(_FLOAT_INPUTS):
                    total += float_inputs[row, at] * weights[at * BLOCK + column]
                sums[column] = total
            for column in range(u64(BLOCK)):
                outputs[row, first + column] += sums[column]
    return outputs


@inner_kernel
def _extremes(floats: Floats) -> tuple[Any, Any]:
    """Compare the floats' bits as integers, as the compiler makes vector code only of those comparisons."""
    bits = floats.view(np.int32)
    low = np.int32(2**31 - 1)
    high = np.int32(-(2**31))
    for at in range(len(bits)):
        key = _ordered(bits[at])
        low = min(low, key)
        high = max(high, key)
    return np.int32(_ordered(low)).view(np.float32), np.int32(_ordered(high)).view(np.float32)


@inner_kernel
def _ordered(bits: np.int32) -> np.int32:
    """Turn a float's bits into an integer of the same order, or back."""
    return np.int32(bits ^ (bits >> 31 & 0x7FFFFFFF))
