"""The first cut of possible arcs, by the two words' tags and their distance alone.

Most pairs of words are of a kind that the treebank hardly ever joins, such as an article and a far verb.
"""

import numpy as np

from parsuite.base.arrays import Array, Ints
from parsuite.parser.graph.parts import ParserInput, distance_bin
from parsuite.runtime.kernel import kernel, u32

BITS = 16


def learn_arc_filter(text: ParserInput, heads: Ints, least_rate: float) -> Array:
    """Return 1 for each kind of pair that is an arc at `least_rate` or more, or is too rare to judge."""
    pairs, arcs = _count_kinds(text, heads)
    return (arcs + 1 >= least_rate * pairs).astype(np.int8)


def restore_arc_filter(stored: Array) -> Array:
    if stored.dtype != np.int8 or stored.shape != (2**BITS,) or not np.isin(stored, (0, 1)).all():
        raise ValueError("the pruner's arc filter has the wrong type or size")
    return stored.copy()


@kernel
def filtered_arcs(arc_filter: Array, text: ParserInput, sentence: int) -> tuple[Ints, Ints]:
    """Return the heads and the dependents, sorted by the latter. The word before, or the root, always passes."""
    root, size = text.roots[sentence], text.offsets[sentence + 1] - text.offsets[sentence] + 1
    tags = text.tags[root : root + size]
    heads = np.empty(size * size, np.int32)
    dependents = np.empty(size * size, np.int32)
    count = 0
    for dependent in range(1, size):
        for head in range(size):
            heads[u32(count)], dependents[u32(count)] = head, dependent
            passes = arc_filter[_kind(tags[u32(head)], tags[u32(dependent)], dependent - head)] | (
                head == dependent - 1
            )
            count += passes & (head != dependent)
    return heads[:count], dependents[:count]


@kernel
def _kind(head_tag: int, tag: int, distance: int) -> int:
    mixed = head_tag * 0x85EBCA6B + tag * 0xC2B2AE35 + (2 * distance_bin(distance) + (distance > 0)) * 0x9E3779B1
    return u32((mixed & 0xFFFFFFFF) >> (32 - BITS))


@kernel
def _count_kinds(text: ParserInput, heads: Ints) -> tuple[Ints, Ints]:
    pairs, arcs = np.zeros(2**BITS, np.int32), np.zeros(2**BITS, np.int32)
    for sentence, root in enumerate(text.roots):
        own = heads[text.offsets[sentence] : text.offsets[sentence + 1]]
        for word, right in enumerate(own):
            for head in range(len(own) + 1 if right >= 0 else 0):
                kind = _kind(text.tags[root + head], text.tags[root + word + 1], word + 1 - head)
                pairs[kind] += 1
                arcs[kind] += head == right
    return pairs, arcs
