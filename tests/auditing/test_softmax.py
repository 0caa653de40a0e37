import numpy as np
import pytest
from scipy import special

from parsuite.auditing.softmax import best_rival, class_scores, errors
from tests.support import random_table


@pytest.mark.parametrize("classes", [1, 7, 16, 45])
def test_a_class_scores_the_sum_of_its_place_in_each_row(classes):
    random = np.random.default_rng(classes)
    table = random_table(random, 8, classes)
    features = random.integers(classes, classes + 2**8, (5, 4)).astype(np.uint32)
    features[0, 0] = classes + 2**8 - 1
    expected = [[table.floats()[rows + number].sum() for number in range(classes)] for rows in features.T]
    np.testing.assert_allclose(class_scores(table, features, classes)[:, :classes], expected, atol=1e-4)


@pytest.mark.parametrize("answer", range(4))
def test_the_gradient_and_the_rival_are_those_of_the_definition(answer):
    scores = np.array([300, 301.5, -2, 299], np.float32)
    np.testing.assert_allclose(errors(scores, answer), np.eye(4)[answer] - special.softmax(scores), atol=1e-6)
    rival = max((each for each in range(4) if each != answer), key=scores.__getitem__)
    assert best_rival(scores, answer) == (rival, scores[rival] - scores[answer])
