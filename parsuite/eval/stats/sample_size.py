"""How large a test set must be."""

import math
from dataclasses import dataclass
from statistics import NormalDist

from parsuite.base.arrays import Doubles
from parsuite.base.messages import counted
from parsuite.base.results import Figure, Result, Table, percent
from parsuite.errors import InputError, UsageError
from parsuite.eval.counts import GOLD
from parsuite.eval.stats.resampling import gain_of, influences


@dataclass(frozen=True, repr=False)
class HoeffdingBound(Result):
    """With `n` independent items, an accuracy is off by more than `epsilon` with a chance of at most `delta`."""

    n: int
    epsilon: float
    delta: float

    def _tables(self) -> list[Table]:
        return [Table(["n", "epsilon", "delta"], [(self.n, Figure(self.epsilon, ".4g"), Figure(self.delta, ".4g"))])]

    def _conclusions(self) -> list[str]:
        return [
            f"With {counted(self.n, 'independent item')}, the chance that an accuracy is off by more than "
            f"{min(100, 100 * self.epsilon):.2f} points is at most {self.delta:.3g}. "
            "Words in a sentence are not independent."
        ]


@dataclass(frozen=True, repr=False)
class GainSampleSize(Result):
    """`n` units, with about `words` words, show `gain` with this `power`. The rest describes the given test set.

    Attributes:
        unit: What is counted, `sentence` or `document`.
        level: The level of the test.
        metric: The score that is compared.
        observed_n: The units in the given test set.
        observed_gain: The gain there, in points.
        observed_se: Its standard error.
        observed_power: The chance that a test set of that size shows the gain.
        detectable_gain: The least gain that it shows with the wanted power.
    """

    n: int
    unit: str
    words: int
    gain: float
    power: float
    level: float
    metric: str
    observed_n: int
    observed_gain: float
    observed_se: float
    observed_power: float
    detectable_gain: float

    def _tables(self) -> list[Table]:
        rows = [
            ("needed", self.n, self.gain, self.power),
            ("given", self.observed_n, self.gain, self.observed_power),
            ("given, least gain", self.observed_n, self.detectable_gain, self.power),
        ]
        return [Table(["test set", f"{self.unit}s", f"{self.metric} gain", "power"], rows)]

    def _conclusions(self) -> list[str]:
        return [
            f"To show a gain of {self.gain:.3g} {self.metric} at p < {1 - self.level:.3g} with {percent(self.power)} "
            f"power takes {counted(self.n, self.unit)} like these, about {counted(self.words, 'word')}."
        ]


def hoeffding(n: int | None, epsilon: float | None, delta: float | None) -> HoeffdingBound:
    """Solve δ = 2·exp(−2nε²) for whichever is None."""
    if [n, epsilon, delta].count(None) != 1:
        raise UsageError("Give two of --n, --epsilon and --delta, or a gold file and two systems' outputs.")
    for name, value in (("epsilon", epsilon), ("delta", delta)):
        if value is not None and not 1e-100 < value < 1:
            raise UsageError(f"{name} is {value}, but must be between 0 and 1: for 1 %, give 0.01.")
    if n is not None and not 1 <= n < 1e100:
        raise UsageError(f"n is {n}, but must be at least 1.")
    if n is None:
        assert epsilon and delta
        return HoeffdingBound(math.ceil(math.log(2 / delta) / (2 * epsilon**2)), epsilon, delta)
    if epsilon is None:
        assert delta
        return HoeffdingBound(n, math.sqrt(math.log(2 / delta) / (2 * n)), delta)
    return HoeffdingBound(n, epsilon, min(1.0, 2 * math.exp(-2 * n * epsilon**2)))


def size_for_gain(
    baseline: Doubles, system: Doubles, gain: float | None, *, power: float, level: float, metric: str, unit: str
) -> GainSampleSize:
    """Assume that systems `gain` apart would disagree as much as these two do."""
    if not 0.5 <= power < 1:
        raise UsageError(f"The power is {power}, but must be at least 0.5 and below 1, such as 0.8.")
    if gain is not None and not 1e-9 < abs(gain) <= 100:
        raise UsageError(f"The gain is {gain}, but must be above 0 and at most 100 points.")
    units, observed = len(baseline), gain_of(baseline, system)
    se = math.sqrt(units / max(1, units - 1) * (influences(baseline, system) ** 2).sum())
    if se < 1e-9:
        raise InputError(
            f"The gain is the same in every {unit}, so its spread is unknown. Give outputs that differ more."
        )
    if not (wanted := abs(gain or observed)):
        raise InputError("The two outputs score the same. Name the gain to look for, as in --gain 0.5.")
    normal = NormalDist()
    threshold = normal.inv_cdf((1 + level) / 2)
    detectable = (threshold + normal.inv_cdf(power)) * se
    fewest = math.ceil(1 - math.log2(1 - level))  # below this, no paired test can be significant
    n = max(fewest, math.ceil(units * (detectable / wanted) ** 2))
    words, reached = round(n * baseline[:, GOLD].mean()), normal.cdf(wanted / se - threshold)
    return GainSampleSize(n, unit, words, wanted, power, level, metric, units, observed, se, reached, detectable)
