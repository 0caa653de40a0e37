"""Chu-Liu-Edmonds in O(n²), after Tarjan (1977), for trees with exactly one root."""

from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Bools, Doubles, Ints
from parsuite.runtime.kernel import inner_kernel, kernel


class _Contracted(NamedTuple):
    """The graph as it shrinks. A contracted cycle takes over the row and column of one of its members."""

    scores: Doubles
    origins: Ints  # [dependent, head]: the arc of the first graph that this one stands for
    alive: Bools
    entering: Doubles  # the score of the arc chosen for each row


@kernel
def best_spanning_tree(scores: Doubles) -> Ints:
    """Return heads[word] of the best tree, for scores[dependent, head] with the root at 0.

    A score of -inf forbids an arc; some tree must remain. Root arcs are taken only by a node that has no
    other, which is the same as charging each an infinite fee, so the tree has as few as possible.
    """
    size = len(scores)
    graph = _Contracted(scores.copy(), np.empty((size, size), np.int32), np.ones(size, np.bool_), np.zeros(size))
    node_at = np.empty(size, np.int32)  # nodes from `size` on are cycles
    for dependent in range(size):
        node_at[dependent] = dependent
        for head in range(size):
            graph.origins[dependent, head] = dependent * size + head
    arc_of, cycle_of = np.zeros(2 * size, np.int32), np.zeros(2 * size, np.int32)
    nodes = size
    path, visit = np.empty(size, np.int32), np.zeros(size, np.int32)
    for start in range(1, size):
        length, row = 0, start
        while row and (visit[row] == 0 or visit[row] == start):
            if visit[row]:
                first = length - 1
                while path[first] != row:
                    first -= 1
                for member in path[first:length]:
                    cycle_of[node_at[member]] = nodes
                _contract(graph, path[first:length])
                node_at[row], nodes, length = nodes, nodes + 1, first
            visit[row], path[length], length = start, row, length + 1
            head = _best_head(graph, row)
            graph.entering[row], arc_of[node_at[row]] = graph.scores[row, head], graph.origins[row, head]
            row = head
    return _expand(arc_of[:nodes], cycle_of, size)


@inner_kernel
def _best_head(graph: _Contracted, row: int) -> int:
    best, best_score = 0, -np.inf
    for head in range(1, len(graph.alive)):
        # Ties keep the earlier head, so that reruns agree.
        if graph.alive[head] and head != row and graph.scores[row, head] > best_score:
            best, best_score = head, graph.scores[row, head]
    return best


@inner_kernel
def _contract(graph: _Contracted, cycle: Ints) -> None:
    scores, origins, kept = graph.scores, graph.origins, cycle[0]
    for other in range(len(scores)):
        scores[kept, other] -= graph.entering[kept]
    for member in cycle[1:]:
        graph.alive[member] = False
        for other in range(len(scores)):
            into = scores[member, other] - graph.entering[member]
            if into > scores[kept, other]:
                scores[kept, other], origins[kept, other] = into, origins[member, other]
            if scores[other, member] > scores[other, kept]:
                scores[other, kept], origins[other, kept] = scores[other, member], origins[other, member]


@inner_kernel
def _expand(arc_of: Ints, cycle_of: Ints, size: int) -> Ints:
    """From the outermost cycles in: the arc into a cycle overrules those of the nodes that it passes into."""
    heads, overruled = np.zeros(size, np.int32), np.zeros(len(arc_of), np.bool_)
    for node in range(len(arc_of) - 1, 0, -1):
        if not overruled[node]:
            inner = arc_of[node] // size
            heads[inner] = arc_of[node] % size
            while inner != node:
                overruled[inner] = True
                inner = cycle_of[inner]
    return heads
