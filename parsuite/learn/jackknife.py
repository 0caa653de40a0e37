"""Predictions for training data that are as wrong as those for new text will be."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from parsuite.base.arrays import Bools, Longs, items_of
from parsuite.base.seeds import derived_seed
from parsuite.learn.grid import Grid
from parsuite.learn.hyperparameters import Hyperparameters
from parsuite.runtime.threads import in_threads

Prediction = TypeVar("Prediction")

_FOLDS = 4
_RUNS = 8  # in each fold


class Fold(NamedTuple):
    """Train on `sentences`, which hold `words`, and predict the `held_out` sentences."""

    number: int
    sentences: Longs
    words: Longs
    held_out: Longs
    params: Hyperparameters


def jackknife(
    grid: Grid, params: Hyperparameters, predict: Callable[[Fold], Prediction], jobs: int | None
) -> tuple[list[Prediction], Longs]:
    """Return each fold's predictions, and the order that puts their joined words back in place."""
    numbers = fold_numbers(len(grid), _FOLDS)
    folds = []
    for number in np.unique(numbers).tolist():
        held_out = np.flatnonzero(numbers == number)
        rest = np.flatnonzero(numbers != number) if len(grid) > 1 else held_out
        single_run = replace(params, runs=1, subspace=0, seed=derived_seed(params.seed, 0, number))
        folds.append(Fold(number + 1, rest, items_of(grid.offsets, rest), held_out, single_run))
    order = np.argsort(items_of(grid.offsets, np.argsort(numbers, kind="stable")))
    return list(in_threads(predict, folds, jobs)), order


def calibration_sentences(offsets: Longs, most_words: int = 8_000, most_share: float = 1 / 8) -> Bools:
    """Choose the start of each run of the first fold."""
    count, share = len(offsets) - 1, min(_FOLDS * most_share, _FOLDS * most_words / offsets[-1])
    runs = _RUNS * _FOLDS
    chosen = in_first_fold(count) & (np.arange(count) * runs % count / count < share)
    return chosen & (np.cumsum(chosen) <= count // _FOLDS) & (count >= runs)


def in_first_fold(sentences: int) -> Bools:
    return fold_numbers(sentences, _FOLDS) == 0


def fold_numbers(sentences: int, folds: int) -> Longs:
    """Deal sentences into folds.

    Runs of neighbours stay together, so that a held-out fold has unknown words as a new document would.
    Each fold gets several runs, so that it lacks no whole domain of a file that is sorted by domain.
    """
    return np.arange(sentences) * min(_RUNS * folds, sentences) // max(sentences, 1) % folds
