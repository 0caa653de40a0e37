"""The kernel of the online learners. Weights are [feature, class], one column for two classes; the bias is last."""

from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Doubles, Ints, Longs
from parsuite.runtime.kernel import kernel

PERCEPTRON, PASSIVE_AGGRESSIVE, MIRA, CONFIDENCE_WEIGHTED, DELETION_ROBUST = range(5)


class Rows(NamedTuple):
    """A sparse matrix, with each row's class and weight."""

    starts: Longs
    columns: Ints
    values: Doubles
    labels: Longs
    weights: Doubles


class UpdateRule(NamedTuple):
    """`setting` is the rate, the cap on a step, the confidence φ or the share of features deleted, by `kind`."""

    kind: int
    setting: float
    steps: int  # in all epochs


class LearnerState(NamedTuple):
    """`lags` sums each change times its step's number, so that the mean over all steps is weights − lags / steps."""

    weights: Doubles
    lags: Doubles
    variances: Doubles


@kernel
def take_steps(rule: UpdateRule, state: LearnerState, rows: Rows, order: Longs, done: int) -> None:
    """Learn from the rows in this order, after `done` steps. Except in MIRA, each class is set against the rest."""
    models = state.weights.shape[1]
    scores = np.empty(models)
    for step in range(len(order)):
        row = order[step]
        start, end, weight = rows.starts[row], rows.starts[row + 1], rows.weights[row]
        columns, values = rows.columns[start:end], rows.values[start:end]
        _score(state.weights, columns, values, scores)
        if rule.kind == MIRA and models > 1:
            _mira_step(state, columns, values, scores, rows.labels[row], weight, done + step)
            continue
        for model in range(models):
            sign = 1.0 if rows.labels[row] == (model if models > 1 else 1) else -1.0
            margin = sign * scores[model]
            if rule.kind == DELETION_ROBUST:
                _robust_step(rule, state, model, columns, values, sign, margin, weight, done + step)
            elif rule.kind == CONFIDENCE_WEIGHTED:
                _confident_step(rule.setting, state, model, columns, values, sign, margin, weight)
            elif rule.kind == PERCEPTRON:
                if margin < 0 or (margin == 0 and sign > 0):  # a score of 0 means the first class
                    _add(state, model, columns, values, sign * weight * rule.setting, done + step)
            elif margin < 1:
                size = min(rule.setting, (1 - margin) / _square(values))
                _add(state, model, columns, values, sign * weight * size, done + step)


@kernel
def _score(weights: Doubles, columns: Ints, values: Doubles, scores: Doubles) -> None:
    """Indices are unsigned, which spares the check for a negative one."""
    if len(scores) == 1:
        even = odd = 0.0  # two sums, so that one addition need not wait for the last
        for at in range(1, len(columns), 2):
            even += weights[np.uint32(columns[at - 1]), 0] * values[at - 1]
            odd += weights[np.uint32(columns[at]), 0] * values[at]
        scores[0] = weights[-1, 0] + even + odd + (weights[columns[-1], 0] * values[-1] if len(columns) % 2 else 0.0)
        return
    for model in range(len(scores)):
        scores[model] = weights[-1, model]
    for at in range(len(columns)):
        column, value = np.uint32(columns[at]), values[at]
        for model in range(len(scores)):
            scores[model] += weights[column, model] * value


@kernel
def _square(values: Doubles) -> float:
    total = 1.0
    for value in values:
        total += value * value
    return total


@kernel
def _add(state: LearnerState, model: int, columns: Ints, values: Doubles, size: float, step: int) -> None:
    weights, lags = state.weights[:, model], state.lags[:, model]
    for at in range(len(columns)):
        weights[np.uint32(columns[at])] += size * values[at]
    weights[-1] += size
    if len(lags):
        for at in range(len(columns)):
            lags[np.uint32(columns[at])] += step * size * values[at]
        lags[-1] += step * size


@kernel
def _mira_step(
    state: LearnerState, columns: Ints, values: Doubles, scores: Doubles, label: int, weight: float, step: int
) -> None:
    """The least change that puts the right class 1 above its best rival."""
    own, scores[label] = scores[label], -np.inf
    rival = int(np.argmax(scores))
    loss = 1 + scores[rival] - own
    if loss > 0:
        size = weight * loss / (2 * _square(values))
        _add(state, label, columns, values, size, step)
        _add(state, rival, columns, values, -size, step)


@kernel
def _confident_step(
    phi: float,
    state: LearnerState,
    model: int,
    columns: Ints,
    values: Doubles,
    sign: float,
    margin: float,
    weight: float,
) -> None:
    """Dredze, Crammer and Pereira (2008), with a diagonal covariance."""
    means, variances = state.weights[:, model], state.variances[:, model]
    spread = variances[-1]
    for at in range(len(columns)):
        spread += variances[columns[at]] * values[at] ** 2
    if margin < phi * spread:
        lead = 1 + 2 * phi * margin
        size = weight * (np.sqrt(lead**2 - 8 * phi * (margin - phi * spread)) - lead) / (4 * phi * spread)
        for at in range(len(columns) + 1):
            column, value = (columns[at], values[at]) if at < len(columns) else (len(means) - 1, 1.0)
            means[column] += sign * size * variances[column] * value
            variances[column] = max(1e-12, 1 / (1 / variances[column] + 2 * size * phi * value**2))


@kernel
def _robust_step(
    rule: UpdateRule,
    state: LearnerState,
    model: int,
    columns: Ints,
    values: Doubles,
    sign: float,
    margin: float,
    weight: float,
    step: int,
) -> None:
    """Dekel and Shamir (2008): learn from what is left when an adversary deletes the most helpful features."""
    weights, lags, count = state.weights[:, model], state.lags[:, model], len(columns)
    budget = int(rule.setting * count)
    worth = 1 / max(1, count - budget)
    help_given = np.empty(count + 1)
    for at in range(count):
        help_given[at] = sign * weights[columns[at]] * values[at]
    help_given[count] = -np.inf  # the bias is never deleted
    kept = np.ones(count + 1, np.bool_)
    loss = max(1, count) * worth - margin
    for _ in range(budget):
        best = np.argmax(help_given)
        if help_given[best] <= worth:
            break
        loss += help_given[best] - worth
        kept[best], help_given[best] = False, -np.inf
    if loss > 0:
        size = sign * weight * np.sqrt((count + 1) / (2 * rule.steps))
        for at in range(count + 1):
            column, value = (columns[at], values[at]) if at < count else (len(weights) - 1, 1.0)
            change = kept[at] * (min(1.0, max(-1.0, weights[column] + size * value)) - weights[column])
            weights[column] += change
            lags[column] += step * change
