"""Each decoder against the enumeration of all trees."""

import itertools

import numpy as np
import pytest

from parsuite.parser.graph.graph import build_graph, count_parts, no_parts
from parsuite.parser.graph.parts import ParserInput, grand_parts, sibling_parts
from parsuite.parser.graph.rearrange import rearrange
from parsuite.parser.graph.second_order import best_second_order_tree
from parsuite.parser.trees.eisner import best_projective_tree
from parsuite.parser.trees.spanning import best_spanning_tree
from tests.support import all_trees, crossing_pairs, is_tree

OPEN, CLOSE = 0, -1
seeds = pytest.mark.parametrize("seed", range(42))


def candidate_heads(random, length):
    """Some heads for each word, the word before among them, so that a tree exists."""
    return [
        [head for head in range(length + 1) if head == word - 1 or (head != word and random.random() < 0.6)]
        for word in range(1, length + 1)
    ]


def first_order_score(scores, heads):
    return sum(scores[word, head] for word, head in enumerate(heads, 1))


@seeds
def test_chu_liu_edmonds(seed):
    random, length = np.random.default_rng(seed), 1 + seed % 6
    choices, scores = candidate_heads(random, length), np.full((length + 1, length + 1), -np.inf)
    for word, heads in enumerate(choices, 1):
        scores[word, heads] = random.integers(-3, 4, len(heads)) if seed % 4 == 0 else random.normal(size=len(heads))
    scores[:, 0] += 3 * (seed % 2)  # tempts it to take several roots
    found = best_spanning_tree(scores)[1:]
    assert is_tree(found)
    best = max(first_order_score(scores, tree) for tree in all_trees(choices))
    assert first_order_score(scores, found) == pytest.approx(best)


@seeds
def test_eisner(seed):
    length = 1 + seed % 5
    scores = np.random.default_rng(seed).normal(size=(length + 1, length + 1)).astype(np.float32)
    trees = all_trees([range(length + 1)] * length, projective=True)
    assert tuple(best_projective_tree(scores)[1:]) == max(trees, key=lambda tree: first_order_score(scores, tree))


class SecondOrder:
    """Random scores for the parts of a graph, and the obvious way to add them up."""

    def __init__(self, seed):
        random, length = np.random.default_rng(seed), 1 + seed % 6
        self.choices = candidate_heads(random, length)
        self.arcs = [(head, word) for word, heads in enumerate(self.choices, 1) for head in heads]
        self.graph = build_graph(*np.array(self.arcs, np.int32).T.copy(), length + 1)
        self.scores = no_parts(self.graph)
        for values in self.scores:
            values[:] = random.normal(size=len(values))
        none = np.zeros((4, length + 2), np.int32)
        text = ParserInput(
            none.astype(np.uint32), none[0].astype(np.uint32), none, np.zeros(1, np.int32), np.array([0, length])
        )
        self.siblings = list(map(tuple, sibling_parts(text, 0, self.graph)[:4].T.tolist()))
        self.grands = list(map(tuple, grand_parts(text, 0, self.graph)[:3].T.tolist()))

    def score(self, heads, crossings=True):
        total = 0.0
        for word, head in enumerate(heads, 1):
            total += self.scores.arcs[self.arcs.index((head, word))]
            if head:
                total += self.scores.grands[self.grands.index((heads[head - 1], head, word))]
            for side, others in enumerate([range(word - 1, 0, -1), range(word + 1, len(heads) + 1)]):
                row = [OPEN, *(other for other in others if heads[other - 1] == word), CLOSE]
                for pair in itertools.pairwise(row):
                    total += self.scores.siblings[self.siblings.index((word, *pair, side))]
        for word in itertools.chain(*crossing_pairs(heads) if crossings else ()):
            total += self.scores.crossings[self.arcs.index((heads[word - 1], word))]
        return total

    def heads(self, tree):
        return tuple(self.graph.heads[tree[1:]].tolist())


@seeds
def test_second_order_search(seed):
    case = SecondOrder(seed)
    found = case.heads(best_second_order_tree(case.graph, case.scores))
    assert found == max(all_trees(case.choices, projective=True), key=case.score)


@seeds
def test_counted_parts_add_up_to_the_score(seed):
    case = SecondOrder(seed)
    for heads in itertools.islice(all_trees(case.choices), 0, None, 7):
        counts = no_parts(case.graph)
        tree = np.array([0, *(case.arcs.index((head, word)) for word, head in enumerate(heads, 1))], np.int32)
        count_parts(case.graph, tree, counts, 1.0)
        assert sum(map(np.dot, counts, case.scores)) == pytest.approx(case.score(heads), abs=1e-4)


@seeds
def test_rearranging_ends_where_no_single_change_gains(seed):
    case = SecondOrder(seed)
    tree = best_second_order_tree(case.graph, case.scores)
    start = case.heads(tree)
    rearrange(case.graph, case.scores, tree)
    end = case.heads(tree)
    assert is_tree(end)
    assert case.score(end) >= case.score(start)
    for other in all_trees(case.choices):
        if sum(np.not_equal(other, end)) == 1:
            assert min(case.score(other, counted) - case.score(end, counted) for counted in (True, False)) < 1e-3
