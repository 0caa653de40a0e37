import numpy as np
import pytest
from numba.typed import List

from parsuite.learn.hyperparameters import UPDATE_RULES
from parsuite.learn.online import Steps, update
from parsuite.learn.table import new_table
from tests.support import learner_for


@pytest.mark.parametrize("rule", UPDATE_RULES)
def test_updates_and_their_average_follow_the_formulas(rule):
    random, table, rate, count = np.random.default_rng(1), new_table(3), 0.2, 30
    learner = learner_for(table, rule=UPDATE_RULES.index(rule), rate=rate)
    steps = Steps(np.arange(count), random.uniform(0, 2, count).astype(np.float32), 0, count)
    weights, history = np.zeros(10), []
    for at in range(count):
        indices, signs, loss = random.integers(1, 9, 5), random.choice([-1.0, 1.0], 5), float(random.integers(1, 4))
        delta = np.bincount(indices, signs, 10)
        needed = max(0, loss - weights @ delta) / (delta @ delta)
        size = {"perceptron": rate * (needed > 0), "pa": min(rate, needed), "mira": needed}[rule]
        weights = weights + steps.weights[at] * size * delta
        history.append(weights)
        update(learner, List(zip(indices.tolist(), signs.tolist(), strict=True)), loss, steps, at)
    assert learner.table.weights[:10] == pytest.approx(weights, abs=1e-4)
    assert learner.average[:10] == pytest.approx(np.mean(history, axis=0), abs=1e-4)
