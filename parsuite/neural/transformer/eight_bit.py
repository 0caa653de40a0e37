"""The encoder's linear layers as 8-bit products, for a CPU.

Each subword's vector has its own scale, and integer sums are exact. So a parse does not depend on its batch, as it
would with PyTorch's dynamic quantisation, which has one scale for the batch.

A few of an encoder's dimensions are far larger than the rest, and plain rounding loses several points of LAS to them.
So the inputs are centred, part of their size is moved into the weights (Xiao et al. 2023), and the worst dimensions
stay in float32 (Dettmers et al. 2022).
"""

import numpy as np
import torch
from torch import Tensor

from parsuite.neural.integer.matrix import pack
from parsuite.neural.integer.paths import usable_paths
from parsuite.neural.integer.rounded import Rounded
from parsuite.neural.transformer.rounding import OUTLIERS, mixed_product, rounded_rows, weights_in_blocks

# Without VNNI, two products are summed in 16 bits. Weights of 7 bits keep that from overflowing.
_LARGEST_WEIGHT = 63
_LEAST_DEVIATION, _TINY = 0.05, 1e-12


def has_eight_bit_products(device: torch.device) -> bool:
    """A processor without AVX2, such as Arm, keeps to PyTorch's float32."""
    return device.type == "cpu" and "avx2" in usable_paths()


def input_statistics(inputs: Tensor) -> Tensor:
    """Return each dimension's mean, standard deviation, and largest distance from the mean."""
    means = inputs.mean(dim=0)
    return torch.stack([means, inputs.std(dim=0), (inputs - means).abs().amax(dim=0)])


class EightBitLinear:
    def __init__(self, weight: Tensor, bias: Tensor, statistics: Tensor) -> None:
        means, deviations, peaks = statistics
        reach = weight.abs().amax(dim=0).clamp(min=_TINY)
        factors = (reach / deviations.clamp(min=_LEAST_DEVIATION)).sqrt()
        outliers = (peaks * reach * factors).topk(min(OUTLIERS, len(means) // 2)).indices
        smoothed = (weight / factors).index_fill(1, outliers, 0)
        factors[outliers] = 0
        self._smoothing = factors.numpy(), (-means * factors).numpy(), outliers.numpy()
        scales = smoothed.abs().amax(dim=1).clamp(min=_TINY) / _LARGEST_WEIGHT
        values = (smoothed / scales[:, None]).round()
        constants = bias + weight @ means.index_fill(0, outliers, 0)
        self._outputs = len(weight)
        self._matrix = pack(Rounded(values.numpy().astype(np.int8), scales.numpy()), constants.numpy(), input_bits=8)
        self._float_weights = weights_in_blocks(
            torch.vstack([values.sum(dim=1) * scales, weight[:, outliers].T]).numpy()
        )

    def __call__(self, inputs: Tensor) -> Tensor:
        values, float_inputs = rounded_rows(inputs.contiguous().numpy(), *self._smoothing)
        outputs = mixed_product(self._matrix, values, self._float_weights, float_inputs)
        return torch.from_numpy(outputs)[:, : self._outputs]
