"""The bootstrap and the permutation test, over counts[unit, (right, gold, system)].

A unit is a sentence or a document. Every statistic is made of sums over units, so a batch of resamples is one
matrix product. SciPy's general routines copy the data for each resample, and take several times as long.

The tests sort the units first, so that a seed gives the same p in whatever order the units or the two systems come.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from parsuite.base.arrays import Array, Doubles, Interval, Longs, run_starts
from parsuite.base.checks import require_choice, whole_number
from parsuite.corpus.documents import document_numbers
from parsuite.corpus.sentences import Sentences
from parsuite.errors import InputError, UsageError
from parsuite.eval.counts import GOLD, RIGHT, SYSTEM, f1

UNITS = ("sentence", "document")

_CELLS_PER_BATCH = 1 << 17
_NOISE = 1e-9


@dataclass(frozen=True, kw_only=True)
class Resampling:
    unit: str = "sentence"
    resamples: int = 10_000
    level: float = 0.95
    seed: int = 0

    def __post_init__(self) -> None:
        require_choice("The unit", self.unit, UNITS)
        check_level(self.level)
        whole_number("seed", self.seed, 0)
        if not isinstance(self.resamples, Integral) or not 100 <= self.resamples <= 10**7:
            raise UsageError(f"resamples is {self.resamples}, but must be a whole number from 100 to 10,000,000.")

    def units_of(self, gold: Sentences) -> Longs:
        """Return the unit of each sentence."""
        if self.unit == "sentence":
            return np.arange(len(gold))
        documents = document_numbers(gold.frames)
        if not documents.any():
            raise InputError(f"{gold.name} is a single document. Mark documents with `# newdoc`, or leave out --unit.")
        return documents


def check_level(level: float) -> None:
    if not 0.5 <= level < 1:
        raise UsageError(f"The level is {level}, but must be at least 0.5 and below 1, such as 0.95.")


def by_unit(values: Array, units: Longs) -> Doubles:
    """Sum values[sentence, ...] over each unit, whose sentences must be neighbours."""
    return np.add.reduceat(values.astype(np.float64), run_starts(units))


def bootstrap_sums(values: Doubles, resamples: int, random: np.random.Generator) -> Doubles:
    """Return sums[resample, ...] of values[unit, ...], with the units drawn with replacement."""
    units, flat, sums = len(values), values.reshape(len(values), -1), []
    for size in _batch_sizes(resamples, units):
        draws = random.integers(units, size=(size, units), dtype=np.int32) + units * np.arange(size)[:, None]
        sums.append(np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape).astype(np.float64) @ flat)
    return np.concatenate(sums).reshape(resamples, *values.shape[1:])


def influences(baseline: Doubles, system: Doubles) -> Doubles:
    """Return how far each unit moves the gain, in points. They sum to 0, and their spread is the gain's."""

    def on_score(counts: Doubles) -> Doubles:
        sizes = counts[:, GOLD] + counts[:, SYSTEM]
        return (200 * counts[:, RIGHT] - f1(counts.sum(axis=0)) * sizes) / sizes.sum()

    return on_score(system) - on_score(baseline)


def gain_of(baseline: Doubles, system: Doubles) -> float:
    return round(float(f1(system.sum(axis=0)) - f1(baseline.sum(axis=0))), 12) + 0.0


def paired_bootstrap(baseline: Doubles, system: Doubles, plan: Resampling) -> tuple[float | None, Interval | None]:
    """Return the p and the interval of the gain. Studentised, as the plain bootstrap is too bold on few units."""
    gain, differing = gain_of(baseline, system), int((baseline != system).any(axis=1).sum())
    if not differing:
        return 1.0, (0.0, 0.0)
    if len(baseline) < 2:
        return None, None
    moves = np.sort(influences(baseline, system) * (-1 if gain < 0 else 1))
    spread, least = float(np.sqrt((moves**2).sum())), 2.0 ** (1 - differing)
    if spread < _NOISE:  # every unit gains alike, so all that is left to doubt is their signs
        return (least if gain else 1.0), None
    moments = np.stack([moves, moves**2], axis=1)
    shift, squares = bootstrap_sums(moments, plan.resamples, np.random.default_rng(plan.seed)).T
    ratios = abs(shift) / np.sqrt(np.maximum(squares - shift**2 / len(moves), _NOISE**2))
    p = (1 + np.count_nonzero(ratios * spread >= abs(gain))) / (1 + plan.resamples)
    reach = float(np.quantile(ratios, plan.level)) * spread
    return max(float(p), least), (max(gain - reach, -100.0), min(gain + reach, 100.0))


def permutation_p(baseline: Doubles, system: Doubles, plan: Resampling) -> float:
    """Swap the two outputs of each unit at random, or in every way if there are no more ways than resamples."""
    if gain_of(baseline, system) < 0:
        baseline, system = system, baseline
    gaps = (baseline - system)[(baseline != system).any(axis=1)]
    gaps = gaps[np.lexsort(gaps.T)]
    exact = len(gaps) < int(plan.resamples).bit_length()
    if exact:
        moved = (np.arange(2 ** len(gaps))[:, None] >> np.arange(len(gaps)) & 1) @ gaps
    else:
        random = np.random.default_rng(plan.seed)
        sizes = _batch_sizes(plan.resamples, len(gaps))
        swaps = (random.integers(2, size=(size, len(gaps)), dtype=np.bool_) for size in sizes)
        moved = np.concatenate([each.astype(np.float64) @ gaps for each in swaps])
    gains = f1(system.sum(axis=0) + moved) - f1(baseline.sum(axis=0) - moved)
    extreme = int(np.count_nonzero(abs(gains) >= abs(gain_of(baseline, system)) - _NOISE))
    return extreme / len(gains) if exact else (extreme + 1) / (len(gains) + 1)


def _batch_sizes(resamples: int, units: int) -> Iterator[int]:
    size = max(8, _CELLS_PER_BATCH // units)
    return (min(size, resamples - done) for done in range(0, resamples, size))
