"""Exact search for the best projective tree under arc, sibling and grandparent scores.

This is the grandparent-indexed chart of Koo and Collins (2010), filled only for the candidate arcs. With k
candidates a word it takes O(k²n²) time.
"""

from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Floats, Ints
from parsuite.parser.graph.graph import LEFT, RIGHT, Graph, PartValues, sibling_offset, side_of
from parsuite.runtime.kernel import f32, i64, inner_kernel, kernel

_NO_ARC = -1


class _Chart(NamedTuple):
    """Gap `g` lies between the words `g` and `g + 1`."""

    whole: Floats  # [gap, arc]: the arc's dependent with all its descendants between it and the gap
    outermost: Ints  # [gap, arc]: the arc to the last dependent there
    arched: Floats  # [grand part]: an arc, with all that lies under it
    inner: Ints  # [grand part]: the arc to the sibling before
    split: Ints  # [grand part]: the gap between the two siblings' descendants


@kernel
def best_second_order_tree(graph: Graph, scores: PartValues) -> Ints:
    """Return the arcs of the best projective tree with one root. The graph must hold one."""
    size, arcs, grands = len(graph.incoming) - 1, len(graph.heads), graph.grand_starts[-1]
    chart = _Chart(
        np.full((size, arcs), -np.inf, np.float32),
        np.full((size, arcs), _NO_ARC, np.int32),
        np.full(grands, -np.inf, np.float32),
        np.full(grands, _NO_ARC, np.int32),
        np.zeros(grands, np.int32),
    )
    _fill(graph, scores, chart)
    top, best = _NO_ARC, -np.inf
    for arc in graph.outgoing[: graph.side_starts[2]]:
        score = scores.arcs[arc] + chart.whole[0, arc] + chart.whole[size - 1, arc]
        if score > best:
            top, best = arc, score
    return _trace(graph, chart, i64(top))


@inner_kernel
def _fill(graph: Graph, scores: PartValues, chart: _Chart) -> None:
    """Go through the spans so that each comes after those inside it."""
    size = len(graph.incoming) - 1
    dependents, incoming, outgoing = graph.dependents, graph.incoming, graph.outgoing
    side_starts, sibling_starts, grand_starts = graph.side_starts, graph.sibling_starts, graph.grand_starts
    whole, outermost, arched, inner, split = chart
    siblings, grands = scores.siblings, scores.grands
    reached = np.zeros(2 * size, np.int32)  # [side]: how many of its arcs the spans so far cover

    def join(head: int, side: int, rank: int) -> None:
        """Score the arc of this rank under each of its head's heads."""
        arc = outgoing[side_starts[side] + rank - 1]
        word, first, parts = (dependents[arc], grand_starts[arc], sibling_starts[side] + sibling_offset(0, rank))
        choices = grand_starts[arc + 1] - first
        alone = whole[head - 1 + side % 2, arc] + siblings[parts]
        for choice in range(choices):
            arched[first + choice] = alone
        for sibling_rank in range(1, rank):
            sibling = outgoing[side_starts[side] + sibling_rank - 1]
            between, best_gap = f32(-np.inf), 0
            for gap in range(min(word, dependents[sibling]), max(word, dependents[sibling])):
                score = whole[gap, sibling] + whole[gap, arc]
                if score > between:
                    between, best_gap = score, gap
            if between > -np.inf:
                between += siblings[parts + sibling_rank]
                for choice in range(choices):
                    score = arched[grand_starts[sibling] + choice] + between
                    if score > arched[first + choice]:
                        arched[first + choice], inner[first + choice] = score, sibling
                        split[first + choice] = best_gap
        for choice in range(choices):
            arched[first + choice] += scores.arcs[arc] + grands[first + choice]

    def extend(head: int, side: int, end: int) -> None:
        """Score the head's descendants up to the word `end`."""
        first, count = side_starts[side], side_starts[side + 1] - side_starts[side]
        if reached[side] < count and dependents[outgoing[first + reached[side]]] == end:
            reached[side] += 1
            join(head, side, reached[side])
        gap, closing = end - 1 + side % 2, sibling_starts[side] + sibling_offset(0, count + 1)
        for rank in range(1, reached[side] + 1):
            arc = outgoing[first + rank - 1]
            beyond = whole[gap, arc] + siblings[closing + rank]
            if beyond > -np.inf:
                for above in range(incoming[head], incoming[head + 1]):
                    score = arched[grand_starts[arc] + above - incoming[head]] + beyond
                    if score > whole[gap, above]:
                        whole[gap, above], outermost[gap, above] = score, arc

    for side in range(2, 2 * size):
        head, closing = side // 2, side_starts[side + 1] - side_starts[side] + 1
        for above in range(incoming[head], incoming[head + 1]):
            whole[head - 1 + side % 2, above] = siblings[sibling_starts[side] + sibling_offset(0, closing)]
    for right in range(2, size):
        for left in range(right - 1, 0, -1):
            extend(left, 2 * left + RIGHT, right)
            extend(right, 2 * right + LEFT, left)


@inner_kernel
def _trace(graph: Graph, chart: _Chart, top: int) -> Ints:
    tree = np.zeros(len(graph.incoming) - 1, np.int32)
    spans = [(top, 0), (top, len(tree) - 1)]
    while spans:
        above, gap = spans.pop()
        head = graph.dependents[above]
        tree[head] = above
        arc = i64(chart.outermost[gap, above])
        while arc != _NO_ARC:
            part = graph.grand_starts[arc] + above - graph.incoming[head]
            sibling = i64(chart.inner[part])
            spans.append((arc, gap))
            gap = head - 1 + side_of(head, graph.dependents[arc]) % 2 if sibling == _NO_ARC else chart.split[part]
            spans.append((arc, gap))
            arc = sibling
    return tree
