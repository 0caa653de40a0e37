"""The training loop that every learner shares: epochs, shuffling, instance weights, masks and averaging."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from parsuite.arrays import Bools, Floats, Longs
from parsuite.learn.online import NO_NOISE, NOISE_FACTORS, UPDATE_RULES, Learner, Noise, Steps
from parsuite.learn.table import Table, mean_table
from parsuite.progress import in_threads, task, thread_count

CORRUPTIONS = ("deletion", "antagonistic", "zipfian", "none")

_WORDS_PER_CALL = 10_000  # a kernel cannot be interrupted, so each call is kept short


@dataclass(frozen=True, kw_only=True)
class Regime:
    """How one model is trained. The result is the mean of `runs` learners, each with its own order and masks."""

    epochs: int
    rate: float
    update: str = "pa"
    corruption: str = "deletion"
    dropout: float = 0.0  # the share that the corruption removes
    subspace: float = 0.0
    runs: int = 1
    seed: int = 0


def fit(
    table: Table,
    teach: Callable[[Learner, Steps], None],
    offsets: Longs,
    weights: Floats,
    regime: Regime,
    *,
    name: str,
    jobs: int | None = 1,
) -> Table:
    """Return a trained table like the given one. `teach` takes the steps that it is handed."""
    lengths = np.diff(offsets)

    def run(regime: Regime) -> Floats:
        random = np.random.default_rng(regime.seed)
        learner = Learner(
            table._replace(weights=table.floats(), unit=1.0),
            table.floats(),
            np.zeros(len(table.weights), np.float32),
            UPDATE_RULES.index(regime.update),
            float(regime.rate),
            float(regime.dropout if regime.corruption == "deletion" else 0),
            float(regime.subspace),
            int(random.integers(2**31)),
            NO_NOISE,
        )
        order = np.concatenate([random.permutation(len(lengths)) for _ in range(regime.epochs)])
        advance(int(np.count_nonzero(weights[order] == 0)))
        order = order[weights[order] > 0]
        starts = np.flatnonzero(np.diff(np.cumsum(lengths[order]) // _WORDS_PER_CALL, prepend=-1)).tolist()
        for start, end in zip(starts, [*starts[1:], len(order)], strict=False):
            learner = learner._replace(noise=_noise(regime, learner.table.weights))
            teach(learner, Steps(order[start:end], weights[order[start:end]], start, len(order)))
            advance(end - start)
        return learner.average

    regimes = [replace(regime, seed=derived_seed(regime.seed, number)) for number in range(regime.runs)]
    mean = np.zeros(len(table.weights), np.float32)
    with task(name, len(lengths) * regime.epochs * regime.runs) as advance:
        for average in in_threads(run, regimes, jobs):
            mean += average
    return table.holding(mean / np.float32(regime.runs))


def _noise(regime: Regime, weights: Floats) -> Noise:
    """The adversary removes only weights more than a standard deviation from the mean of those in use."""
    shares = (np.arange(NOISE_FACTORS) + 0.5) / NOISE_FACTORS
    if regime.corruption == "zipfian":  # 1 / Z, with Z from Zipf's law for the exponent 3
        chances = np.arange(1.0, 1000) ** -3
        return Noise(
            (1 / (1 + np.searchsorted(np.cumsum(chances) / chances.sum(), shares))).astype(np.float32), 1.0, -1.0
        )
    sample = weights[:: 1 + len(weights) // 500_000] if regime.corruption == "antagonistic" else weights[:0]
    if len(used := sample[sample != 0]):
        mean, spread = float(used.mean()), float(used.std())
        return Noise((shares > regime.dropout).astype(np.float32), mean - spread, mean + spread)
    return NO_NOISE


def fit_with_understudy(
    train: Callable[[Floats, Regime, int], Table], weights: Floats, held_out: Bools, regime: Regime, jobs: int | None
) -> tuple[Table, Table]:
    """Return the mean of all runs, and that of the half of them which never saw the `held_out` sentences.

    The understudy shows how often the model is wrong on new text, at no cost in time. `train` takes weights,
    a regime and a number of threads.
    """
    if not held_out.any():
        table = train(weights, regime, thread_count(jobs))
        return table, table
    runs, threads = max(1, regime.runs // 2), max(1, thread_count(jobs) // 2)
    others = max(1, regime.runs - runs)
    halves = [
        (weights * ~held_out, replace(regime, runs=runs, seed=derived_seed(regime.seed, 1, 0))),
        (weights, replace(regime, runs=others, seed=derived_seed(regime.seed, 1, 1))),
    ]
    understudy, rest = in_threads(lambda half: train(*half, threads), halves, jobs)
    return mean_table([understudy] * runs + [rest] * others), understudy


def derived_seed(seed: int, *path: int) -> int:
    """Return an independent seed for one part of a larger job."""
    return int(np.random.SeedSequence([seed, len(path), *path]).generate_state(1)[0])
