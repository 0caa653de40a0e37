from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from parsuite.learn.teaching import UNLABELLED, Agreed, AtRandom, Confident, PoolPredictions, teach

UNITS = np.array([0, 1, 3, 4, 7, 9, 10, 11, 13, 14, 15, 16])


def predictions(learners, seed=0):
    random = np.random.default_rng(seed)
    return [PoolPredictions((random.random((2, 16)) < 0.25) + 5, random.random((2, 16))) for _ in range(learners)]


@pytest.mark.parametrize(
    ("learners", "quorum", "student_votes", "disputed"),
    [(3, 2, False, False), (3, 2, False, True), (2, 2, True, False), (6, 4, False, False)],
)
def test_agreement_is_what_counting_votes_gives(learners, quorum, student_votes, disputed):
    views = predictions(learners)
    for student in range(learners):
        expected = np.full((2, 16), UNLABELLED)
        for aspect in range(2):
            for start, end in pairwise(UNITS):
                said = [tuple(each.labels[aspect, start:end]) for each in views]
                [(labels, votes)] = Counter(
                    said if student_votes else said[:student] + said[student + 1 :]
                ).most_common(1)
                if votes >= quorum and not (disputed and labels == said[student]):
                    expected[aspect, start:end] = labels
        assert 0 < np.count_nonzero(expected != UNLABELLED) < expected.size
        assert Agreed(UNITS, quorum, student_votes, disputed).select(views, student).tolist() == expected.tolist()


def test_a_unit_is_taught_whole_if_its_mean_confidence_reaches_the_threshold():
    view = PoolPredictions(np.array([[1, 2, 3, 4]]), np.array([[1.0, 0.5, 0.9, 0.5]]))
    assert Confident(np.array([0, 2, 4]), 0.75).select([view], 0).tolist() == [[1, 2, UNLABELLED, UNLABELLED]]
    assert Confident(np.arange(5), 0.75).select([view], 0).tolist() == [[1, UNLABELLED, 3, UNLABELLED]]


def test_the_random_control_teaches_as_much_but_other_units():
    views, rule = predictions(3), Agreed(UNITS, 2)
    chosen, control = rule.select(views, 0) != UNLABELLED, AtRandom(UNITS, rule, 0).select(views, 0)
    surplus = (control != UNLABELLED).sum(axis=1) - chosen.sum(axis=1)
    assert np.all((surplus >= 0) & (surplus < np.diff(UNITS).max()))
    assert not np.array_equal(chosen, control != UNLABELLED)
    assert np.all((control == UNLABELLED) | (control == views[1].labels))


def test_each_learner_gets_its_own_pseudo_labels_and_the_loop_says_why_it_stopped():
    views, calls, rule = predictions(3), [], Agreed(UNITS, 2)

    def steady(student, pseudo_labels):
        calls.append(pseudo_labels)
        return views[student]

    history = teach(steady, 3, rule, 9)
    assert (len(history.rounds), history.stopped) == (2, "less than 0.5 % of what is taught changed")
    assert calls[:3] == [None] * 3
    assert [each.tolist() for each in calls[3:]] == [rule.select(views, student).tolist() for student in range(3)]

    seeds = iter(range(99))
    history = teach(lambda *_: predictions(1, next(seeds))[0], 3, rule, 4)
    assert (len(history.rounds), history.stopped) == (4, "the last round was reached")

    history = teach(lambda *_: views[0], 3, Agreed(UNITS, 2, disputed=True), 4)
    assert (len(history.rounds), history.stopped) == (1, "there was nothing to teach")
