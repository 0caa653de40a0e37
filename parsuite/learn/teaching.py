"""Self-, co- and tri-training: one loop, with different rules for who teaches whom.

Learners label a pool of items. An item may have several aspects, such as a word's tags and its arc, which are taught
apart. Items lie in units, such as sentences, which a rule takes whole or not at all.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from parsuite.base.arrays import Array, Bools, Doubles, Longs

UNLABELLED = -1

_SETTLED = 0.005  # the share of changed labels below which another round is not worth its time


class PoolPredictions(NamedTuple):
    """One learner's labels for the pool, as [aspect, item]. An aspect that it does not predict is UNLABELLED."""

    labels: Longs
    confidences: Doubles


class SelectionRule(Protocol):
    def select(self, predictions: Sequence[PoolPredictions], student: int) -> Longs:
        """Return labels[aspect, item] for one learner, with UNLABELLED where it gets none."""


@dataclass(frozen=True, eq=False)
class Confident:
    """A learner teaches itself the units where its mean confidence reaches a threshold."""

    units: Longs
    threshold: float

    def select(self, predictions: Sequence[PoolPredictions], student: int) -> Longs:
        labels, confidences = predictions[student]
        means = np.add.reduceat(confidences, self.units[:-1], axis=1) / np.diff(self.units)
        return _within(labels, means >= self.threshold, self.units)


@dataclass(frozen=True, eq=False)
class Surest:
    """A learner teaches itself its surest items of each label, up to that label's quota. There is one aspect."""

    quotas: Longs

    def select(self, predictions: Sequence[PoolPredictions], student: int) -> Longs:
        labels, confidences = predictions[student]
        order, pseudo_labels = np.argsort(-confidences[0], kind="stable"), np.full_like(labels, UNLABELLED)
        for label, quota in enumerate(self.quotas):
            pseudo_labels[0, order[labels[0, order] == label][:quota]] = label
        return pseudo_labels


@dataclass(frozen=True, eq=False)
class Agreed:
    """The teachers' label is taught if a `quorum` of them give it throughout the unit.

    The teachers are the other learners, or with `student_votes` all. `disputed` keeps only the labels that the
    student itself does not give.
    """

    units: Longs
    quorum: int
    student_votes: bool = False
    disputed: bool = False

    def select(self, predictions: Sequence[PoolPredictions], student: int) -> Longs:
        teachers = np.stack([each.labels for at, each in enumerate(predictions) if self.student_votes or at != student])
        votes = np.stack([self._alike(teachers, own).sum(axis=0) for own in teachers])
        leaders = np.repeat(votes.argmax(axis=0), np.diff(self.units), axis=1)
        labels, taken = np.take_along_axis(teachers, leaders[None], axis=0)[0], votes.max(axis=0) >= self.quorum
        if self.disputed:
            taken &= ~self._alike(predictions[student].labels, labels)
        return _within(labels, taken, self.units)

    def _alike(self, some: Longs, others: Longs) -> Bools:
        return np.logical_and.reduceat(some == others, self.units[:-1], axis=-1)


@dataclass(frozen=True, eq=False)
class AtRandom:
    """A control: as many items as another rule teaches, in random units, as the next learner labels them."""

    units: Longs
    rule: SelectionRule
    seed: int

    def select(self, predictions: Sequence[PoolPredictions], student: int) -> Longs:
        wanted = np.count_nonzero(self.rule.select(predictions, student) != UNLABELLED, axis=1)
        order = np.random.default_rng([self.seed, student]).permutation(len(self.units) - 1)
        sizes = np.diff(self.units)[order]
        items_before = (np.cumsum(sizes) - sizes)[np.argsort(order)]
        return _within(predictions[(student + 1) % len(predictions)].labels, items_before < wanted[:, None], self.units)


class History(NamedTuple):
    """`rounds` has every learner's pseudo-labels for each round. The learners have yet to be trained on the last."""

    rounds: list[list[Longs]]
    stopped: str

    def record(self, sizes: Callable[[Longs], dict[str, int]]) -> list[dict[str, Any]]:
        """Return a row for each round and learner, with its labels' `sizes` and the percentage of them that changed."""
        return [
            {"round": number, "learner": student + 1, **sizes(pseudo_labels)}
            | {"changed": 100 * _changed_share(self.rounds[number - 2][student], pseudo_labels) if number > 1 else None}
            for number, labellings in enumerate(self.rounds, 1)
            for student, pseudo_labels in enumerate(labellings)
        ]


def teach(
    learn: Callable[[int, Longs | None], PoolPredictions],
    learners: int,
    rule: SelectionRule,
    rounds: int,
    report: Callable[[int, list[Longs]], None] = lambda number, labellings: None,
) -> History:
    """`learn` trains one learner anew, on its labelled data and any pseudo-labels, and has it label the pool."""
    history: list[list[Longs]] = []
    for number in range(1, rounds + 1):
        predictions = [learn(student, history[-1][student] if history else None) for student in range(learners)]
        history.append(labellings := [rule.select(predictions, student) for student in range(learners)])
        report(number, labellings)
        if all(np.all(each == UNLABELLED) for each in labellings):
            return History(history, "there was nothing to teach")
        if number > 1 and max(map(_changed_share, history[-2], labellings)) < _SETTLED:
            return History(history, f"less than {100 * _SETTLED:g} % of what is taught changed")
    return History(history, "the last round was reached")


def _changed_share(before: Longs, after: Longs) -> float:
    """Of the labels in either round, return the share that is not the same in both."""
    labelled = (before != UNLABELLED) | (after != UNLABELLED)
    return float(np.mean((before != after)[labelled])) if labelled.any() else 0.0


def _within(labels: Longs, taken: Array, units: Longs) -> Longs:
    return np.where(np.repeat(taken, np.diff(units), axis=1), labels, UNLABELLED)
