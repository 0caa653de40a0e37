"""From a network's scores to labels and trees, each with the log odds that the network gives it."""

import numpy as np

from parsuite.base.arrays import Array, Bools, Doubles, Floats, Ints
from parsuite.corpus.column import Column
from parsuite.parser.trees.eisner import best_projective_tree
from parsuite.parser.trees.spanning import best_spanning_tree

_LEAST_PROBABILITY = 1e-9


def best_labels(scores: Doubles, labels: tuple[str, ...], allowed: Bools) -> tuple[Column, Floats]:
    """Choose each word's best allowed label, for scores[word, label]."""
    chosen = np.where(allowed, scores, -np.inf).argmax(axis=1).astype(np.int32)
    return Column(labels, chosen), _log_odds(scores, chosen)


def best_tree(scores: Doubles, *, projective: bool) -> tuple[Ints, Floats]:
    """Return the heads of the best tree with one root, for scores[word, head] with the root as head 0."""
    square = np.vstack([np.zeros(scores.shape[1]), scores])
    heads = (best_projective_tree(square.astype(np.float32)) if projective else best_spanning_tree(square))[1:]
    return heads, _log_odds(scores, heads)


def _log_odds(scores: Doubles, chosen: Array) -> Floats:
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    chances = (weights[np.arange(len(chosen)), chosen] / weights.sum(axis=1)).clip(
        _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY
    )
    return np.log(chances / (1 - chances)).astype(np.float32)
