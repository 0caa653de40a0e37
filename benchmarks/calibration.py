"""Check by seeded simulation that the tests and intervals of `compare` keep their promises.

python benchmarks/calibration.py [TRIALS]
"""

import sys
from collections import Counter

import numpy as np

from parsuite.eval.compare.runs import Method, Runs, ScoredItems, compare_runs
from parsuite.eval.compare.verdict import conclude
from parsuite.eval.stats.effects import errors_of, pool_error_reductions
from parsuite.eval.stats.pooling import Pooling, between_variance, random_mean, typical_variance
from parsuite.eval.stats.resampling import Resampling

METHODS = [(tau2, interval) for interval in ("z", "knapp-hartung") for tau2 in ("dl", "reml")] + [("reml", "widest")]
# The sentences of each domain, how far the domains' true log error ratios spread, and whether the effects agree.
AWKWARD = [
    *(([200] * count, 0.0, False) for count in (2, 3, 4)),
    *(([200] * count, 0.15, False) for count in (2, 3, 4, 7)),
    *(([200] * count, 0.0, True) for count in (3, 5)),
    ([2_000, 50], 0.15, False),
    ([2_000, 50, 30, 20], 0.15, False),
    ([1_000, 400, 200, 100, 50, 30, 15], 0.15, False),
    ([300, *[1] * 8], 0.0, False),
    ([300, 200, *[3] * 8], 0.0, False),
    ([3] * 12, 0.0, False),
]


def coverage(domains: int, i2: float, trials: int, methods=METHODS) -> dict[str, float]:
    """Return how often the intervals hold the truth, in percent. Domains differ up to fivefold in size."""
    random, hits = np.random.default_rng([domains, int(i2)]), Counter()
    for _ in range(trials):
        variances = 1 / random.uniform(1, 5, domains)
        spread = np.sqrt(typical_variance(variances) * i2 / (100 - i2))
        effects, unseen = random.normal(0, np.sqrt(variances + spread**2)), random.normal(0, spread)
        for method, interval in methods:
            tau2 = between_variance(effects, variances, method)
            mean = random_mean(effects, variances + tau2, None, interval)
            checks = {f"{method} {interval}": (mean.interval(0.95), 0)}
            if (method, interval) == (Pooling().tau2, Pooling().interval):
                checks["prediction"] = mean.interval(0.95, tau2), unseen
                checks["cautious prediction"] = mean.interval(0.95, tau2, domains - 2), unseen
            hits.update({name: int(low <= truth <= high) for name, ((low, high), truth) in checks.items()})
    return {name: 100 * count / trials for name, count in hits.items()}


def false_alarms(domains: int, sentences: int, seeds: int, luck: float, trials: int) -> dict[str, float]:
    """Return how often each test rejects, in percent, when both systems are runs of one method.

    Errors cluster in sentences. `luck` is the spread of a seed's log error rate, which all domains share.
    """
    random, alarms = np.random.default_rng([domains, sentences, seeds]), Counter()
    for trial in range(trials):
        lengths = random.geometric(1 / 12, domains * sentences)
        owners, hardness = np.repeat(np.arange(len(lengths)), lengths), random.beta(2, 11, len(lengths))
        groups = dict(zip("abcdefghijklmnopqrstuvwxyz", np.arange(len(lengths)).reshape(domains, -1), strict=False))
        items = ScoredItems(groups if domains > 1 else {}, np.arange(len(lengths)), owners)
        method = Method(Resampling(resamples=499, seed=trial), Pooling())
        runs = [_runs(random, lengths, owners, hardness, seeds, luck) for _ in range(2)]
        result = conclude("a", "LAS", {"b": compare_runs(*runs, items, method)}, method.settings(), []).systems["b"]
        p = {name: test.p for name, test in result.overall.tests.items() if test and not luck}
        if domains > 1 and not luck:
            p |= {f"{name} across": test.p for name, test in vars(result.across).items()}
        alarms.update({name: int(value is not None and value <= 0.05) for name, value in p.items()})
        alarms["verdict"] += result.outcome in ("better", "worse")
    return {name: 100 * count / trials for name, count in alarms.items()}


def verdicts(sizes: list[int], spread: float, agreeing: bool, reduction: float, trials: int) -> dict[str, float]:
    """Return how often the verdict finds a difference and its interval holds the truth, in percent.

    The system makes `reduction` fewer errors in the average domain. `agreeing` keeps only the trials in the lowest
    fifth of Cochran's Q. The rival rule weighs every domain, and takes the warier of Knapp-Hartung and z.
    """
    random, found = np.random.default_rng([*sizes, int(100 * spread), agreeing]), Counter()
    sentences, homes = np.arange(sum(sizes)), np.repeat(np.arange(len(sizes)), sizes)
    groups = {str(each): np.flatnonzero(homes == each) for each in range(len(sizes))}
    while found["trials"] < trials:
        lengths, hardness = random.geometric(1 / 12, len(sentences)), random.beta(2, 11, len(sentences))
        owners, tilts = np.repeat(sentences, lengths), np.exp(random.normal(0, spread / 2, len(sizes)))[homes]
        runs = [_runs(random, lengths, owners, hardness * each, 1, 0) for each in (1 / tilts, tilts * (1 - reduction))]
        errors = {name: tuple(errors_of(each.counts[members]) for each in runs) for name, members in groups.items()}
        rival = pool_error_reductions(errors, "log-ratio", Pooling(interval="knapp-hartung"))
        if agreeing and rival.heterogeneity.p < 0.8:
            continue
        method = Method(Resampling(resamples=199, seed=found["trials"]), Pooling())
        compared = compare_runs(*runs, ScoredItems(groups, sentences, owners), method)
        result = conclude("a", "LAS", {"b": compared}, method.settings(), []).systems["b"]
        low, high = result.meta.random.ci
        found.update(
            {
                "trials": 1,
                "verdict": int(result.outcome in ("better", "worse")),
                "coverage": int(low <= 100 * reduction <= high),
                "rival": int(max(rival.random.p, rival.random.z.p) <= 0.05),
            }
        )
    return {name: 100 * found[name] / trials for name in ("verdict", "coverage", "rival")}


def _runs(random, lengths, owners, hardness, seeds: int, luck: float) -> Runs:
    rates = hardness * np.exp(random.normal(0, luck, (seeds, 1)))
    right = random.random((seeds, len(owners))) > rates[:, owners]
    counts = np.array([[np.bincount(owners, each), lengths, lengths] for each in right]).transpose(2, 0, 1)
    return Runs(counts, right[0] if seeds == 1 else None)


def main(trials: int = 1_000) -> None:
    def show(title: str, shares: dict[str, float]) -> None:
        print(f"{title}: " + ", ".join(f"{name} {share:.1f}" for name, share in shares.items()), flush=True)

    for domains in (5, 15):
        for i2 in (0, 50, 75):
            show(f"Coverage, {domains} domains, I² {i2} %", coverage(domains, i2, 10 * trials))
    for domains, sentences in ((1, 20), (1, 400), (5, 200), (15, 60)):
        show(f"Rejections, {domains} × {sentences} sentences", false_alarms(domains, sentences, 1, 0, trials))
    for setting in AWKWARD:
        for reduction in (0, 0.15):
            show(f"Verdicts, {setting}, reduction {reduction}", verdicts(*setting, reduction, 2 * trials))
    for domains, seeds in ((1, 3), (5, 1), (5, 2), (5, 3), (15, 3)):
        show(f"Rejections, {domains} domains, {seeds} lucky seeds", false_alarms(domains, 200, seeds, 0.05, trials))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
