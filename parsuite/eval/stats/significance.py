"""Classical tests on paired scores. Every `p` is two-sided, and None where the data cannot give one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy import special, stats

from parsuite.base.arrays import Doubles, Interval
from parsuite.base.checks import require_choice, whole_number
from parsuite.base.results import Cell, Figure, Result, Table
from parsuite.errors import InputError, UsageError

_SIDES = ("two-sided", "greater", "less")
_DECIMALS = 10  # differences are rounded, or float noise would split ties
_MAX_EXACT_RANKS = 500
_MAX_EXACT_ORDERS = 9


@dataclass(frozen=True, repr=False)
class Significance(Result):
    """The outcome of a test."""

    statistic: float | None
    p: float | None

    def _tables(self) -> list[Table]:
        def cell(value: object) -> Cell:
            return Figure(value, ".6g") if isinstance(value, float) or value is None else str(value)

        return [Table(["name", "value"], [(name, cell(value)) for name, value in self.to_dict().items()])]


@dataclass(frozen=True, repr=False)
class _Sided(Significance):
    p_greater: float | None
    p_less: float | None


@dataclass(frozen=True, repr=False)
class WilcoxonTest(_Sided):
    """`statistic` sums the ranks of the positive differences. `n` leaves out the `zeros`."""

    n: int
    zeros: int
    exact: bool


@dataclass(frozen=True, repr=False)
class BinomialTest(_Sided):
    """`statistic` counts the wins. `ci` is Clopper and Pearson's, for their share."""

    wins: int
    losses: int
    ties: int
    ci: Interval


@dataclass(frozen=True, repr=False)
class TTest(_Sided):
    df: int
    mean: float
    se: float | None
    ci: Interval | None


@dataclass(frozen=True, repr=False)
class McNemarTest(Significance):
    """`p` is exact. `statistic` is χ² with the continuity correction."""

    only_first: int
    only_second: int
    p_corrected: float
    uncorrected: Significance


@dataclass(frozen=True, repr=False)
class FriedmanTest(Significance):
    """Rank 1 is the highest score."""

    df: int
    mean_ranks: dict[str, float]


@dataclass(frozen=True, repr=False)
class Correlation(Significance):
    """`r` is the coefficient, and `statistic` its t."""

    r: float | None
    n: int
    ci: Interval | None = None


def wilcoxon(x: ArrayLike, y: ArrayLike = 0, *, exact: bool | None = None, continuity: bool = True) -> WilcoxonTest:
    """The signed-rank test of x − y. By default it is exact, ties and zeros included, up to 500 differences.

    Args:
        x: The first system's scores, one for each dataset.
        y: The second system's scores for the same datasets, or one number for all.
        exact: Whether `p` is exact, and not an approximation.
        continuity: Whether the normal approximation is corrected for continuity.
    """
    differences = _differences(x, y)
    kept = differences[differences != 0]
    exact = len(kept) <= _MAX_EXACT_RANKS if exact is None else exact
    ranks = stats.rankdata(abs(kept))
    positive = float(ranks[kept > 0].sum())
    if exact or not len(kept):
        chances = _rank_sum_chances(ranks)
        greater, less = chances[round(2 * positive) :].sum(), chances[: round(2 * positive) + 1].sum()
        p = 2 * min(greater, less)
    else:
        p, greater, less = (
            stats.wilcoxon(kept, correction=continuity, alternative=side, method="approx").pvalue for side in _SIDES
        )
    p, greater, less = (min(1.0, float(each)) for each in (p, greater, less))
    return WilcoxonTest(positive, p, greater, less, len(kept), len(differences) - len(kept), exact)


def p_or_1(p: float | None) -> float:
    """An undefined p is no evidence."""
    return 1.0 if p is None else p


def least_p(datasets: int) -> float:
    """The lowest p that the Wilcoxon or the sign test can give."""
    return min(1.0, 2.0 ** (1 - datasets))


def sign_test(x: ArrayLike, y: ArrayLike = 0) -> BinomialTest:
    """The exact test of whether x beats y as often as not. Ties are dropped.

    Args:
        x: The first system's scores, one for each dataset.
        y: The second system's scores for the same datasets, or one number for all.
    """
    differences = _differences(x, y)
    wins, losses = int((differences > 0).sum()), int((differences < 0).sum())
    return binomial_test(wins, losses, ties=len(differences) - wins - losses)


def binomial_test(wins: int, losses: int, *, ties: int = 0, chance: float = 0.5) -> BinomialTest:
    """The exact test of whether a win has this `chance`, with a 95 % interval.

    Args:
        wins: How often a system was better.
        losses: How often it was worse.
        ties: How often it was the same.
    """
    if not wins + losses:
        return BinomialTest(0.0, 1.0, 1.0, 1.0, 0, 0, ties, (0.0, 1.0))
    trials = wins + losses
    both = float(stats.binomtest(wins, trials, chance).pvalue)
    greater, less = float(stats.binom.sf(wins - 1, trials, chance)), float(stats.binom.cdf(wins, trials, chance))
    # Clopper and Pearson's interval in closed form. SciPy searches for it, which is slow over many domains.
    low = float(special.betaincinv(wins, losses + 1, 0.025)) if wins else 0.0
    high = float(special.betaincinv(wins + 1, losses, 0.975)) if losses else 1.0
    return BinomialTest(float(wins), both, greater, less, wins, losses, ties, (low, high))


def paired_t(x: ArrayLike, y: ArrayLike = 0, *, level: float = 0.95) -> TTest:
    """Student's test of the mean of x − y. One difference, or a constant one other than 0, gives no p.

    Args:
        x: The first system's scores, one for each dataset.
        y: The second system's scores for the same datasets, or one number for all.
        level: The level of intervals and tests, such as 0.95.
    """
    if not 0 <= level <= 1:
        raise UsageError(f"The level is {level}, but must be between 0 and 1, such as 0.95.")
    differences = _differences(x, y)
    df, mean = len(differences) - 1, float(differences.mean())
    if not differences.any():
        return TTest(0.0, 1.0, 1.0, 1.0, df, 0.0, 0.0, (0.0, 0.0))
    if not np.ptp(differences):
        return TTest(None, None, None, None, df, mean, None, None)
    error = float(differences.std(ddof=1) / np.sqrt(len(differences)))
    statistic, margin = mean / error, error * float(special.stdtrit(df, (1 + level) / 2))
    greater, less = special.stdtr(df, [-statistic, statistic]).tolist()
    return TTest(statistic, 2 * min(greater, less), greater, less, df, mean, error, (mean - margin, mean + margin))


def mcnemar(only_first: int, only_second: int) -> McNemarTest:
    """Test two counts of the items that only one system got right. The items must be independent.

    Args:
        only_first: How many items the first system alone has right.
        only_second: How many the second alone has right.
    """
    only_first, only_second = whole_number("only_first", only_first, 0), whole_number("only_second", only_second, 0)
    gap, total = abs(only_first - only_second), max(1, only_first + only_second)
    corrected, plain = max(0, gap - 1) ** 2 / total, gap**2 / total
    p_corrected, p_plain = stats.chi2.sf([corrected, plain], 1).tolist()
    exact = binomial_test(only_first, only_second).p
    return McNemarTest(corrected, exact, only_first, only_second, p_corrected, Significance(plain, p_plain))


def friedman(scores: ArrayLike, names: Sequence[str] | None = None) -> FriedmanTest:
    """Test whether systems differ in rank, for scores[dataset, system].

    Args:
        scores: A row for each dataset, and a column for each system.
        names: The systems' names.
    """
    table = _finite(scores).round(_DECIMALS)
    if table.ndim != 2 or table.shape[1] < 2:
        raise InputError("Friedman's test needs a row for each dataset, with the scores of two systems or more.")
    ranks, systems = stats.rankdata(-table, axis=1), table.shape[1]
    centred = ranks - (systems + 1) / 2
    # This form is corrected for ties and, unlike SciPy's, takes two systems and a table of nothing but ties.
    statistic = float((systems - 1) * (centred.sum(axis=0) ** 2).sum() / ((centred**2).sum() or 1))
    means = dict(
        zip(
            map(str, range(systems)) if names is None else list(map(str, names)),
            ranks.mean(axis=0).tolist(),
            strict=True,
        )
    )
    return FriedmanTest(statistic, float(stats.chi2.sf(statistic, systems - 1)), systems - 1, means)


def adjust_p(values: ArrayLike, method: str = "holm") -> list[float]:
    """Correct p-values for their number: by `holm`, `bonferroni`, or `bh` (Benjamini and Hochberg).

    Args:
        values: The p-values.
        method: The correction.
    """
    require_choice("The correction", method, ("holm", "bonferroni", "bh"))
    p = _finite(values)
    if p.ndim != 1 or ((p < 0) | (p > 1)).any():
        raise InputError("Give the p-values as one list of numbers from 0 to 1.")
    if method != "holm":
        return (np.minimum(1, len(p) * p) if method == "bonferroni" else stats.false_discovery_control(p)).tolist()
    order = np.argsort(p, kind="stable")
    stepped = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(1, stepped)[np.argsort(order)].tolist()


def pearson(x: ArrayLike, y: ArrayLike) -> Correlation:
    """Linear correlation. It is undefined for fewer than three pairs, or if either side is constant.

    Args:
        x: A list of values.
        y: The values that are paired with those.
    """
    x, y = _pair(x, y)
    if len(x) < 3 or not np.ptp(x) or not np.ptp(y):
        return Correlation(None, None, None, len(x))
    found = stats.pearsonr(x, y)
    r, (low, high) = float(found.statistic), found.confidence_interval()
    t = r * ((len(x) - 2) / (1 - r * r)) ** 0.5 if abs(r) < 1 else None
    return Correlation(t, float(found.pvalue), r, len(x), (float(low), float(high)))


def spearman(x: ArrayLike, y: ArrayLike, *, exact: bool | None = None) -> Correlation:
    """Rank correlation. By default `p` is exact up to nine pairs, where the t approximation is too bold.

    Args:
        x: A list of values.
        y: The values that are paired with those.
        exact: Whether `p` is exact, and not an approximation.
    """
    ranks = [stats.rankdata(each) for each in _pair(x, y)]
    found = replace(pearson(*ranks), ci=None)
    if found.r is not None and (found.n <= _MAX_EXACT_ORDERS if exact is None else exact):
        return replace(found, p=_exact_correlation_p(*ranks))
    return found


def _rank_sum_chances(ranks: Doubles) -> Doubles:
    """Return the chance of each doubled rank sum, over all ways to sign the ranks. Doubled, midranks are whole."""
    chances = np.ones(1)
    for rank in np.rint(2 * ranks).astype(int):
        chances = (np.pad(chances, (0, rank)) + np.pad(chances, (rank, 0))) / 2
    return chances


def _exact_correlation_p(x: Doubles, y: Doubles) -> float:
    """Count the pairings by their sum of products, one set of used partners at a time."""
    if len(x) > 12:
        raise InputError(f"An exact p for {len(x)} pairs would take too long. Leave out exact=True.")
    left, right = (np.rint(2 * each).astype(int).tolist() for each in (x, y))
    ways = np.zeros((2 ** len(x), int(np.dot(sorted(left), sorted(right))) + 1))
    ways[0, 0] = 1
    for used in range(len(ways) - 1):
        for partner, rank in enumerate(right):
            if not used >> partner & 1:
                product = left[used.bit_count()] * rank
                ways[used | 1 << partner, product:] += ways[used, :-product]
    seen = int(np.dot(left, right))
    return float(min(1, 2 * min(ways[-1, seen:].sum(), ways[-1, : seen + 1].sum()) / ways[-1].sum()))


def _finite(values: ArrayLike) -> Doubles:
    try:
        array = np.asarray(values, np.float64)
    except (TypeError, ValueError):
        raise InputError("A test needs numbers, in rows of equal length.") from None
    if not array.size or not np.isfinite(array).all():
        raise InputError("A test needs at least one number, and no missing or infinite ones. Leave those pairs out.")
    return array


def _pair(x: ArrayLike, y: ArrayLike) -> tuple[Doubles, Doubles]:
    first, second = _finite(x).ravel(), _finite(y)
    if second.ndim and second.size != first.size:
        raise InputError(f"The scores come in pairs, but there are {first.size} and {second.size}.")
    return first, np.broadcast_to(second.ravel(), first.shape)


def _differences(x: ArrayLike, y: ArrayLike) -> Doubles:
    return np.subtract(*_pair(x, y)).round(_DECIMALS)
