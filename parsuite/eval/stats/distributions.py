"""Which distribution a set of effects follows: Anderson-Darling tests, and the Gumbel interval.

The null distribution of A² depends on the family and the count alone, and is simulated. That takes thousands
of fits, so they are made here for all rows at once; SciPy's fit one sample at a time.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from parsuite.base.arrays import Doubles, Interval
from parsuite.eval.stats.significance import Significance

_LEAST_EFFECTS = 3
_SIMULATIONS = 1999


@dataclass(frozen=True, repr=False)
class Fit(Significance):
    """`statistic` is Anderson and Darling's A². A small `p` rejects the distribution."""

    location: float
    scale: float


@dataclass(frozen=True)
class GumbelInterval:
    """`interval` is for the effect in a new dataset, not for the mean."""

    mean: float
    interval: Interval


def fit_distributions(effects: Doubles) -> dict[str, Fit]:
    """Fit the normal, the logistic and the left-skewed Gumbel. Too few effects, or equal ones, give none."""
    if len(effects) < _LEAST_EFFECTS or np.ptp(effects) <= 1e-9 * abs(effects).max():
        return {}
    fits = {}
    for name, family in _FAMILIES.items():
        location, scale = family.fit(effects[None])
        statistic = float(_anderson_darling(effects[None], family)[0])
        p = (1 + np.count_nonzero(_null_statistics(name, len(effects)) >= statistic)) / (1 + _SIMULATIONS)
        fits[name] = Fit(statistic, float(p), location.item(), scale.item())
    return fits


def gumbel_interval(fit: Fit, level: float) -> GumbelInterval:
    low, high = stats.gumbel_l.interval(level, fit.location, fit.scale)
    return GumbelInterval(fit.location - np.euler_gamma * fit.scale, (float(low), float(high)))


def _mean(rows: Doubles, weights: Doubles | None = None) -> Doubles:
    return np.average(rows, axis=1, weights=weights, keepdims=True)


def _fit_normal(rows: Doubles) -> tuple[Doubles, Doubles]:
    return _mean(rows), rows.std(axis=1, ddof=1, keepdims=True)


def _fit_logistic(rows: Doubles) -> tuple[Doubles, Doubles]:
    """Maximum likelihood by EM, the logistic being a mixture of normals."""
    location, scale = _mean(rows), 0.55 * rows.std(axis=1, keepdims=True)
    for _ in range(30):
        distances = np.maximum(abs(rows - location) / scale, 1e-9)
        weights = np.tanh(distances / 2) / distances
        location = _mean(rows, weights)
        scale = np.sqrt(_mean(weights * (rows - location) ** 2))
    return location, scale


def _fit_gumbel(rows: Doubles) -> tuple[Doubles, Doubles]:
    """Maximum likelihood by Newton's method on the scale."""
    top = rows.max(axis=1, keepdims=True)
    below, scale = rows - top, 0.78 * rows.std(axis=1, keepdims=True)
    for _ in range(15):
        weights = np.exp(below / scale)
        centre = _mean(below, weights)
        slope = 1 + _mean((below - centre) ** 2, weights) / scale**2
        scale = np.maximum(scale - (scale + _mean(below) - centre) / slope, scale / 2)
    return top + scale * np.log(_mean(np.exp(below / scale))), scale


class _Family(NamedTuple):
    standard: Any
    fit: Callable[[Doubles], tuple[Doubles, Doubles]]


_FAMILIES = {
    "normal": _Family(stats.norm, _fit_normal),
    "logistic": _Family(stats.logistic, _fit_logistic),
    "gumbel": _Family(stats.gumbel_l, _fit_gumbel),
}


def _anderson_darling(rows: Doubles, family: _Family) -> Doubles:
    location, scale = family.fit(rows)
    scores, count = np.sort((rows - location) / scale), rows.shape[1]
    tails = np.maximum(family.standard.logcdf(scores), -700) + family.standard.logsf(scores)[:, ::-1]
    return -count - tails @ np.arange(1, 2 * count, 2) / count


@functools.lru_cache(maxsize=64)
def _null_statistics(name: str, count: int) -> Doubles:
    family = _FAMILIES[name]
    shape = (_SIMULATIONS, min(count, 200))  # by then the distribution has settled
    return _anderson_darling(family.standard.rvs(size=shape, random_state=np.random.default_rng(0)), family)
