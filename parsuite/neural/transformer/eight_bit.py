"""The encoder's linear layers as 8-bit products, for a CPU.

Each subword's vector has its own scale, and integer sums are exact. So a parse does not depend on its batch, as it
would with PyTorch's dynamic quantisation, which has one scale for the batch.

A few of an encoder's dimensions are far larger than the rest, and plain rounding loses several points of LAS to them.
So the inputs are centred, part of their size is moved into the weights (Xiao et al. 2023), and the worst dimensions
stay in float32 (Dettmers et al. 2022).
"""

import platform

import torch
from torch import Tensor

from parsuite.neural.transformer.rounding import add_float_part, rounded_rows

# Without VNNI, two products are summed in 16 bits. Weights of 7 bits keep that from overflowing.
_LARGEST_WEIGHT = 63
_OUTLIERS = 16
_LEAST_DEVIATION, _TINY = 0.05, 1e-12


def has_eight_bit_products(device: torch.device) -> bool:
    is_x86 = platform.machine().lower() in ("x86_64", "amd64")
    return device.type == "cpu" and is_x86 and torch.backends.mkldnn.is_available()


def input_statistics(inputs: Tensor) -> Tensor:
    """Return each dimension's mean, standard deviation, and largest distance from the mean."""
    means = inputs.mean(dim=0)
    return torch.stack([means, inputs.std(dim=0), (inputs - means).abs().amax(dim=0)])


class EightBitLinear:
    def __init__(self, weight: Tensor, bias: Tensor, statistics: Tensor) -> None:
        means, deviations, peaks = statistics
        reach = weight.abs().amax(dim=0).clamp(min=_TINY)
        scales = (reach / deviations.clamp(min=_LEAST_DEVIATION)).sqrt()
        outliers = (peaks * reach * scales).topk(min(_OUTLIERS, len(means) // 2)).indices
        smoothed = (weight / scales).index_fill(1, outliers, 0)
        scales[outliers] = 0
        self._smoothing = scales.numpy(), (-means * scales).numpy(), outliers.numpy()
        self._units = smoothed.abs().amax(dim=1).clamp(min=_TINY) / _LARGEST_WEIGHT
        steps = (smoothed / self._units[:, None]).round()
        self._packed = torch.ops.onednn.qlinear_prepack(steps.to(torch.int8), None)
        self._zero_points = torch.zeros(len(weight), dtype=torch.int64)
        constants = bias + weight @ means.index_fill(0, outliers, 0)
        self._float_weight = torch.vstack([weight[:, outliers].T, steps.sum(dim=1) * self._units, constants]).numpy()

    def __call__(self, inputs: Tensor) -> Tensor:
        """A smoothed input is rounded to `low + unit * step`. Only the steps' product is in 8 bits."""
        rounded, units, float_inputs = rounded_rows(inputs.numpy(), *self._smoothing)
        steps = torch.from_numpy(rounded)
        products = torch.ops.onednn.qlinear_pointwise(
            steps, 1.0, 0, self._packed, self._units, self._zero_points, None, 1.0, 0, torch.float32, "none", [], ""
        )
        add_float_part(products.numpy(), units, float_inputs, self._float_weight)
        return products
