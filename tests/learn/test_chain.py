import itertools

import numpy as np
import pytest

from parsuite.learn import chain
from parsuite.learn.labels import Label, LabelSet
from tests.support import random_table


@pytest.mark.parametrize("seed", range(25))
def test_viterbi_finds_the_best_of_all_sequences(seed):
    random, count = np.random.default_rng(seed), 1 + seed % 5
    names = [("x", "A", "1"), ("x", "A", "2"), ("x", "B", "1"), ("x", "C", "3"), ("y", "D", "1"), ("y", "D", "2")]
    label_set = LabelSet(Label(group, (a, b), {"a": a, "b": b}) for group, a, b in names)
    labels, table = label_set.arrays, random_table(random, 10, label_set.row_width, unit=0.001)
    weights = table.floats()
    features = random.integers(table.row_width, 1000, (3, count), dtype=np.uint32)
    groups, linked = random.integers(2, size=count, dtype=np.int32), random.random(count) < 0.8
    linked[0] = False
    unknown = np.full((count, 2), chain.NONE, np.int32)
    items = chain.Items(features, np.zeros((1, count), np.int32), np.array([0, count]), groups, linked, unknown)

    def score(path):
        total = sum(weights[features[:, item] + p].sum() for item in range(count) for p in labels.pieces[path[item]])
        for item in np.flatnonzero(linked):
            for before, piece in zip(labels.pieces[path[item - 1]], labels.pieces[path[item]], strict=True):
                total += weights[chain.transition_row(table.bits, table.row_width, int(before)) + piece]
        return total

    choices = [range(*labels.label_starts[group : group + 2]) for group in groups]
    scores = chain.score_pieces(table, features, labels, groups)
    best = max(map(score, itertools.product(*choices)))
    assert score(chain.best_labels(table, labels, items, scores, 0.0)) == pytest.approx(best, abs=1e-5)


@pytest.mark.parametrize("width", [1, 15, 16, 17, 70])
def test_the_shortlist_has_the_best_labels_within_the_window(width):
    random, labels = (
        np.random.default_rng(width),
        LabelSet(Label("", (f"{n:02}",), {"a": str(n)}) for n in range(width)),
    )
    table, groups = random_table(random, 8, width, unit=0.01), np.zeros(20, np.int32)
    features = random.integers(width, 256 + width, (4, 20), dtype=np.uint32)
    truth = random.integers(-1, width, (20, 1), dtype=np.int32)
    items = chain.Items(features, groups[None], np.array([0, 20]), groups, groups > 0, truth)
    lattice = chain.shortlist(labels.arrays, items, chain.score_pieces(table, features, labels.arrays, groups), 0.555)
    for item, (found, scores) in enumerate(zip(*lattice, strict=True)):
        totals = np.array([table.floats()[features[:, item] + label].sum() * (width > 1) for label in range(width)])
        totals += 0.555 * (truth[item] >= 0) * (np.arange(width) != truth[item])
        expected = np.sort(totals[totals >= totals.max() - chain.WINDOW - 1e-4])[::-1][: chain.CANDIDATES]
        assert totals[found[found >= 0]] == pytest.approx(expected, abs=1e-4)
        assert scores[found >= 0] == pytest.approx(expected, abs=1e-4)
