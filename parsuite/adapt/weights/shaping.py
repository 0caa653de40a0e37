"""From a method's raw weights to those that training uses."""

import math

import numpy as np

from parsuite.adapt.settings import Shaping
from parsuite.base.arrays import Doubles


def shaped(weights: Doubles, shaping: Shaping) -> Doubles:
    """The weights above zero get a mean of 1. Equal weights stay equal, unless the share cuts through them."""
    kept = np.flatnonzero(weights)
    if shaping.keep_share:
        best = np.argsort(-weights[kept], kind="stable")[: math.ceil(round(shaping.keep_share * len(kept), 9))]
        kept = kept[np.sort(best)]
    values = weights[kept] / weights.max()
    if shaping.clip:
        values = np.minimum(values, _cap(values, shaping.clip))
    if shaping.quantiles:
        ranks = np.searchsorted(np.sort(values), values, side="right")
        values = np.ceil(shaping.quantiles * ranks / len(values))
    result = np.zeros(len(weights))
    result[kept] = values / values.mean()
    return result


def _cap(weights: Doubles, multiple: float) -> float:
    """Return the highest cap that is at most this multiple of the mean, once the weights are capped."""
    rising, count = np.sort(weights), len(weights)
    below, capped = np.cumsum(rising), count - np.arange(1, count + 1)  # with the cap at each weight in turn
    last = np.flatnonzero(rising * count <= multiple * (below + capped * rising) * (1 + 1e-12))[-1]
    return float(
        multiple * below[last] / (count - multiple * capped[last]) if count > multiple * capped[last] else rising[last]
    )
