"""Error reductions and their variances, from the errors that each run makes in each unit."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from parsuite.arrays import Doubles
from parsuite.errors import InputError
from parsuite.eval.counts import GOLD, RIGHT, SYSTEM
from parsuite.eval.meta import MetaAnalysis, Scale, meta_analysis
from parsuite.eval.pooling import Pooling, Uncertainty, combined

_LEAST_UNITS = 5
_STEEPEST = 30.0  # keeps the far end of a hopeless interval finite


def _ratio(log_ratio: float) -> float:
    return math.exp(min(-log_ratio, _STEEPEST))


# With R = the system's errors / the baseline's, the error reduction is 1 − R. Pooling ln R treats the two
# systems alike, and gives a lucky domain no extra weight. Pooling the reduction itself is the lecture's way.
SCALES = {
    "log-ratio": Scale(
        "error reduction", "percent", "−ln(error ratio)", lambda y: 100 * (1 - _ratio(y)), lambda y: 100 * _ratio(y)
    ),
    "reduction": Scale("error reduction", "percent", "1 − error ratio", lambda y: 100 * y, lambda _: 100.0),
}


class _Effect(NamedTuple):
    value: float
    variance: float
    baseline_luck: Doubles  # [run]: how far that run alone would move the value
    system_luck: Doubles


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


def pool_error_reductions(errors: Mapping[str, tuple[Doubles, Doubles]], scale: str, pooling: Pooling) -> MetaAnalysis:
    """Pool over datasets, each with the baseline's and the system's errors[unit, run]."""
    for name, (baseline, system) in errors.items():
        if scale == "reduction" and system.any() and not baseline.any():
            raise InputError(
                f"The baseline is perfect on {name}, so there is no reduction to pool. Leave out --effect."
            )
    effects = [_effect(*pair, scale) for pair in errors.values()]
    values, variances, baseline_luck, system_luck = map(np.array, zip(*effects, strict=True))

    def seeds(weights: Doubles) -> list[Uncertainty]:
        # A seed's luck is shared by all datasets, so it is pooled first and its spread measured after.
        return _spread_of_seeds(weights @ baseline_luck, weights @ system_luck)

    return meta_analysis(list(errors), values, variances, pooling, SCALES[scale], seeds)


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
