"""Estimators of the ratio of the target's density to the source's, at each source vector.

Time and memory are linear in the number of vectors: none builds the kernel matrix of all pairs.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import optimize, sparse, special
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression

from parsuite.base.arrays import Array, Doubles, Longs
from parsuite.base.seeds import sklearn_seed
from parsuite.learn.jackknife import fold_numbers

_FOLDS = 4
_LANDMARKS = 300
_KMM_BOUNDS = (0.01, 100.0)  # a floor above 0 keeps every sentence in the training data
_KLIEP_PENALTIES = (0.1, 0.03, 0.01, 0.003, 0.001, 0.0003)
_KLIEP_SAMPLE = 10_000

Vectors = Any  # a dense or a sparse matrix with a row for each item


def by_classifier(source: Vectors, target: Vectors) -> Doubles:
    """The odds of a logistic model that tells target from source. No item is judged by a model that saw it."""
    folds, odds = fold_numbers(source.shape[0], _FOLDS), np.zeros(source.shape[0])
    if len(folds) == 1:
        return np.ones(1)
    for fold in np.unique(folds):
        rest = source[np.flatnonzero(folds != fold)]
        both = sparse.vstack([rest, target], format="csr") if sparse.issparse(rest) else np.vstack([rest, target])
        is_target = np.arange(both.shape[0]) >= rest.shape[0]
        # With balanced classes, the odds are the ratio of the densities.
        model = LogisticRegression(class_weight="balanced", max_iter=1_000, tol=1e-3).fit(both, is_target)
        odds[folds == fold] = model.decision_function(source[np.flatnonzero(folds == fold)])
    return np.exp(odds.clip(-30, 30))


def by_bins(source: Longs, target: Longs) -> Doubles:
    """The ratio of the bins' frequencies, with one more item in each."""
    bins = int(max(source.max(), target.max())) + 1
    there, here = ((np.bincount(each, minlength=bins) + 1) / (len(each) + bins) for each in (target, source))
    return (there / here)[source]


def by_kernel_mean_matching(source: Array, target: Array, seed: int) -> Doubles:
    """Weights that move the source's mean to the target's in a Gaussian kernel's space (Huang and others 2006).

    The weights are drawn towards 1. The dual problem then has one variable for each landmark, and no constraints.
    """
    points, aims = _in_kernel_space(source, target, seed)
    goal = aims.mean(axis=0)
    points, goal = np.column_stack([points, np.ones(len(points))]), np.append(goal, 1)  # so that the mean stays 1
    slack = 0.1 * (1 / len(source) + 1 / len(target)) ** 0.5

    def dual(theta: Doubles) -> tuple[float, Doubles]:
        pull = points @ theta
        weights = np.clip(1 + pull, *_KMM_BOUNDS)
        value = slack / 2 * theta @ theta - theta @ goal + (weights * pull - (weights - 1) ** 2 / 2).mean()
        return float(value), slack * theta - goal + weights @ points / len(points)

    return np.clip(1 + points @ _minimum(dual, len(goal)), *_KMM_BOUNDS)


def by_kliep(source: Array, target: Array, seed: int) -> Doubles:
    """The weights under which the source makes the target likeliest, in the log-linear form (Tsuboi and others 2009).

    The features are those of the same kernel space. Held-out halves of both texts choose the penalty.
    """
    points, aims = _in_kernel_space(source, target, seed)

    def fitted(here: Doubles, goal: Doubles, penalty: float) -> Doubles:
        def loss(theta: Doubles) -> tuple[float, Doubles]:
            pull = here @ theta
            value = special.logsumexp(pull) - theta @ goal + penalty / 2 * theta @ theta
            return float(value), special.softmax(pull) @ here - goal + penalty * theta

        return _minimum(loss, len(goal))

    def held_out_likelihood(penalty: float) -> float:
        (here, there), (seen, unseen) = (
            np.array_split(each[:: 1 + len(each) // _KLIEP_SAMPLE], 2) for each in (points, aims)
        )
        theta = fitted(here, seen.mean(axis=0), penalty)
        return float((unseen @ theta).mean() - special.logsumexp(there @ theta))

    penalty = max(_KLIEP_PENALTIES, key=held_out_likelihood) if min(len(points), len(aims)) > 1 else _KLIEP_PENALTIES[0]
    return special.softmax(points @ fitted(points, aims.mean(axis=0), penalty))


def _in_kernel_space(source: Array, target: Array, seed: int) -> tuple[Doubles, Doubles]:
    """Nyström's approximation of a Gaussian kernel as wide as the median distance."""
    both = np.vstack([source, target], dtype=np.float64)  # with fewer digits, repeated landmarks give noise
    gamma = 1 / _median_square_distance(both, seed)
    space = Nystroem(gamma=gamma, n_components=min(_LANDMARKS, len(both)), random_state=sklearn_seed(seed)).fit(both)
    return space.transform(both[: len(source)]), space.transform(both[len(source) :])


def _minimum(function: Callable[[Doubles], tuple[float, Doubles]], size: int) -> Doubles:
    return optimize.minimize(function, np.zeros(size), jac=True, method="L-BFGS-B", options={"maxiter": 200}).x


def _median_square_distance(vectors: Array, seed: int) -> float:
    first, second = vectors[np.random.default_rng(seed).integers(len(vectors), size=(2, 2_000))]
    distances = ((first - second) ** 2).sum(axis=1)
    return float(np.median(distances[distances > 0])) if distances.any() else 1.0
