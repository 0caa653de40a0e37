"""From a projective tree to a better one with crossing arcs (McDonald and Pereira 2006)."""

from parsuite.base.arrays import Floats, Ints
from parsuite.parser.graph.graph import Graph, PartValues, arcs_cross, is_in_tree, sibling_offset, side_of
from parsuite.runtime.kernel import f64, i64, inner_kernel, kernel

_LEAST_GAIN = 1e-4  # above rounding error, so that the climb ends


@kernel
def rearrange(graph: Graph, scores: PartValues, tree: Ints) -> None:
    """Give one word at a time a new head, the best change first, while that raises the score.

    The root stays. Crossings are costly to count, so a change must gain without them before they are.
    """
    heads, incoming = graph.heads, graph.incoming
    for _ in range(len(tree)):
        worth = worth_of_arcs(graph, scores, tree)
        best, best_gain = -1, _LEAST_GAIN
        for word in range(1, len(tree)):
            old = tree[word]
            for arc in range(incoming[word], incoming[word + 1]):
                gain = f64(worth[arc] - worth[old])
                if gain > _LEAST_GAIN and heads[arc] and not dominates(heads, tree, word, heads[arc]):
                    gain += _crossing_score(heads, scores.crossings, tree, word, arc)
                    gain -= _crossing_score(heads, scores.crossings, tree, word, i64(old))
                    if gain > best_gain:
                        best, best_gain = arc, gain
        if best < 0:
            return
        tree[graph.dependents[best]] = best


@kernel
def worth_of_arcs(graph: Graph, scores: PartValues, tree: Ints) -> Floats:
    """Return what each arc would add to the tree without its dependent's present arc, crossings aside."""
    heads, dependents, incoming, outgoing = graph.heads, graph.dependents, graph.incoming, graph.outgoing
    worth, siblings = scores.arcs.copy(), scores.siblings
    for arc in range(len(heads)):
        head = heads[arc]
        if not head:
            continue
        side, parts = side_of(head, dependents[arc]), graph.grand_starts[arc] - incoming[head]
        worth[arc] += scores.grands[parts + tree[head]]
        if is_in_tree(dependents, tree, arc):
            for above in range(incoming[head], incoming[head + 1]):
                worth[above] += scores.grands[parts + above]
        rank, first = graph.ranks[arc], graph.side_starts[side] - 1
        inner, outer, closing = rank - 1, rank + 1, graph.side_starts[side + 1] - first
        while inner > 0 and not is_in_tree(dependents, tree, outgoing[first + inner]):
            inner -= 1
        while outer < closing and not is_in_tree(dependents, tree, outgoing[first + outer]):
            outer += 1
        parts = graph.sibling_starts[side]
        worth[arc] += siblings[parts + sibling_offset(inner, rank)] + siblings[parts + sibling_offset(rank, outer)]
        worth[arc] -= siblings[parts + sibling_offset(inner, outer)]
    return worth


@kernel
def dominates(heads: Ints, tree: Ints, word: int, other: int) -> bool:
    while other and other != word:
        other = heads[tree[other]]
    return other == word


@inner_kernel
def _crossing_score(heads: Ints, crossings: Floats, tree: Ints, word: int, arc: int) -> float:
    score = 0.0
    for other in range(1, len(tree)):
        if other != word and arcs_cross(heads[arc], word, heads[tree[other]], other):
            score += crossings[arc] + crossings[tree[other]]
    return score
