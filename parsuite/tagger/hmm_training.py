"""Training the hidden Markov model: by counting, and then by EM on unlabelled text."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import scipy  # its submodules load on first use, which parsing may never make

from parsuite.base.arrays import Doubles, Floats, Hashes, Longs
from parsuite.corpus.column import Column
from parsuite.learn.chain import NONE
from parsuite.learn.grid import Grid
from parsuite.learn.labels import LabelSet
from parsuite.runtime.progress import task
from parsuite.tagger.hmm import SPELLINGS, Hmm, batches_of, fitting, keys_of, pruned
from parsuite.tagger.markov import best_paths, forward_backward

_ADDED_COUNT = 0.1  # to each transition
_LEAST_SHARE = 0.001  # a posterior below this is not counted


class Em(NamedTuple):
    """Each count from the `unlabelled` text is multiplied by `weight`. `hard` counts the best path alone."""

    unlabelled: Grid | None = None
    weight: float = 1.0
    iterations: int = 0
    hard: bool = False


class _Counts(NamedTuple):
    tags: "scipy.sparse.csr_array"  # [word, tag]
    transitions: Doubles


def train_hmm(grid: Grid, labels: LabelSet, annotation: Sequence[Column], weights: Floats, em: Em) -> Hmm:
    """A word with a part of its tags shares its count among the labels that fit."""
    truth, scales = labels.encode(annotation), np.repeat(weights, np.diff(grid.offsets))[:, None]

    def annotated(words: slice, batch: Grid) -> tuple[Doubles, Doubles]:
        fits = fitting(labels.arrays.values, truth[words])
        shares = fits / fits.sum(axis=1, keepdims=True) * (truth[words] != NONE).any(axis=1, keepdims=True)
        return shares * scales[words], _transitions_in(shares * scales[words] ** 0.5, batch.offsets)

    def expected(_: slice, batch: Grid) -> tuple[Doubles, Doubles]:
        emissions = pruned(model.emissions(batch))
        if not em.hard:
            return forward_backward(emissions, model.transitions, batch.offsets)
        shares = np.eye(len(labels.labels))[best_paths(emissions, model.transitions, batch.offsets)]
        return shares, _transitions_in(shares, batch.offsets)

    known = _count(grid, annotated)
    model = _estimate(labels, [grid], known)
    if em.unlabelled is not None:
        with task("EM", em.iterations) as advance:
            for _ in range(em.iterations):
                guessed = _count(em.unlabelled, expected)
                tags = scipy.sparse.vstack([known.tags, em.weight * guessed.tags], format="csr")
                both = _Counts(tags, known.transitions + em.weight * guessed.transitions)
                model = _estimate(labels, [grid, em.unlabelled], both)
                advance(1)
    return model


def _count(grid: Grid, count_batch: Callable[[slice, Grid], tuple[Doubles, Doubles]]) -> _Counts:
    tags, transitions = [], []
    for words, batch in batches_of(grid):
        shares, pairs = count_batch(words, batch)
        tags.append(scipy.sparse.csr_array(shares * (shares >= _LEAST_SHARE * shares.sum(axis=1, keepdims=True))))
        transitions.append(pairs)
    return _Counts(scipy.sparse.vstack(tags, format="csr"), np.sum(transitions, axis=0))


def _transitions_in(shares: Doubles, offsets: Longs) -> Doubles:
    """Count the pairs of neighbours, with an edge between sentences."""
    padded = np.insert(np.pad(shares, ((0, 0), (0, 1))), offsets, np.eye(shares.shape[1] + 1)[-1], axis=0)
    rows = scipy.sparse.csr_array(padded)
    return (rows[:-1].T @ rows[1:]).toarray()


def _estimate(labels: LabelSet, grids: list[Grid], counts: _Counts) -> Hmm:
    """New words resemble rare ones, so for a beginning or an ending each distinct word counts once."""
    forms = np.concatenate([each["form"] for each in grids])
    _, places = np.unique(forms, return_inverse=True)
    rarity = 1 / np.bincount(places, counts.tags.sum(axis=1)).clip(1)[places]
    keys: Hashes = np.concatenate([keys_of(each, name) for name in SPELLINGS for each in grids])
    values = np.concatenate([np.ones(len(forms)) if name in ("form", "cased") else rarity for name in SPELLINGS])
    distinct, rows = np.unique(keys, return_inverse=True)
    owners = scipy.sparse.csr_array((values, (rows, np.tile(np.arange(len(forms)), len(SPELLINGS)))))
    table = owners @ counts.tags
    transitions = counts.transitions + _ADDED_COUNT
    transitions /= transitions.sum(axis=1, keepdims=True)
    return Hmm.restore(Hmm(labels, transitions, counts.tags.sum(axis=0) + 1, distinct, table).state())  # as if saved
