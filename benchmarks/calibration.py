"""Check by seeded simulation that the tests and intervals of `compare` keep their promises.

python benchmarks/calibration.py [TRIALS]
"""

import sys
from collections import Counter

import numpy as np

from parsuite.eval.count_comparison import Method, Runs, ScoredItems, compare_runs
from parsuite.eval.pooling import Pooling, between_variance, typical_variance, weighted_mean
from parsuite.eval.resampling import Resampling
from parsuite.eval.verdict import conclude

METHODS = [(tau2, interval) for interval in ("z", "knapp-hartung") for tau2 in ("dl", "reml")]


def coverage(domains: int, i2: float, trials: int, methods=METHODS) -> dict[str, float]:
    """Return how often the intervals hold the truth, in percent. Domains differ up to fivefold in size."""
    random, hits = np.random.default_rng([domains, int(i2)]), Counter()
    for _ in range(trials):
        variances = 1 / random.uniform(1, 5, domains)
        spread = np.sqrt(typical_variance(variances) * i2 / (100 - i2))
        effects, unseen = random.normal(0, np.sqrt(variances + spread**2)), random.normal(0, spread)
        for method, interval in methods:
            tau2 = between_variance(effects, variances, method)
            mean = weighted_mean(effects, variances + tau2, None, knapp_hartung=interval != "z")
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
    for domains, seeds in ((1, 3), (5, 1), (5, 2), (5, 3), (15, 3)):
        show(f"Rejections, {domains} domains, {seeds} lucky seeds", false_alarms(domains, 200, seeds, 0.05, trials))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
