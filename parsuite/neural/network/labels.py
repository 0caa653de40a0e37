"""Choosing tags and relations, each among those that the treebank has in the word's context."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Bools, Floats, Ints, Longs, offsets_of
from parsuite.neural.integer.matrix import Matrix
from parsuite.neural.integer.products import Activations, multiply, room_for
from parsuite.runtime.kernel import f32, inner_kernel, kernel

WIDEST_MARGIN = 20.0  # also that of a choice without a rival
NOT_GIVEN = -1
WORDS_AT_ONCE = 128  # so that their scores stay in the processor's cache


class Labeller(NamedTuple):
    """It scores the labels of several columns at once, and a column's labels begin at its entry in `starts`.

    `choices[offsets[n] : offsets[n + 1]]` are the outputs to choose from, where n is `column * contexts + context`.
    """

    matrix: Matrix
    starts: Longs
    contexts: int
    offsets: Longs
    choices: Longs


def labeller_of(matrix: Matrix, allowed: Sequence[Bools]) -> Labeller:
    """`allowed` has a table [context, label] for each column."""
    starts = offsets_of([table.shape[1] for table in allowed])[:-1]
    lists = [start + np.flatnonzero(row) for start, table in zip(starts, allowed, strict=True) for row in table]
    offsets = offsets_of([len(outputs) for outputs in lists])
    choices = np.concatenate([np.zeros(0, np.int64), *lists])
    return Labeller(matrix, starts, len(allowed[0]) if allowed else 0, offsets, choices)


@kernel
def best_tags(labeller: Labeller, vectors: Activations, given: Ints) -> tuple[Ints, Floats]:
    """Return tags[column, word], and by how much each beat the next best. The first of the `vectors` is the root's.

    The first column is chosen in the last context. Its label is the context of the others, unless one is `given`.
    """
    shape = len(labeller.starts), len(given)
    labels = np.empty(shape, np.int32)
    margins = np.empty(shape, np.float32)
    scores = room_for(labeller.matrix, min(len(given), WORDS_AT_ONCE))
    for word in range(len(given)):
        row = word % WORDS_AT_ONCE
        if row == 0:
            multiply(labeller.matrix, vectors, np.arange(1 + word, 1 + min(word + WORDS_AT_ONCE, len(given))), scores)
        context = labeller.contexts - 1
        for column in range(len(labeller.starts)):
            best, margins[column, word] = best_choice(labeller, column * labeller.contexts + context, scores, row)
            labels[column, word] = best - labeller.starts[column]
            context = labels[0, word] if given[word] == NOT_GIVEN else given[word]
    return labels, margins


@inner_kernel
def best_choice(labeller: Labeller, number: int, scores: Floats, word: int) -> tuple[int, float]:
    """Return the best output on the list of this `number`, and its margin. Ties keep the earlier one."""
    best = labeller.choices[labeller.offsets[number]]
    best_score = f32(-np.inf)
    next_score = f32(-np.inf)
    for at in range(labeller.offsets[number], labeller.offsets[number + 1]):
        score = scores[word, labeller.choices[at]]
        next_score = max(next_score, min(score, best_score))
        if score > best_score:
            best = labeller.choices[at]
            best_score = score
    return best, min(best_score - next_score, f32(WIDEST_MARGIN))
