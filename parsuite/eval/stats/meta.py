"""A meta-analysis as users see it: the pooled effect, how the datasets differ, and what a new one may bring."""

import math
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from parsuite.base.arrays import Interval
from parsuite.base.results import Cell, Figure, Result, Table, p_figure, percent
from parsuite.eval.stats.distributions import Fit, GumbelInterval, fit_distributions, gumbel_interval
from parsuite.eval.stats.pooling import (
    Mean,
    Pooling,
    RandomMean,
    Shared,
    Uncertainty,
    between_variance,
    cochran_q,
    random_mean,
    typical_variance,
    weighted_mean,
)

_INTERVAL_NAMES = {
    "widest": "interval, spanning those of Knapp-Hartung, z and the unweighted t test",
    "knapp-hartung": "Knapp-Hartung interval",
    "z": "z interval",
}
_SURER_THAN_Z = (
    "These effects agree more closely than their variances allow, so Knapp and Hartung's interval is narrower than "
    "the z interval, and too sure. Leave out --interval for a safer one."
)


class Scale(NamedTuple):
    """Effects are pooled on one scale and may be shown on another. `show` must rise."""

    measure: str
    unit: str
    pooled_as: str
    show: Callable[[float], float] = float
    slope: Callable[[float], float] = lambda _: 1.0
    highest: float = math.inf  # as shown

    def interval(self, bounds: Interval) -> Interval:
        return self.show(bounds[0]), min(self.show(bounds[1]), self.highest)


AS_GIVEN = Scale("effect", "as given", "the effect")


@dataclass(frozen=True)
class Estimate:
    """`df` is None for a z test. Where several tests must agree, `se`, `statistic` and `df` are of the weakest."""

    estimate: float
    se: float
    ci: Interval
    p: float
    statistic: float
    df: float | None


@dataclass(frozen=True)
class RandomEstimate(Estimate):
    """`i2` is a percentage. Both prediction intervals are for the true effect in an unseen dataset.

    The cautious one takes k − 2 degrees of freedom (Higgins, Thompson and Spiegelhalter 2009). `z` is the same
    estimate with the normal interval, whichever was asked for.
    """

    tau2: float | None
    i2: float | None
    h2: float | None
    prediction_interval: Interval | None
    cautious_prediction_interval: Interval | None
    z: Estimate


@dataclass(frozen=True)
class Heterogeneity:
    """Cochran's Q, with the I² and H² that follow from Q alone."""

    q: float
    df: int
    p: float
    i2: float
    h2: float


@dataclass(frozen=True)
class PooledDataset:
    """One dataset. `variance` is on the pooling scale, and the weights are percentages: 0 if it is only shown."""

    estimate: float
    ci: Interval
    variance: float
    fixed_weight: float
    random_weight: float


@dataclass(frozen=True, repr=False)
class MetaAnalysis(Result):
    """`effect` names the measure and its unit, and the scale of the variances and τ².

    Attributes:
        fixed: The mean effect if all datasets share one.
        random: The mean effect if they differ, and the interval for a new dataset.
        heterogeneity: How much the datasets differ, if there are several.
        studies: Each dataset's effect and weight, by its name.
        distributions: How well each distribution fits the effects.
        gumbel: The interval for a new dataset by a Gumbel distribution, if one was fitted.
        settings: The options that gave this result.
        notes: What was left out or assumed, in sentences.
    """

    effect: dict[str, str]
    fixed: Estimate
    random: RandomEstimate
    heterogeneity: Heterogeneity | None
    studies: dict[str, PooledDataset]
    distributions: dict[str, Fit]
    gumbel: GumbelInterval | None
    settings: dict[str, Any]
    notes: tuple[str, ...] = ()

    def _tables(self) -> list[Table]:
        rows: list[list[Cell]] = [
            [name, *_figures(self, each.estimate, *each.ci), each.fixed_weight, each.random_weight]
            for name, each in self.studies.items()
        ]
        studies = Table(["name", effect_heading(self), "low", "high", "fixed weight %", "random weight %"], rows)
        return [summary_table(self, ""), studies]

    def _notes(self) -> list[str]:
        if not self.heterogeneity:
            return [*self.notes, "One dataset cannot show how the effect varies, so nothing is predicted for another."]
        tau2 = {"reml": "REML", "dl": "DerSimonian-Laird"}[self.settings["tau2"]]
        interval = _INTERVAL_NAMES[self.settings["interval"]]
        notes = [
            *self.notes,
            f"Q = {self.heterogeneity.q:.2f} on {self.heterogeneity.df} df (p = {self.heterogeneity.p:.2g}), "
            f"I² = {self.random.i2:.0f} %, τ² = {self.random.tau2:.3g} ({tau2}); "
            f"{percent(self.settings['level'])} {interval}.",
        ]
        if self.distributions:
            fits = (f"{name} {each.statistic:.2f} (p = {each.p:.2g})" for name, each in self.distributions.items())
            notes.append(f"Anderson-Darling A² of the effects: {', '.join(fits)}.")
        return notes


def effect_heading(analysis: MetaAnalysis) -> str:
    return analysis.effect["measure"] + (" %" if analysis.effect["unit"] == "percent" else "")


def _figures(analysis: MetaAnalysis, *values: float) -> list[Figure]:
    return [Figure(value, ".2f" if analysis.effect["unit"] == "percent" else ".4g") for value in values]


def summary_table(analysis: MetaAnalysis, title: str) -> Table:
    means = {"fixed effect": analysis.fixed, "random effects": analysis.random}
    rows: list[list[Cell]] = [
        [name, *_figures(analysis, each.estimate, *each.ci), p_figure(each.p)] for name, each in means.items()
    ]
    if analysis.random.prediction_interval:
        rows.append(
            ["a new dataset", *_figures(analysis, analysis.random.estimate, *analysis.random.prediction_interval), None]
        )
    if analysis.gumbel:
        rows.append(
            ["a new dataset, Gumbel", *_figures(analysis, analysis.gumbel.mean, *analysis.gumbel.interval), None]
        )
    return Table(["estimate", effect_heading(analysis), "low", "high", "p"], rows, title)


def meta_analysis(
    weighed: Mapping[str, tuple[float, float]],
    pooling: Pooling,
    scale: Scale = AS_GIVEN,
    shared: Shared | None = None,
    shown: Mapping[str, Mean] | None = None,
) -> MetaAnalysis:
    """Pool datasets, each with its effect and a variance above zero.

    `shown` replaces their rows: with intervals that allow for what is `shared`, and with datasets that have no weight.
    """
    effects, variances = np.array(list(weighed.values())).T
    datasets = shown or {name: Mean(value, Uncertainty(variance)) for name, (value, variance) in weighed.items()}
    count, level = len(effects), pooling.level
    tau2 = between_variance(effects, variances, pooling.tau2)
    random, by_z = (random_mean(effects, variances + tau2, shared, each) for each in (pooling.interval, "z"))
    h2 = 1 + tau2 / typical_variance(variances) if count > 1 else None
    shares = ((100 / each / (1 / each).sum()).tolist() for each in (variances, variances + tau2))
    weights = dict(zip(weighed, zip(*shares, strict=True), strict=True))
    studies = {
        name: PooledDataset(
            scale.show(each.value),
            scale.interval(each.interval(level)),
            each.uncertainty.variance,
            *weights.get(name, (0.0, 0.0)),
        )
        for name, each in datasets.items()
    }
    fits = fit_distributions(np.array([studies[name].estimate for name in weighed]))
    gumbel = _gumbel(fits["gumbel"], random, scale, pooling) if fits else None
    is_too_sure = np.ptp(random.interval(level)) < np.ptp(by_z.interval(level))
    return MetaAnalysis(
        {"measure": scale.measure, "unit": scale.unit, "pooled_as": scale.pooled_as},
        _estimate(weighted_mean(effects, variances, shared, knapp_hartung=False), scale, level),
        RandomEstimate(
            **asdict(_random_estimate(random, scale, level)),
            tau2=tau2 if h2 else None,
            i2=h2 and 100 * (1 - 1 / h2),
            h2=h2,
            prediction_interval=scale.interval(random.interval(level, tau2)) if count > 1 else None,
            cautious_prediction_interval=scale.interval(random.interval(level, tau2, count - 2)) if count > 2 else None,
            z=_random_estimate(by_z, scale, level),
        ),
        _heterogeneity(cochran_q(effects, variances), count - 1) if count > 1 else None,
        studies,
        fits,
        gumbel,
        asdict(pooling),
        (_SURER_THAN_Z,) if is_too_sure else (),
    )


def _gumbel(fit: Fit, mean: RandomMean, scale: Scale, pooling: Pooling) -> GumbelInterval:
    found = gumbel_interval(fit, pooling.level)
    low, high = found.interval
    if pooling.interval == "widest":  # no new dataset is known better than the mean is
        mean_low, mean_high = scale.interval(mean.interval(pooling.level))
        low, high = min(low, mean_low), max(high, mean_high)
    return replace(found, interval=(low, min(high, scale.highest)))


def _random_estimate(mean: RandomMean, scale: Scale, level: float) -> Estimate:
    weakest = _estimate(mean.weakest, scale, level)
    return replace(weakest, estimate=scale.show(mean.value), ci=scale.interval(mean.interval(level)), p=mean.p)


def _estimate(mean: Mean, scale: Scale, level: float) -> Estimate:
    df = None if math.isinf(mean.uncertainty.df) else mean.uncertainty.df
    se, ci = scale.slope(mean.value) * mean.se, scale.interval(mean.interval(level))
    return Estimate(scale.show(mean.value), se, ci, mean.p, mean.value / mean.se, df)


def _heterogeneity(q: float, df: int) -> Heterogeneity:
    return Heterogeneity(q, df, float(stats.chi2.sf(q, df)), 100 * (1 - df / max(q, df)), q / df)
