"""How far one distribution, or one class of vectors, is from another. Divergences are in bits."""

import math

import numpy as np
import scipy  # its submodules load on first use, which parsing may never make

from parsuite.base.arrays import Array, Doubles

_UNSEEN_COUNT = 0.5


def kullback_leibler(target: Array, source: Array) -> float:
    """KL(target ‖ source), for counts of the same things."""
    return max(0.0, float(scipy.special.rel_entr(_shares(target), _smoothed(source, target)).sum()) / math.log(2))


def jensen_shannon(target: Array, source: Array) -> float:
    """Symmetric, between 0 and 1, and in no need of smoothing."""
    both = np.stack([_shares(target), _shares(source)])
    return max(0.0, float(scipy.special.rel_entr(both, both.mean(axis=0)).sum()) / math.log(4))


def renyi(target: Array, source: Array, alpha: float) -> float:
    """Rényi's divergence of an order above 0. At 1 it is KL; lower orders mind rare things less."""
    if alpha == 1:
        return kullback_leibler(target, source)
    p, q = _shares(target)[target > 0], _smoothed(source, target)[target > 0]
    divergence = float(scipy.special.logsumexp((alpha - 1) * np.log(p / q), b=p)) / (alpha - 1) / math.log(2)
    return max(0.0, round(divergence, 14))


def scatter(vectors: "scipy.sparse.csr_array", classes: Array, weights: Doubles | None = None) -> tuple[float, float]:
    """Return the traces of the within-class and the between-class scatter, which sum to the total.

    They do so only because each class counts with its size.
    """
    weights = np.ones(len(classes)) if weights is None else weights
    members = np.unique(classes, return_inverse=True)[1]
    sums = scipy.sparse.csr_array((weights, (members, np.arange(len(members))))) @ vectors
    explained = float((sums.power(2).sum(axis=1) / np.bincount(members, weights)).sum())
    within = float(weights @ vectors.power(2).sum(axis=1)) - explained
    between = explained - float((sums.sum(axis=0) ** 2).sum() / weights.sum())
    return max(0.0, within), max(0.0, round(between, 14))


def _shares(counts: Array) -> Doubles:
    return counts / counts.sum()


def _smoothed(source: Array, target: Array) -> Doubles:
    """Only what the target has and the source lacks is smoothed, so that equal texts diverge by exactly 0."""
    return _shares(np.where((source == 0) & (target > 0), _UNSEEN_COUNT, source))
