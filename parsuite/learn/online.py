"""One step of the averaged perceptron, the passive-aggressive learner or MIRA.

With Δ = Φ(gold) − Φ(guess) and the instance weight β, each rule adds β·τ·Δ to the weights:

    perceptron  τ = rate
    mira        τ = (loss − w·Δ) / ‖Δ‖², the least change that separates gold from the guess by its loss
    pa          the same, but at most `rate` (PA-I)

The perceptron learns only from its mistakes. The others also learn where gold wins by less than its loss.
"""

from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Floats, Hashes, Longs
from parsuite.learn.features import mask_features
from parsuite.learn.table import MASKED, WeightTable
from parsuite.learn.templates import Templates
from parsuite.runtime.intrinsics import prefetch
from parsuite.runtime.kernel import f32, inner_kernel, kernel, u32, u64

PERCEPTRON, PASSIVE_AGGRESSIVE, MIRA = range(3)

NOISE_FACTORS = 1024
NEGLIGIBLE = 0.01  # a gradient this small is not worth its writes

_AHEAD = 16
_TIE = 1e-4  # far less than a step, so that it only makes a tie count as a mistake

Changes = list[tuple[int, float]]  # Δ, as (index, value); an index may come several times


class Noise(NamedTuple):
    """At each step, a weight outside the range from `low` to `high` counts times one of the `factors`."""

    factors: Floats  # [NOISE_FACTORS], or empty for no noise
    low: float
    high: float


NO_NOISE = Noise(np.zeros(0, np.float32), 0.0, 0.0)


class Learner(NamedTuple):
    table: WeightTable  # of floats
    average: Floats  # the mean of the weights over all steps, once the last is taken
    scratch: Floats  # zeros between steps
    rule: int
    rate: float
    dropout: float  # the share of features masked afresh at each step
    subspace: float  # the share masked for the whole run
    seed: int
    noise: Noise


class Steps(NamedTuple):
    """A stretch of training: step `first + i` of `total` shows `sentences[i]`, weighted by `weights[i]`."""

    sentences: Longs
    weights: Floats
    first: int
    total: int


@kernel
def no_changes() -> Changes:
    return [(0, 0.0) for _ in range(0)]


@inner_kernel
def error_bonus(learner: Learner) -> float:
    """Return what each error adds to a guess's score, in the search for the guess to learn from."""
    return _TIE if learner.rule == PERCEPTRON else 1.0


@kernel
def corrupt(learner: Learner, templates: Templates, features: Hashes, step: int) -> Hashes:
    """Apply the learner's masks to the features of one step. Every subspace has the bias."""
    for template in range(len(features)):
        if learner.subspace and templates.terms[template, 0] < len(templates.atoms):
            mask_features(features[template : template + 1], learner.seed, learner.subspace)
    mask_features(features, learner.seed + 1 + step, learner.dropout)
    return features


@inner_kernel
def _strength(noise: Noise, weight: float, index: int, salt: int) -> float:
    if not len(noise.factors) or noise.low <= weight <= noise.high:
        return 1.0
    draw = u32(u32(index + salt * 0x9E3779B1) * u32(0x85EBCA6B))
    return noise.factors[u32((draw ^ (draw >> u32(15))) * u32(0xC2B2AE35)) >> 22]


@kernel
def add_noise(learner: Learner, features: Hashes, step: int) -> None:
    """Apply the noise to the rows of these features, until `remove_noise`. The true weights wait in the scratch."""
    weights, saved, noise = learner.table.weights, learner.scratch, learner.noise
    if not len(noise.factors):
        return
    for feature in features.ravel():
        for index in range(feature, feature + learner.table.row_width):
            if weights[index] and not saved[index]:
                saved[index] = weights[index]
                weights[index] *= _strength(noise, weights[index], index, learner.seed + step)


@kernel
def remove_noise(learner: Learner, features: Hashes) -> None:
    weights, saved = learner.table.weights, learner.scratch
    if not len(learner.noise.factors):
        return
    for feature in features.ravel():
        for index in range(feature, feature + learner.table.row_width):
            if saved[index]:
                weights[index], saved[index] = saved[index], 0


@kernel
def note_part(changes: Changes, features: Hashes, part: int, offset: int, value: float) -> None:
    """Add one part's features to Δ, `offset` into their rows."""
    for template in range(len(features)):
        if features[template, part] != MASKED:
            changes.append((features[template, part] + offset, value))


@kernel
def adagrad(learner: Learner, features: Hashes, part: int, offset: int, gradient: float, remaining: float) -> None:
    """The step of the logistic models, `offset` into one part's rows. `learner.scratch` sums the squared gradients."""
    weights, squares, average = learner.table.weights, learner.scratch, learner.average
    for template in range(len(features)):
        prefetch(squares, features[template, part] + offset)
        prefetch(average, features[template, part] + offset)
    for template in range(len(features)):
        if features[template, part] != MASKED:
            feature = u64(features[template, part] + offset)
            squares[feature] += gradient * gradient
            step = f32(learner.rate) * gradient / np.sqrt(squares[feature] + f32(1))
            weights[feature] += step
            average[feature] += remaining * step


@kernel
def update(learner: Learner, changes: Changes, loss: float, steps: Steps, at: int) -> None:
    weights, average, delta = learner.table.weights, learner.average, learner.scratch
    margin = norm = 0.0
    for number, (index, value) in enumerate(changes):
        for table in (weights, average, delta):
            prefetch(table, changes[min(number + _AHEAD, len(changes) - 1)][0])
        if len(learner.noise.factors):
            value *= _strength(learner.noise, weights[index], index, learner.seed + steps.first + at)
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
