"""Which morphological features tell the parser something, found from the treebank for any language."""

from collections import Counter

import numpy as np

from parsuite.base.arrays import Array, Hashes, Longs
from parsuite.corpus.column import Column
from parsuite.corpus.universal import feature_values
from parsuite.words.spelling import hash_text

_LEAST_GAIN = 0.03  # nats for each word
_MOST_FEATURES = 3
_CANDIDATES = 20


def hash_features_named(feats: Column, names: tuple[str, ...]) -> Hashes:
    def chosen(bundle: str) -> int:
        return hash_text("|".join(f"{name}={value}" for name, value in feature_values(bundle).items() if name in names))

    return feats.compute(chosen, np.uint32)


def informative_features(feats: Column, keys: Hashes, roles: Array) -> tuple[str, ...]:
    """Choose greedily those that predict a word's role beyond its key, as Case does in Hungarian."""
    chosen: tuple[str, ...] = ()
    surprise = _surprise(keys, roles)
    for _ in range(_MOST_FEATURES):
        tried = {name: _surprise(keys + hash_features_named(feats, (*chosen, name)), roles) for name in _names(feats)}
        best = min(tried, key=tried.__getitem__, default=None)
        if best is None or surprise - tried[best] < _LEAST_GAIN:
            break
        chosen, surprise = (*chosen, best), tried[best]
    return chosen


def agreeing_features(feats: Column, heads: Longs) -> tuple[str, ...]:
    """Choose those that many words share with their heads far more often than chance, as Gender in Portuguese."""
    found = []
    for name in _names(feats):
        values = hash_features_named(feats, (name,))
        both = (heads >= 0) & (values != 0) & (values[heads.clip(0)] != 0)
        if both.mean() > 0.1:
            own, above = values[both], values[heads[both]]
            chance = sum((own == value).mean() * (above == value).mean() for value in np.unique(own))
            found += [name] if (own == above).mean() - chance > 0.5 * (1 - chance) else []
    return tuple(found[:_MOST_FEATURES])


def _names(feats: Column) -> list[str]:
    uses = Counter(name for bundle in feats.distinct() for name in feature_values(bundle))
    return [name for name, _ in uses.most_common(_CANDIDATES)]


def _surprise(keys: Array, roles: Array) -> float:
    """The mean of −ln P(role | key), with each word left out of its own estimate."""
    keys = np.unique(keys, return_inverse=True)[1]
    pairs = np.unique(keys * (roles.max() + 1) + roles, return_inverse=True)[1]
    prior = np.bincount(roles)[roles] / len(roles)
    return float(-np.log((np.bincount(pairs)[pairs] - 1 + prior) / np.bincount(keys)[keys]).mean())
