"""The arithmetic of meta-analysis: fixed and random effects from effects and their variances."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import optimize, stats

from parsuite.base.arrays import Doubles, Interval
from parsuite.base.checks import require_choice
from parsuite.eval.stats.resampling import check_level

TAU2_METHODS = ("reml", "dl")
INTERVALS = ("widest", "knapp-hartung", "z")


@dataclass(frozen=True, kw_only=True)
class Pooling:
    tau2: str = "reml"
    interval: str = "widest"
    level: float = 0.95

    def __post_init__(self) -> None:
        require_choice("tau2", self.tau2, TAU2_METHODS)
        require_choice("The interval", self.interval, INTERVALS)
        check_level(self.level)


class Uncertainty(NamedTuple):
    """A variance, and the degrees of freedom with which it is known."""

    variance: float
    df: float = math.inf


# Given the weights of a mean, what is uncertain about it that all datasets share.
Shared = Callable[[Doubles], Sequence[Uncertainty]]


class Mean(NamedTuple):
    value: float
    uncertainty: Uncertainty

    @property
    def se(self) -> float:
        return math.sqrt(self.uncertainty.variance)

    @property
    def p(self) -> float:
        return max(1e-300, float(2 * stats.t.sf(abs(self.value) / self.se, self.uncertainty.df)))

    def interval(self, level: float, further_variance: float = 0, df: float | None = None) -> Interval:
        quantile = stats.t.ppf((1 + level) / 2, self.uncertainty.df if df is None else df)
        reach = float(quantile) * math.sqrt(self.uncertainty.variance + further_variance)
        return self.value - reach, self.value + reach


class RandomMean(NamedTuple):
    """The random-effects mean, and every test that must agree before it counts as other than 0."""

    value: float
    tests: Sequence[Mean]

    @property
    def weakest(self) -> Mean:
        return max(self.tests, key=lambda each: each.p)

    @property
    def p(self) -> float:
        return self.weakest.p if all(each.value * self.value >= 0 for each in self.tests) else 1.0

    def interval(self, level: float, further_variance: float = 0, df: float | None = None) -> Interval:
        lows, highs = zip(*(each.interval(level, further_variance, df) for each in self.tests), strict=True)
        return min(lows), max(highs)


def random_mean(effects: Doubles, variances: Doubles, shared: Shared | None, interval: str) -> RandomMean:
    """The `variances` include τ².

    Knapp and Hartung's interval is too narrow where datasets agree by chance, which z prevents. Both are too narrow
    where one large dataset hides how they differ. The unweighted t test keeps its level whatever their variances are
    (Ibragimov and Müller 2010).
    """
    tests = [weighted_mean(effects, variances, shared, knapp_hartung=interval != "z")]
    if interval == "widest" and len(effects) > 1:
        alike = np.full_like(variances, variances.min())
        tests.append(weighted_mean(effects, variances, shared, knapp_hartung=False))
        tests.append(weighted_mean(effects, alike, shared, knapp_hartung=True))
    return RandomMean(tests[0].value, tests)


def combined(parts: Sequence[Uncertainty]) -> Uncertainty:
    """Add independent variances, with Satterthwaite's degrees of freedom."""
    total = sum(part.variance for part in parts)
    doubt = sum((part.variance / total) ** 2 / part.df for part in parts) if total else 0
    return Uncertainty(total, 1 / doubt if doubt else math.inf)


def weighted_mean(effects: Doubles, variances: Doubles, shared: Shared | None, *, knapp_hartung: bool) -> Mean:
    weights = 1 / variances
    own = Uncertainty(float(1 / weights.sum()))
    if knapp_hartung and (df := len(effects) - 1):
        scatter = cochran_q(effects, variances) / df
        # Equal effects have no scatter, yet their mean is not certain.
        own = Uncertainty(own.variance * (scatter if scatter > 1e-12 else 1), df)
    others = shared(weights / weights.sum()) if shared else ()
    return Mean(float(np.average(effects, weights=weights)), combined([own, *others]))


def cochran_q(effects: Doubles, variances: Doubles) -> float:
    return float(((effects - np.average(effects, weights=1 / variances)) ** 2 / variances).sum())


def typical_variance(variances: Doubles) -> float:
    """Higgins and Thompson's s², against which I² measures τ². It needs two datasets."""
    weights = 1 / variances
    pairs = 2 * (weights[1:] * np.cumsum(weights)[:-1]).sum()  # (Σw)² − Σw², without the cancellation
    return float((len(weights) - 1) * weights.sum() / pairs)


def between_variance(effects: Doubles, variances: Doubles, method: str) -> float:
    """Estimate τ², the variance of the true effects."""
    if len(effects) < 2:
        return 0.0
    if method == "dl":
        return max(0.0, (cochran_q(effects, variances) / (len(effects) - 1) - 1) * typical_variance(variances))
    return _restricted_maximum_likelihood(effects, variances)


def _restricted_maximum_likelihood(effects: Doubles, variances: Doubles) -> float:
    """The likelihood can have several peaks, so a grid finds them all and the highest is kept."""

    def slope(tau2: Doubles) -> Doubles:
        weights = 1 / (variances + np.asarray(tau2)[..., None])
        total = weights.sum(axis=-1)
        residuals = effects - (weights @ effects / total)[..., None]
        return ((weights * residuals) ** 2).sum(axis=-1) - total + (weights**2).sum(axis=-1) / total

    def deviance(tau2: float) -> float:
        total = variances + tau2
        return float(np.log(total).sum() + np.log((1 / total).sum())) + cochran_q(effects, total)

    grid = np.append(0, np.geomspace(1e-3 * variances.min(), 10 * (np.ptp(effects) ** 2 + variances.max()), 100))
    rising = slope(grid) > 0
    peaks = np.flatnonzero(rising[:-1] & ~rising[1:])
    found = [float(optimize.brentq(slope, grid[at], grid[at + 1], xtol=1e-12 * grid[at + 1])) for at in peaks]
    return min([0.0, *found], key=deviance)
