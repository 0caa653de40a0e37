"""The training loop that every learner shares: epochs, shuffling, instance weights, masks and averaging."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from parsuite.arrays import Floats, Longs
from parsuite.learn.features import Table
from parsuite.learn.online import UPDATE_RULES, Learner, Steps
from parsuite.progress import in_threads, task

_WORDS_PER_CALL = 10_000  # a kernel cannot be interrupted, so each call is kept short


@dataclass(frozen=True, kw_only=True)
class Regime:
    """How one model is trained. The result is the mean of `runs` learners, each with its own order and masks."""

    epochs: int
    rate: float
    update: str = "pa"
    dropout: float = 0.0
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
            table._replace(weights=table.weights.copy()),
            table.weights.copy(),
            np.zeros_like(table.weights),
            UPDATE_RULES.index(regime.update),
            float(regime.rate),
            float(regime.dropout),
            float(regime.subspace),
            int(random.integers(2**31)),
        )
        order = np.concatenate([random.permutation(len(lengths)) for _ in range(regime.epochs)])
        starts = np.flatnonzero(np.diff(np.cumsum(lengths[order]) // _WORDS_PER_CALL, prepend=-1)).tolist()
        for start, end in zip(starts, [*starts[1:], len(order)], strict=False):
            teach(learner, Steps(order[start:end], weights[order[start:end]], start, len(order)))
            advance(end - start)
        return learner.average

    regimes = [replace(regime, seed=derived_seed(regime.seed, number)) for number in range(regime.runs)]
    mean = np.zeros_like(table.weights)
    with task(name, len(lengths) * regime.epochs * regime.runs) as advance:
        for average in in_threads(run, regimes, jobs):
            mean += average
    # Models are saved in half precision. Rounding now makes a loaded model equal to the trained one.
    rounded = np.clip(mean / regime.runs, -60_000, 60_000).astype(np.float16)
    return table._replace(weights=rounded.astype(np.float32))


def derived_seed(seed: int, *path: int) -> int:
    """Return an independent seed for one part of a larger job."""
    return int(np.random.SeedSequence([seed, len(path), *path]).generate_state(1)[0])
