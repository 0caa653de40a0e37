import itertools

import numpy as np
import pytest

from parsuite.learn import chain
from parsuite.learn.features import new_table
from parsuite.learn.labels import Label, LabelSet


@pytest.mark.parametrize("seed", range(25))
def test_viterbi_finds_the_best_of_all_sequences(seed):
    random, count = np.random.default_rng(seed), 1 + seed % 5
    names = [("x", "A", "1"), ("x", "A", "2"), ("x", "B", "1"), ("x", "C", "3"), ("y", "D", "1"), ("y", "D", "2")]
    label_set = LabelSet(Label(group, (a, b), {"a": a, "b": b}) for group, a, b in names)
    labels, table = label_set.arrays, new_table(10, label_set.row_width)
    table.weights[:] = random.normal(size=len(table.weights))
    features = random.integers(table.margin, 1000, (3, count), dtype=np.uint32)
    groups, linked = random.integers(2, size=count, dtype=np.int32), random.random(count) < 0.8
    linked[0] = False
    unknown = np.full((count, 2), chain.NONE, np.int32)
    items = chain.Items(features, np.zeros((1, count), np.int32), np.array([0, count]), groups, linked, unknown)

    def score(path):
        total = sum(
            table.weights[features[:, item] + p].sum() for item in range(count) for p in labels.pieces[path[item]]
        )
        for item in np.flatnonzero(linked):
            for before, piece in zip(labels.pieces[path[item - 1]], labels.pieces[path[item]], strict=True):
                total += table.weights[chain.transition_row(table.bits, table.margin, int(before)) + piece]
        return total

    choices = [range(*labels.label_starts[group : group + 2]) for group in groups]
    lattice = chain.shortlist(labels, items, chain.score_pieces(table.weights, features, labels, groups), 0.0)
    assert tuple(chain.viterbi(table, labels, lattice, linked)) == max(itertools.product(*choices), key=score)
