"""Self-, co- and tri-training: one loop, with different rules for who teaches whom.

Learners label a pool of items. An item may have several aspects, such as a word's tags and its arc, which are taught
apart. Items lie in units, such as sentences, which a rule takes whole or not at all.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from parsuite.arrays import Array, Bools, Doubles, Longs

UNTAUGHT = -1

_SETTLED = 0.005  # the share of changed labels below which another round is not worth its time


class Opinion(NamedTuple):
    """Both are [aspect, item]. A learner with no view on an aspect gives UNTAUGHT."""

    labels: Longs
    confidences: Doubles


class Rule(Protocol):
    def lesson(self, opinions: Sequence[Opinion], pupil: int) -> Longs:
        """Return labels[aspect, item] for one learner, with UNTAUGHT where it is told nothing."""


@dataclass(frozen=True, eq=False)
class Confident:
    """A learner teaches itself the units where its mean confidence reaches a threshold."""

    units: Longs
    threshold: float

    def lesson(self, opinions: Sequence[Opinion], pupil: int) -> Longs:
        labels, confidences = opinions[pupil]
        means = np.add.reduceat(confidences, self.units[:-1], axis=1) / np.diff(self.units)
        return _within(labels, means >= self.threshold, self.units)


@dataclass(frozen=True, eq=False)
class Surest:
    """A learner teaches itself its surest items of each label, up to that label's quota. There is one aspect."""

    quotas: Longs

    def lesson(self, opinions: Sequence[Opinion], pupil: int) -> Longs:
        labels, confidences = opinions[pupil]
        order, lesson = np.argsort(-confidences[0], kind="stable"), np.full_like(labels, UNTAUGHT)
        for label, quota in enumerate(self.quotas):
            lesson[0, order[labels[0, order] == label][:quota]] = label
        return lesson


@dataclass(frozen=True, eq=False)
class Agreed:
    """The teachers' label is taught if a `quorum` of them give it throughout the unit.

    The teachers are the other learners, or with `pupil_votes` all. `disputed` keeps only what the pupil has otherwise.
    """

    units: Longs
    quorum: int
    pupil_votes: bool = False
    disputed: bool = False

    def lesson(self, opinions: Sequence[Opinion], pupil: int) -> Longs:
        teachers = np.stack([each.labels for at, each in enumerate(opinions) if self.pupil_votes or at != pupil])
        votes = np.stack([self._alike(teachers, own).sum(axis=0) for own in teachers])
        leaders = np.repeat(votes.argmax(axis=0), np.diff(self.units), axis=1)
        labels, taken = np.take_along_axis(teachers, leaders[None], axis=0)[0], votes.max(axis=0) >= self.quorum
        if self.disputed:
            taken &= ~self._alike(opinions[pupil].labels, labels)
        return _within(labels, taken, self.units)

    def _alike(self, some: Longs, others: Longs) -> Bools:
        return np.logical_and.reduceat(some == others, self.units[:-1], axis=-1)


@dataclass(frozen=True, eq=False)
class AtRandom:
    """A control: as many items as another rule teaches, in random units, as the next learner labels them."""

    units: Longs
    rule: Rule
    seed: int

    def lesson(self, opinions: Sequence[Opinion], pupil: int) -> Longs:
        wanted = np.count_nonzero(self.rule.lesson(opinions, pupil) != UNTAUGHT, axis=1)
        order = np.random.default_rng([self.seed, pupil]).permutation(len(self.units) - 1)
        sizes = np.diff(self.units)[order]
        items_before = (np.cumsum(sizes) - sizes)[np.argsort(order)]
        return _within(opinions[(pupil + 1) % len(opinions)].labels, items_before < wanted[:, None], self.units)


class Course(NamedTuple):
    """`rounds` has every learner's lesson for each round. The learners have yet to be trained on the last."""

    rounds: list[list[Longs]]
    stopped: str

    def record(self, sizes: Callable[[Longs], dict[str, int]]) -> list[dict[str, Any]]:
        """Return a row for each lesson, with its `sizes` and the percentage of it that changed in that round."""
        return [
            {"round": number, "learner": pupil + 1, **sizes(lesson)}
            | {"changed": 100 * _changed_share(self.rounds[number - 2][pupil], lesson) if number > 1 else None}
            for number, lessons in enumerate(self.rounds, 1)
            for pupil, lesson in enumerate(lessons)
        ]


def teach(
    learn: Callable[[int, Longs | None], Opinion],
    learners: int,
    rule: Rule,
    rounds: int,
    report: Callable[[int, list[Longs]], None] = lambda number, lessons: None,
) -> Course:
    """`learn` trains one learner anew, on its labelled data and any lesson, and returns its view of the pool."""
    history: list[list[Longs]] = []
    for number in range(1, rounds + 1):
        opinions = [learn(pupil, history[-1][pupil] if history else None) for pupil in range(learners)]
        history.append(lessons := [rule.lesson(opinions, pupil) for pupil in range(learners)])
        report(number, lessons)
        if all(np.all(each == UNTAUGHT) for each in lessons):
            return Course(history, "there was nothing to teach")
        if number > 1 and max(map(_changed_share, history[-2], lessons)) < _SETTLED:
            return Course(history, f"less than {100 * _SETTLED:g} % of what is taught changed")
    return Course(history, "the last round was reached")


def _changed_share(before: Longs, after: Longs) -> float:
    """Of the labels in either lesson, return the share that is not the same in both."""
    taught = (before != UNTAUGHT) | (after != UNTAUGHT)
    return float(np.mean((before != after)[taught])) if taught.any() else 0.0


def _within(labels: Longs, taken: Array, units: Longs) -> Longs:
    return np.where(np.repeat(taken, np.diff(units), axis=1), labels, UNTAUGHT)
