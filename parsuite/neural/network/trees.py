"""From word vectors to trees and their relations. `scorer.py` has the same scores in PyTorch."""

from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Bools, Floats, Ints, Longs
from parsuite.neural.integer.products import Activations, Matrix, dot_product, linear, rounded, tanh
from parsuite.neural.network.labels import WIDEST_MARGIN, Labeller, best_choice
from parsuite.neural.outputs import REACH
from parsuite.parser.trees.eisner import best_projective_tree
from parsuite.parser.trees.spanning import best_spanning_tree
from parsuite.runtime.kernel import f32, i64, inner_kernel, u64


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


@inner_kernel
def after_root(root: Floats, words: Activations) -> Activations:
    first = rounded(root, root.shape[1])
    count, width = words.values.shape
    joined = Activations(np.empty((1 + count, width), np.uint8), np.empty(1 + count, np.float32))
    for row in range(1 + count):
        source, source_row = (words, row - 1) if row else (first, 0)
        joined.scales[row] = source.scales[source_row]
        for at in range(width):
            joined.values[row, at] = source.values[source_row, at]
    return joined


@inner_kernel
def best_heads(layers: ArcLayers, vectors: Activations, offsets: Longs) -> tuple[Ints, Floats]:
    """Return each word's head in its sentence's best tree, and its margin. The first of the `vectors` is the root's."""
    rows = np.arange(len(vectors.scales))
    width = layers.width
    outputs = linear(layers.query, _rectified(linear(layers.dependent, vectors, rows), width), rows)
    queries = rounded(outputs, width)
    keys = _rectified(linear(layers.head, vectors, rows), width)
    heads = np.empty(offsets[-1], np.int32)
    margins = np.empty(offsets[-1], np.float32)
    for sentence in range(len(offsets) - 1):
        start = offsets[sentence]
        size = offsets[sentence + 1] - offsets[sentence] + 1
        scores = np.zeros((size, size), np.float32)
        for word in range(1, size):
            scale = queries.scales[start + word] / f32(np.sqrt(width))
            for head in range(size):
                key = start + head if head else 0
                product = f32(dot_product(queries.values, start + word, keys.values, key)) * keys.scales[key] * scale
                scores[word, head] = product + outputs[start + word, width + _distance_class(head, word)]
        tree = best_projective_tree(scores) if layers.projective else best_spanning_tree(scores.astype(np.float64))
        for word in range(1, size):
            heads[start + word - 1], margins[start + word - 1] = tree[word], _margin(scores, word, tree[word])
    return heads, margins


@inner_kernel
def best_relations(
    layers: RelationLayers, vectors: Activations, offsets: Longs, heads: Ints, has_root: Bools
) -> tuple[Ints, Floats]:
    """Return each word's relation, and its margin. A later piece of a long sentence has a top, but not the root."""
    rows = np.arange(1, len(heads) + 1)
    head_rows = np.zeros(len(heads), np.int64)
    contexts = np.zeros_like(heads)
    for sentence in range(len(offsets) - 1):
        for word in range(offsets[sentence], offsets[sentence + 1]):
            if heads[word]:
                head_rows[word] = offsets[sentence] + heads[word]
            else:
                contexts[word] = has_root[sentence]
    hidden = linear(layers.dependent, vectors, rows)
    of_heads = linear(layers.head, vectors, head_rows)
    width = u64(layers.by_distance.shape[1])
    for word in range(len(heads)):
        distance = _distance_class(head_rows[word], rows[word])
        for at in range(width):
            hidden[word, at] = max(hidden[word, at] + of_heads[word, at] + layers.by_distance[distance, at], f32(0))
        for at in range(width):
            hidden[word, width + at] *= tanh(of_heads[word, width + at])
    scores = linear(layers.labeller.matrix, rounded(hidden, 2 * layers.by_distance.shape[1]), np.arange(len(heads)))
    relations = np.empty(len(heads), np.int32)
    margins = np.empty(len(heads), np.float32)
    for word in range(len(heads)):
        relations[word], margins[word] = best_choice(layers.labeller, i64(contexts[word]), scores, word)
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
