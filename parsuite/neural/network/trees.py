"""From word vectors to trees and their relations. `scorer.py` has the same scores in PyTorch."""

from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Bools, Floats, Ints, Longs
from parsuite.neural.integer.matrix import Matrix
from parsuite.neural.integer.products import Activations, dot_product, linear, rounded, tanh
from parsuite.neural.network.labels import WIDEST_MARGIN, WORDS_AT_ONCE, Labeller, best_choice
from parsuite.neural.outputs import REACH
from parsuite.parser.graph.graph import arcs_cross
from parsuite.parser.trees.eisner import best_projective_tree
from parsuite.parser.trees.spanning import best_spanning_tree
from parsuite.runtime.kernel import f32, i64, inner_kernel, kernel, u64

_TIE = 1e-3  # a margin that is left to the search, whose sums are rounded


class ArcLayers(NamedTuple):
    width: int
    dependent: Matrix
    head: Matrix
    query: Matrix  # its outputs after the first `width` score the distances
    projective: bool


class RelationLayers(NamedTuple):
    dependent: Matrix
    head: Matrix
    by_distance: Floats
    labeller: Labeller  # its context is 1 for the root, and 0 for other words


@kernel
def best_heads(layers: ArcLayers, vectors: Activations, offsets: Longs) -> tuple[Ints, Floats]:
    """Return each word's head in its sentence's best tree, and its margin. The first of the `vectors` is the root's."""
    width = layers.width
    heads = np.empty(offsets[-1], np.int32)
    margins = np.empty(offsets[-1], np.float32)
    first = end = 0  # of the words whose queries and keys are at hand, after the root's
    for sentence in range(len(offsets) - 1):
        start = offsets[sentence]
        size = offsets[sentence + 1] - start + 1
        if offsets[sentence + 1] > end:
            first = start
            end = _end_of_some(offsets, sentence)
            rows = np.arange(first, end + 1)
            rows[0] = 0
            hidden = _rectified(linear(layers.dependent, vectors, rows), width)
            outputs = linear(layers.query, hidden, np.arange(len(rows)))
            queries = rounded(outputs, width)
            keys = _rectified(linear(layers.head, vectors, rows), width)
        scores = np.zeros((size, size), np.float32)
        for word in range(1, size):
            row = start - first + word
            scale = queries.scales[row] / f32(np.sqrt(width))
            for head in range(size):
                key = start - first + head if head else 0
                product = f32(dot_product(queries.values, row, keys.values, key)) * keys.scales[key] * scale
                scores[word, head] = product + outputs[row, width + _distance_class(head, word)]
        if not _take_best_heads(scores, layers.projective, heads[start:], margins[start:]):
            tree = best_projective_tree(scores) if layers.projective else best_spanning_tree(scores.astype(np.float64))
            for word in range(1, size):
                heads[start + word - 1], margins[start + word - 1] = tree[word], _margin(scores, word, tree[word])
    return heads, margins


@inner_kernel
def _take_best_heads(scores: Floats, projective: bool, heads: Ints, margins: Floats) -> bool:
    """Give each word its own best head. Return whether that makes the best tree, so that no search is needed."""
    words = len(scores) - 1
    roots = 0
    for word in range(1, words + 1):
        best = i64(0)
        for head in range(1, words + 1):
            if head != word and scores[word, head] > scores[word, best]:
                best = head
        heads[word - 1], margins[word - 1] = best, _margin(scores, word, best)
        roots += best == 0
        if margins[word - 1] < _TIE:
            return False
    for word in range(words):
        above = heads[word]
        for _ in range(words):
            if above:
                above = heads[above - 1]
            else:
                break
        if above:
            return False
        for other in range(word if projective else 0):
            if arcs_cross(word + 1, i64(heads[word]), other + 1, i64(heads[other])):
                return False
    return roots == 1


@inner_kernel
def _end_of_some(offsets: Longs, sentence: int) -> int:
    """Return the end of the sentences that are worked on together with this one."""
    last = sentence + 1
    while last + 1 < len(offsets) and offsets[last + 1] - offsets[sentence] <= WORDS_AT_ONCE:
        last += 1
    return offsets[last]


@kernel
def best_relations(
    layers: RelationLayers, vectors: Activations, head_rows: Longs, is_root: Bools
) -> tuple[Ints, Floats]:
    """Return each word's relation, and its margin. `head_rows` has the place of its head among the `vectors`."""
    relations = np.empty(len(head_rows), np.int32)
    margins = np.empty(len(head_rows), np.float32)
    width = u64(layers.by_distance.shape[1])
    for first in range(0, len(head_rows), WORDS_AT_ONCE):
        count = min(WORDS_AT_ONCE, len(head_rows) - first)
        hidden = linear(layers.dependent, vectors, np.arange(1 + first, 1 + first + count))
        of_heads = linear(layers.head, vectors, head_rows[first : first + count])
        for row in range(count):
            distance = _distance_class(head_rows[first + row], 1 + first + row)
            for at in range(width):
                hidden[row, at] = max(hidden[row, at] + of_heads[row, at] + layers.by_distance[distance, at], f32(0))
            for at in range(width):
                hidden[row, width + at] *= tanh(of_heads[row, width + at])
        scores = linear(layers.labeller.matrix, rounded(hidden, 2 * layers.by_distance.shape[1]), np.arange(count))
        for row in range(count):
            word = first + row
            relations[word], margins[word] = best_choice(layers.labeller, i64(is_root[word]), scores, row)
    return relations, margins


@inner_kernel
def _rectified(floats: Floats, width: int) -> Activations:
    for row in range(len(floats)):
        for at in range(width):
            floats[row, at] = max(floats[row, at], f32(0))
    return rounded(floats, width)


@inner_kernel
def _distance_class(head: int, word: int) -> int:
    return REACH + min(max(head - word, -REACH), REACH) if head else REACH


@inner_kernel
def _margin(scores: Floats, word: int, chosen: int) -> float:
    """It is negative where the tree has overruled the word's best head."""
    margin = f32(WIDEST_MARGIN)
    for head in range(len(scores)):
        if head != chosen and head != word:
            margin = min(margin, scores[word, chosen] - scores[word, head])
    return margin
