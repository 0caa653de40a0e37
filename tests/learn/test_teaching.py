from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from parsuite.learn.teaching import UNTAUGHT, Agreed, AtRandom, Confident, Opinion, teach

UNITS = np.array([0, 1, 3, 4, 7, 9, 10, 11, 13, 14, 15, 16])


def opinions(learners, seed=0):
    random = np.random.default_rng(seed)
    return [Opinion((random.random((2, 16)) < 0.25) + 5, random.random((2, 16))) for _ in range(learners)]


@pytest.mark.parametrize(
    ("learners", "quorum", "pupil_votes", "disputed"),
    [(3, 2, False, False), (3, 2, False, True), (2, 2, True, False), (6, 4, False, False)],
)
def test_agreement_is_what_counting_votes_gives(learners, quorum, pupil_votes, disputed):
    views = opinions(learners)
    for pupil in range(learners):
        expected = np.full((2, 16), UNTAUGHT)
        for aspect in range(2):
            for start, end in pairwise(UNITS):
                said = [tuple(each.labels[aspect, start:end]) for each in views]
                [(labels, votes)] = Counter(said if pupil_votes else said[:pupil] + said[pupil + 1 :]).most_common(1)
                if votes >= quorum and not (disputed and labels == said[pupil]):
                    expected[aspect, start:end] = labels
        assert 0 < np.count_nonzero(expected != UNTAUGHT) < expected.size
        assert Agreed(UNITS, quorum, pupil_votes, disputed).lesson(views, pupil).tolist() == expected.tolist()


def test_a_unit_is_taught_whole_if_its_mean_confidence_reaches_the_threshold():
    view = Opinion(np.array([[1, 2, 3, 4]]), np.array([[1.0, 0.5, 0.9, 0.5]]))
    assert Confident(np.array([0, 2, 4]), 0.75).lesson([view], 0).tolist() == [[1, 2, UNTAUGHT, UNTAUGHT]]
    assert Confident(np.arange(5), 0.75).lesson([view], 0).tolist() == [[1, UNTAUGHT, 3, UNTAUGHT]]


def test_the_random_control_teaches_as_much_but_other_units():
    views, rule = opinions(3), Agreed(UNITS, 2)
    chosen, control = rule.lesson(views, 0) != UNTAUGHT, AtRandom(UNITS, rule, 0).lesson(views, 0)
    surplus = (control != UNTAUGHT).sum(axis=1) - chosen.sum(axis=1)
    assert np.all((surplus >= 0) & (surplus < np.diff(UNITS).max()))
    assert not np.array_equal(chosen, control != UNTAUGHT)
    assert np.all((control == UNTAUGHT) | (control == views[1].labels))


def test_each_learner_gets_its_own_lesson_and_the_loop_says_why_it_stopped():
    views, calls, rule = opinions(3), [], Agreed(UNITS, 2)

    def steady(pupil, lesson):
        calls.append(lesson)
        return views[pupil]

    course = teach(steady, 3, rule, 9)
    assert (len(course.rounds), course.stopped) == (2, "less than 0.5 % of what is taught changed")
    assert calls[:3] == [None] * 3
    assert [each.tolist() for each in calls[3:]] == [rule.lesson(views, pupil).tolist() for pupil in range(3)]

    seeds = iter(range(99))
    course = teach(lambda *_: opinions(1, next(seeds))[0], 3, rule, 4)
    assert (len(course.rounds), course.stopped) == (4, "the last round was reached")

    course = teach(lambda *_: views[0], 3, Agreed(UNITS, 2, disputed=True), 4)
    assert (len(course.rounds), course.stopped) == (1, "there was nothing to teach")
