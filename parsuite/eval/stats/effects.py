"""Error reductions and their variances, from the errors that each run makes in each unit."""

import math
from collections.abc import Collection, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Doubles
from parsuite.errors import InputError
from parsuite.eval.counts import GOLD, RIGHT, SYSTEM
from parsuite.eval.stats.meta import MetaAnalysis, Scale, meta_analysis
from parsuite.eval.stats.pooling import Mean, Pooling, Uncertainty, combined

_LEAST_UNITS = 5
_STEEPEST = 30.0  # keeps the far end of a hopeless interval finite


def _ratio(log_ratio: float) -> float:
    return math.exp(min(-log_ratio, _STEEPEST))


# With R = the system's errors / the baseline's, the error reduction is 1 − R. Pooling ln R treats the two
# systems alike, and gives a lucky domain no extra weight. Søgaard's lecture pools the reduction itself.
_in_percent = partial(Scale, "error reduction", "percent", highest=100.0)
SCALES = {
    "log-ratio": _in_percent("−ln(error ratio)", lambda y: 100 * (1 - _ratio(y)), lambda y: 100 * _ratio(y)),
    "reduction": _in_percent("1 − error ratio", lambda y: 100 * y, lambda _: 100.0),
}


class _Effect(NamedTuple):
    value: float
    variance: float
    baseline_luck: Doubles  # [run]: how far that run alone would move the value
    system_luck: Doubles

    @property
    def alone(self) -> Mean:
        luck = _spread_of_seeds(self.baseline_luck, self.system_luck)
        return Mean(self.value, combined([Uncertainty(self.variance), *luck]))


def mistakes(counts: Doubles) -> Doubles:
    """Where the tokens differ, a missed word and a spurious one are half a mistake each."""
    return (counts[..., GOLD] + counts[..., SYSTEM]) / 2 - counts[..., RIGHT]


def errors_of(counts: Doubles) -> Doubles:
    """Return errors[unit, run] for counts[unit, run, …], scaled so that they sum to (1 − F1) × the gold items."""
    sizes = (counts[..., GOLD] + counts[..., SYSTEM]) / 2
    return mistakes(counts) * (counts[..., GOLD].sum(axis=0) / sizes.sum(axis=0))


def error_reduction(baseline_errors: float, system_errors: float) -> float | None:
    """Return the percentage of errors removed, or None if the system has errors and the baseline has none."""
    if math.isclose(baseline_errors, system_errors, abs_tol=1e-9):
        return 0.0
    return 100 * (1 - system_errors / baseline_errors) if baseline_errors > 1e-9 else None


def effect_on_one(baseline: Doubles, system: Doubles, scale: str) -> Mean:
    """Return the effect on one dataset, for errors[unit, run]. It allows for the spread of the runs."""
    return _effect(baseline, system, scale).alone


def pool_error_reductions(
    errors: Mapping[str, tuple[Doubles, Doubles]], scale: str, pooling: Pooling, unweighed: Collection[str] = ()
) -> MetaAnalysis:
    """Pool over datasets, each with the baseline's and the system's errors[unit, run]. Some may be only shown."""
    for name, (baseline, system) in errors.items():
        if scale == "reduction" and system.any() and not baseline.any():
            raise InputError(
                f"The baseline is perfect on {name}, so there is no reduction to pool. Leave out --effect."
            )
    effects = {name: _effect(*pair, scale) for name, pair in errors.items()}
    weighed = {name: each for name, each in effects.items() if name not in unweighed}
    baseline_luck = np.array([each.baseline_luck for each in weighed.values()])
    system_luck = np.array([each.system_luck for each in weighed.values()])

    def seeds(weights: Doubles) -> list[Uncertainty]:
        # A seed's luck is shared by all datasets, so it is pooled first and its spread measured after.
        return _spread_of_seeds(weights @ baseline_luck, weights @ system_luck)

    own = {name: (each.value, each.variance) for name, each in weighed.items()}
    return meta_analysis(own, pooling, SCALES[scale], seeds, {name: each.alone for name, each in effects.items()})


def _effect(baseline: Doubles, system: Doubles, scale: str) -> _Effect:
    before, after, units = baseline.mean(axis=1), system.mean(axis=1), len(baseline)
    correction = 0.0 if before.any() and after.any() else 0.5  # the usual one, for a count of zero
    old, new = float(before.sum()) + correction, float(after.sum()) + correction
    variance = units / max(1, units - 1) * float(((after / new - before / old) ** 2).sum())
    if correction or variance < 1e-20 or units < _LEAST_UNITS:  # little spread here is no proof that there is little
        variance = max(0 if correction else variance, 1 / old + 1 / new)  # as if the systems erred independently
    value, slope = (math.log(old) - math.log(new), 1.0) if scale == "log-ratio" else (1 - new / old, new / old)
    lucks = (slope * runs.sum(axis=0) / total for runs, total in ((baseline, old), (system, new)))
    return _Effect(round(value, 14) + 0.0, slope**2 * variance, *lucks)


def _spread_of_seeds(*sides: Doubles) -> list[Uncertainty]:
    """A side with a single run is taken to vary as much as the other."""
    known = [runs for runs in sides if len(runs) > 1]
    parts = [
        Uncertainty(float(runs.var(ddof=1)) * (1 / len(runs) + len(sides) - len(known)), len(runs) - 1)
        for runs in known
    ]
    return [combined(parts)] if parts else []
