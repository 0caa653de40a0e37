import numpy as np
import pytest

from parsuite.learn.forest import Examples, Forest, grow_forest, grow_tree

RANDOM = np.random.default_rng(0)
FEATURES = RANDOM.integers(4, size=(400, 3)).astype(np.int32)
LABELS = 2 * np.where(FEATURES[:, 0] == FEATURES[:, 1], FEATURES[:, 0], RANDOM.integers(4, size=400))
EXAMPLES = Examples(FEATURES, LABELS, np.ones(400, np.int64)).merged()


def test_an_unpruned_tree_gives_the_shares_of_the_labels_seen_with_a_row():
    expected = [np.bincount(LABELS[(row == FEATURES).all(axis=1)], minlength=7) for row in FEATURES]
    found = grow_tree(EXAMPLES, 0).probabilities(FEATURES, 7)
    np.testing.assert_allclose(found, expected / np.sum(expected, axis=1, keepdims=True), atol=1e-6)


def test_a_forest_gives_the_mean_of_its_trees_for_new_values_too():
    trees = [grow_tree(EXAMPLES.resampled(RANDOM), seed, random_features=True) for seed in range(3)]
    rows = RANDOM.integers(6, size=(50, 3))
    forest = Forest.restore(Forest.join(trees).state(), 3, 7)
    np.testing.assert_allclose(
        forest.probabilities(rows, 7), np.mean([each.probabilities(rows, 7) for each in trees], 0)
    )
    np.testing.assert_allclose(forest.probabilities(rows, 7).sum(axis=1), 1, atol=1e-6)


@pytest.mark.parametrize(
    ("name", "value"),
    [("if_so", 0), ("if_not", 10**6), ("features", 3), ("labels", 7), ("roots", -1), ("starts", 10**6)],
)
def test_a_forest_that_points_outside_itself_is_refused(name, value):
    state = grow_forest(EXAMPLES, 2, 0).state()
    state[name][0] = value
    with pytest.raises(ValueError, match="outside"):
        Forest.restore(state, 3, 7)
