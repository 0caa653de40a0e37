"""A sentence's candidate arcs, and the numbering of the parts that a tree over them can have.

A *tree* here is `tree[word]`, the number of the arc into each word. Its parts are:

    arcs        head → dependent
    siblings    two neighbours in the row of dependents on one side of a head, read outwards; the row opens
                and closes with a mark, so that even an empty side is a part
    grands      grandparent → head → dependent
    crossings   an arc, once for each arc that it crosses
"""

from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Floats, Ints
from parsuite.runtime.kernel import kernel

LEFT, RIGHT = 0, 1


class Graph(NamedTuple):
    """A *side* is 2 * head + LEFT or RIGHT."""

    heads: Ints  # [arc]; arcs are sorted by dependent, then by head
    dependents: Ints  # [arc]
    incoming: Ints  # [word]: its first arc
    outgoing: Ints  # arcs by side, the nearest dependent first
    side_starts: Ints  # [side]: into `outgoing`
    ranks: Ints  # [arc]: its place on its side, from 1; the marks have 0 and one more than the last
    sibling_starts: Ints  # [side]
    grand_starts: Ints  # [arc]: one part for each arc into its head


class PartValues(NamedTuple):
    """A number for each part: its score, or how often a tree has it."""

    arcs: Floats
    siblings: Floats
    grands: Floats
    crossings: Floats


@kernel
def build_graph(heads: Ints, dependents: Ints, size: int) -> Graph:
    """`size` counts the root."""
    count = len(heads)
    incoming, side_starts = np.zeros(size + 1, np.int32), np.zeros(2 * size + 1, np.int32)
    ranks = np.empty(count, np.int32)
    for arc in range(count):
        side = side_of(heads[arc], dependents[arc])
        incoming[dependents[arc] + 1] += 1
        side_starts[side + 1] += 1
        ranks[arc] = side_starts[side + 1]
    sibling_starts = np.zeros(2 * size + 1, np.int32)
    for side in range(2 * size):
        arcs = side_starts[side + 1] if side >= 2 else -1  # the root has one dependent, and no siblings
        sibling_starts[side + 1] = sibling_starts[side] + (arcs + 1) * (arcs + 2) // 2
        side_starts[side + 1] += side_starts[side]
    for word in range(size):
        incoming[word + 1] += incoming[word]
    outgoing, grand_starts = np.empty(count, np.int32), np.zeros(count + 1, np.int32)
    for arc in range(count):
        side = side_of(heads[arc], dependents[arc])
        if side % 2 == LEFT:
            ranks[arc] = side_starts[side + 1] - side_starts[side] + 1 - ranks[arc]
        outgoing[side_starts[side] + ranks[arc] - 1] = arc
        grand_starts[arc + 1] = grand_starts[arc] + incoming[heads[arc] + 1] - incoming[heads[arc]]
    return Graph(heads, dependents, incoming, outgoing, side_starts, ranks, sibling_starts, grand_starts)


@kernel
def side_of(head: int, dependent: int) -> int:
    return 2 * head + (dependent > head)


@kernel
def sibling_offset(inner: int, outer: int) -> int:
    """Return the place of a pair of ranks among the sibling parts of their side."""
    return outer * (outer - 1) // 2 + inner


@kernel
def arcs_cross(head: int, dependent: int, other_head: int, other_dependent: int) -> bool:
    left, right = min(head, dependent), max(head, dependent)
    other_left, other_right = min(other_head, other_dependent), max(other_head, other_dependent)
    return left < other_left < right < other_right or other_left < left < other_right < right


@kernel
def no_parts(graph: Graph) -> PartValues:
    arcs = len(graph.heads)
    return PartValues(
        np.zeros(arcs, np.float32),
        np.zeros(graph.sibling_starts[-1], np.float32),
        np.zeros(graph.grand_starts[-1], np.float32),
        np.zeros(arcs, np.float32),
    )


@kernel
def count_parts(graph: Graph, tree: Ints, counts: PartValues, sign: float) -> None:
    """Add `sign` to the count of each part of the tree."""
    heads = graph.heads
    for word in range(1, len(tree)):
        arc, head = tree[word], heads[tree[word]]
        counts.arcs[arc] += sign
        if head:
            counts.grands[graph.grand_starts[arc] + tree[head] - graph.incoming[head]] += sign
        for other in range(1, len(tree)):
            if arcs_cross(head, word, heads[tree[other]], other):
                counts.crossings[arc] += sign
    for side in range(2, 2 * len(tree)):
        first, inner = graph.side_starts[side], 0
        closing = graph.side_starts[side + 1] - first + 1
        for rank in range(1, closing + 1):
            if rank == closing or is_in_tree(graph.dependents, tree, graph.outgoing[first + rank - 1]):
                counts.siblings[graph.sibling_starts[side] + sibling_offset(inner, rank)] += sign
                inner = rank


@kernel
def is_in_tree(dependents: Ints, tree: Ints, arc: int) -> bool:
    return bool(tree[dependents[arc]] == arc)
