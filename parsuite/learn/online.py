"""One step of the averaged perceptron, the passive-aggressive learner or MIRA.

With Δ = Φ(gold) − Φ(guess) and the instance weight β, each rule adds β·τ·Δ to the weights:

    perceptron  τ = rate
    mira        τ = (loss − w·Δ) / ‖Δ‖², the least change that separates gold from the guess by its loss
    pa          the same, but at most `rate` (PA-I)
"""

from typing import NamedTuple

import numpy as np

from parsuite.arrays import Floats, Hashes, Longs
from parsuite.kernel import f32, kernel
from parsuite.learn.features import MASKED, Table, mask_features

UPDATE_RULES = ("perceptron", "pa", "mira")
PERCEPTRON, PASSIVE_AGGRESSIVE, MIRA = range(3)

NEGLIGIBLE = 0.01  # a gradient this small is not worth its writes

Changes = list[tuple[int, float]]  # Δ, as (index, value); an index may come several times


class Learner(NamedTuple):
    table: Table
    average: Floats  # the mean of the weights over all steps, once the last is taken
    scratch: Floats  # zeros between steps
    rule: int
    rate: float
    dropout: float  # the share of features masked afresh at each step
    subspace: float  # the share masked for the whole run
    seed: int


class Steps(NamedTuple):
    """A stretch of training: step `first + i` of `total` shows `sentences[i]`, weighted by `weights[i]`."""

    sentences: Longs
    weights: Floats
    first: int
    total: int


@kernel
def no_changes() -> Changes:
    return [(0, 0.0) for _ in range(0)]


@kernel
def corrupt(learner: Learner, features: Hashes, step: int) -> Hashes:
    """Apply the learner's masks to the features of one step."""
    mask_features(features, learner.seed, learner.subspace)
    mask_features(features, learner.seed + 1 + step, learner.dropout)
    return features


@kernel
def note_part(changes: Changes, features: Hashes, part: int, offset: int, value: float) -> None:
    """Add one part's features to Δ, `offset` into their rows."""
    for template in range(len(features)):
        if features[template, part] != MASKED:
            changes.append((features[template, part] + offset, value))


@kernel
def adagrad(learner: Learner, features: Hashes, part: int, gradient: float, remaining: float) -> None:
    """The step of the logistic models, for one part. `learner.scratch` sums the squared gradients."""
    weights, squares, average = learner.table.weights, learner.scratch, learner.average
    for template in range(len(features)):
        feature = features[template, part]
        if feature != MASKED:
            squares[feature] += gradient * gradient
            step = f32(learner.rate) * gradient / np.sqrt(squares[feature] + f32(1))
            weights[feature] += step
            average[feature] += remaining * step


@kernel
def update(learner: Learner, changes: Changes, loss: float, steps: Steps, at: int) -> None:
    weights, average, delta = learner.table.weights, learner.average, learner.scratch
    margin = norm = 0.0
    for index, value in changes:
        margin += weights[index] * value
        norm += value * (2 * delta[index] + value)
        delta[index] += value
    size = 0.0
    if norm > 0 and margin < loss:
        size = learner.rate if learner.rule == PERCEPTRON else (loss - margin) / norm
        if learner.rule == PASSIVE_AGGRESSIVE:
            size = min(size, learner.rate)
    size *= steps.weights[at]
    remaining = 1 - (steps.first + at) / steps.total
    for index, _ in changes:
        weights[index] += f32(size * delta[index])
        average[index] += f32(remaining * size * delta[index])
        delta[index] = 0
