"""A meta-analysis as users see it: the pooled effect, how the datasets differ, and what a new one may bring."""

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from parsuite.arrays import Doubles, Interval
from parsuite.eval.distributions import Fit, GumbelInterval, fit_distributions, gumbel_interval
from parsuite.eval.pooling import (
    Mean,
    Pooling,
    Shared,
    Uncertainty,
    between_variance,
    cochran_q,
    combined,
    typical_variance,
    weighted_mean,
)
from parsuite.tables import Cell, Figure, Result, Table, p_figure, percent


class Scale(NamedTuple):
    """Effects are pooled on one scale and may be shown on another. `show` must rise."""

    measure: str
    unit: str
    pooled_as: str
    show: Callable[[float], float] = float
    slope: Callable[[float], float] = lambda _: 1.0

    def interval(self, bounds: Interval) -> Interval:
        return self.show(bounds[0]), self.show(bounds[1])


AS_GIVEN = Scale("effect", "as given", "the effect")


@dataclass(frozen=True)
class Estimate:
    """`df` is None for a z test."""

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
    """One dataset. `variance` is on the pooling scale, and the weights are percentages."""

    estimate: float
    ci: Interval
    variance: float
    fixed_weight: float
    random_weight: float


@dataclass(frozen=True, repr=False)
class MetaAnalysis(Result):
    """`effect` names the measure and its unit, and the scale of the variances and τ²."""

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
            [name, *self._figures(each.estimate, *each.ci), each.fixed_weight, each.random_weight]
            for name, each in self.studies.items()
        ]
        studies = Table(["name", self._heading, "low", "high", "fixed weight %", "random weight %"], rows)
        return [self._summary(""), studies]

    def _summary(self, title: str) -> Table:
        means = {"fixed effect": self.fixed, "random effects": self.random}
        rows: list[list[Cell]] = [
            [name, *self._figures(each.estimate, *each.ci), p_figure(each.p)] for name, each in means.items()
        ]
        if self.random.prediction_interval:
            rows.append(["a new dataset", *self._figures(self.random.estimate, *self.random.prediction_interval), None])
        if self.gumbel:
            rows.append(["a new dataset, Gumbel", *self._figures(self.gumbel.mean, *self.gumbel.interval), None])
        return Table(["estimate", self._heading, "low", "high", "p"], rows, title)

    def _notes(self) -> list[str]:
        if not self.heterogeneity:
            return [*self.notes, "One dataset cannot show how the effect varies, so nothing is predicted for another."]
        tau2 = {"reml": "REML", "dl": "DerSimonian-Laird"}[self.settings["tau2"]]
        interval = {"z": "z", "knapp-hartung": "Knapp-Hartung"}[self.settings["interval"]]
        notes = [
            *self.notes,
            f"Q = {self.heterogeneity.q:.2f} on {self.heterogeneity.df} df (p = {self.heterogeneity.p:.2g}), "
            f"I² = {self.random.i2:.0f} %, τ² = {self.random.tau2:.3g} ({tau2}); "
            f"{percent(self.settings['level'])} {interval} interval.",
        ]
        if self.distributions:
            fits = (f"{name} {each.statistic:.2f} (p = {each.p:.2g})" for name, each in self.distributions.items())
            notes.append(f"Anderson-Darling A² of the effects: {', '.join(fits)}.")
        return notes

    @property
    def _heading(self) -> str:
        return self.effect["measure"] + " %" * (self.effect["unit"] == "percent")

    def _figures(self, *values: float) -> list[Figure]:
        return [Figure(value, ".2f" if self.effect["unit"] == "percent" else ".4g") for value in values]


def meta_analysis(
    names: Sequence[str],
    effects: Doubles,
    variances: Doubles,
    pooling: Pooling,
    scale: Scale = AS_GIVEN,
    shared: Shared | None = None,
) -> MetaAnalysis:
    """Every variance must be above zero."""
    count, level = len(effects), pooling.level
    tau2 = between_variance(effects, variances, pooling.tau2)
    fixed = weighted_mean(effects, variances, shared, knapp_hartung=False)
    random = weighted_mean(effects, variances + tau2, shared, knapp_hartung=pooling.interval == "knapp-hartung")
    h2 = 1 + tau2 / typical_variance(variances) if count > 1 else None
    studies = {}
    for index, name in enumerate(names):
        luck = shared(np.eye(1, count, index)[0]) if shared else ()
        own = Mean(effects[index].item(), combined([Uncertainty(variances[index].item()), *luck]))
        weights = (float(100 / each[index] / (1 / each).sum()) for each in (variances, variances + tau2))
        studies[name] = PooledDataset(
            scale.show(own.value), scale.interval(own.interval(level)), own.uncertainty.variance, *weights
        )
    fits = fit_distributions(np.array([each.estimate for each in studies.values()]))
    return MetaAnalysis(
        {"measure": scale.measure, "unit": scale.unit, "pooled_as": scale.pooled_as},
        _estimate(fixed, scale, level),
        RandomEstimate(
            **asdict(_estimate(random, scale, level)),
            tau2=tau2 if h2 else None,
            i2=h2 and 100 * (1 - 1 / h2),
            h2=h2,
            prediction_interval=scale.interval(random.interval(level, tau2)) if count > 1 else None,
            cautious_prediction_interval=scale.interval(random.interval(level, tau2, count - 2)) if count > 2 else None,
            z=_estimate(weighted_mean(effects, variances + tau2, shared, knapp_hartung=False), scale, level),
        ),
        _heterogeneity(cochran_q(effects, variances), count - 1) if count > 1 else None,
        studies,
        fits,
        gumbel_interval(fits["gumbel"], level) if fits else None,
        asdict(pooling),
    )


def _estimate(mean: Mean, scale: Scale, level: float) -> Estimate:
    df = None if math.isinf(mean.uncertainty.df) else mean.uncertainty.df
    se, ci = scale.slope(mean.value) * mean.se, scale.interval(mean.interval(level))
    return Estimate(scale.show(mean.value), se, ci, mean.p, mean.value / mean.se, df)


def _heterogeneity(q: float, df: int) -> Heterogeneity:
    return Heterogeneity(q, df, float(stats.chi2.sf(q, df)), 100 * (1 - df / max(q, df)), q / df)
