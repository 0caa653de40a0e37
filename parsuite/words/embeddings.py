"""Word vectors from counts of neighbours, by canonical correlation (Stratos, Collins and Hsu 2015)."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from parsuite.base.arrays import Floats, Ints, Longs, owners_of
from parsuite.base.seeds import sklearn_seed
from parsuite.corpus.column import Column
from parsuite.runtime.threads import one_thread
from parsuite.words.normal import normal_forms

MAX_WORDS = 200_000

_NEIGHBOURS = {-2: 0.5, -1: 1.0, 1: 1.0, 2: 0.5}  # by offset, how much each counts
_CONTEXT_WORDS = 1_000
_CONTEXT_ENDINGS = 200


class Embeddings(NamedTuple):
    """The commonest word comes first."""

    words: tuple[str, ...]
    vectors: Floats  # [word, dimension]


@one_thread
def count_embeddings(
    forms: Column, offsets: Longs, *, dimensions: int, min_count: int, seed: int
) -> tuple[Embeddings, Longs]:
    """Return vectors for the normal forms, and their counts. A small text gives fewer dimensions."""
    text = by_frequency(normal_forms(forms))
    counts = np.bincount(text.codes)
    size = min(int(np.count_nonzero(counts >= min_count)), MAX_WORDS)
    if size < 2:
        return Embeddings((), np.zeros((0, 1), np.float32)), counts[:0]
    contexts = sparse.hstack(list(_neighbour_counts(text, offsets, size)), format="csr").sqrt()
    rows, columns = (np.asarray(contexts.sum(axis=axis)).ravel().clip(1e-9) for axis in (1, 0))
    scaled = sparse.diags(rows**-0.5) @ contexts @ sparse.diags(columns**-0.5)
    vectors = randomized_svd(scaled, min(dimensions, size), n_iter=3, random_state=sklearn_seed(seed))[0]
    as_saved = unit_vectors(vectors).astype(np.float16).astype(np.float32)
    return Embeddings(text.values[:size], as_saved), counts[:size]


def unit_vectors(vectors: Floats) -> Floats:
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-20)).astype(np.float32)


def by_frequency(column: Column) -> Column:
    """Number the values from the commonest on. Ties go by spelling, so that the order of the text does not matter."""
    counts = np.bincount(column.codes, minlength=len(column.values)).tolist()
    order = sorted(range(len(counts)), key=lambda code: (-counts[code], column.values[code]))
    return Column(tuple(column.values[code] for code in order), np.argsort(order).astype(np.int32)[column.codes])


def _neighbour_counts(text: Column, offsets: Longs, size: int) -> Iterator[Any]:
    """Yield counts[word, context] for each offset."""
    contexts, owners = _context_classes(text.values)[text.codes], owners_of(offsets).astype(np.int32)
    outside, counted = _CONTEXT_WORDS + _CONTEXT_ENDINGS + 1, text.codes < size
    for offset, weight in _NEIGHBOURS.items():
        neighbours = np.where(np.roll(owners, -offset) == owners, np.roll(contexts, -offset), outside)[counted]
        ones = np.full(len(neighbours), weight, np.float32)
        yield sparse.csr_matrix((ones, (text.codes[counted], neighbours)), shape=(size, outside + 1))


def _context_classes(words: tuple[str, ...]) -> Ints:
    """As a neighbour, a common word stands for itself, and a rare one for its ending."""
    endings = by_frequency(Column.of([word[-2:] for word in words])).codes.clip(max=_CONTEXT_ENDINGS)
    ranks = np.arange(len(words), dtype=np.int32)
    return np.where(ranks < _CONTEXT_WORDS, ranks, _CONTEXT_WORDS + endings)
