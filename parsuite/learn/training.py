"""The training loop that every learner shares: epochs, shuffling, instance weights, masks and averaging."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from parsuite.base.arrays import Bools, Floats, Longs, batch_bounds
from parsuite.base.seeds import derived_seed
from parsuite.learn.hyperparameters import UPDATE_RULES, Hyperparameters
from parsuite.learn.online import NO_NOISE, NOISE_FACTORS, Learner, Noise, Steps
from parsuite.learn.table import WeightTable, mean_table
from parsuite.runtime.progress import task
from parsuite.runtime.threads import in_threads, thread_count

_WORDS_PER_CALL = 10_000  # a kernel cannot be interrupted, so each call is kept short


def fit(
    table: WeightTable,
    take_steps: Callable[..., None],
    inputs: tuple[object, ...],
    offsets: Longs,
    weights: Floats,
    params: Hyperparameters,
    *,
    name: str,
    jobs: int | None = 1,
) -> WeightTable:
    """Return a trained table like the given one. The kernel `take_steps` gets a learner, steps and the `inputs`."""
    lengths = np.diff(offsets)

    def run(params: Hyperparameters) -> Floats:
        random = np.random.default_rng(params.seed)
        learner = Learner(
            table._replace(weights=table.floats(), unit=1.0),
            table.floats(),
            np.zeros(len(table.weights), np.float32),
            UPDATE_RULES.index(params.update),
            float(params.rate),
            float(params.dropout if params.corruption == "deletion" else 0),
            float(params.subspace),
            int(random.integers(2**31)),
            NO_NOISE,
        )
        order = np.concatenate([random.permutation(len(lengths)) for _ in range(params.epochs)])
        advance(int(np.count_nonzero(weights[order] == 0)))
        order = order[weights[order] > 0]
        # A sentence joins the batch in which it ends. The adversary's noise, and so the model, depends on these bounds.
        for start, end in batch_bounds(np.cumsum(np.append(lengths[order], 0)), _WORDS_PER_CALL):
            learner = learner._replace(noise=_noise(params, learner.table.weights))
            take_steps(learner, Steps(order[start:end], weights[order[start:end]], start, len(order)), *inputs)
            advance(end - start)
        return learner.average

    runs = [replace(params, seed=derived_seed(params.seed, number)) for number in range(params.runs)]
    mean = np.zeros(len(table.weights), np.float32)
    with task(name, len(lengths) * params.epochs * params.runs) as advance:
        for average in in_threads(run, runs, jobs):
            mean += average
    return table.holding(mean / np.float32(params.runs))


def _noise(params: Hyperparameters, weights: Floats) -> Noise:
    """The adversary removes only weights more than a standard deviation from the mean of those in use."""
    shares = (np.arange(NOISE_FACTORS) + 0.5) / NOISE_FACTORS
    if params.corruption == "zipfian":  # 1 / Z, with Z from Zipf's law for the exponent 3
        chances = np.arange(1.0, 1000) ** -3
        return Noise(
            (1 / (1 + np.searchsorted(np.cumsum(chances) / chances.sum(), shares))).astype(np.float32), 1.0, -1.0
        )
    sample = weights[:: 1 + len(weights) // 500_000] if params.corruption == "antagonistic" else weights[:0]
    if len(used := sample[sample != 0]):
        mean, spread = float(used.mean()), float(used.std())
        return Noise((shares > params.dropout).astype(np.float32), mean - spread, mean + spread)
    return NO_NOISE


def fit_with_held_out_model(
    train: Callable[[Floats, Hyperparameters, int], WeightTable],
    weights: Floats,
    held_out: Bools,
    params: Hyperparameters,
    jobs: int | None,
) -> tuple[WeightTable, WeightTable]:
    """Return the mean of all runs, and that of the half of them which never saw the `held_out` sentences.

    The held-out model shows how often the model is wrong on new text, at no cost in time unless there is only one run.
    `train` takes weights, hyperparameters and a number of threads.
    """
    if not held_out.any():
        table = train(weights, params, thread_count(jobs))
        return table, table
    if params.runs == 1:
        whole, held_out_model = in_threads(lambda own: train(own, params, 1), [weights, weights * ~held_out], jobs)
        return whole, held_out_model
    runs, threads = params.runs // 2, max(1, thread_count(jobs) // 2)
    others = params.runs - runs
    halves = [
        (weights * ~held_out, replace(params, runs=runs, seed=derived_seed(params.seed, 1, 0))),
        (weights, replace(params, runs=others, seed=derived_seed(params.seed, 1, 1))),
    ]
    held_out_model, rest = in_threads(lambda half: train(*half, threads), halves, jobs)
    return mean_table([held_out_model] * runs + [rest] * others), held_out_model
