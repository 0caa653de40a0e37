"""From a method's raw weights to those that training uses."""

import math

import numpy as np
from scipy.special import expit

from parsuite.adapt.settings import Shaping
from parsuite.base.arrays import Doubles

_MOST_FAVOURED = 10  # times the weight of a sentence that is unlike the target
_STANDS_OUT = 2.5  # the standard score at which a weight is halfway up
_STEEPNESS = 2
_LEAST_SPREAD = 0.05


def bounded(likeness: Doubles, strength: float = 1.0) -> Doubles:
    """Return weights from 1 to 10, in the same order, which are high only for what stands out from the bulk.

    Raw ratios hardly favour a genre, and give a narrow domain all the weight, though the rest still teaches much.
    The spread is measured below the median, where the part that is like the target does not widen it.
    A `strength` below 1 flattens the weights.
    """
    logs = np.log(likeness.clip(1e-30))
    one_deviation_below, median = np.percentile(logs, [16, 50])
    scores = (logs - median) / max(median - one_deviation_below, _LEAST_SPREAD)
    return 1 + strength * (_MOST_FAVOURED - 1) * expit(_STEEPNESS * (scores - _STANDS_OUT))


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
