"""The ways of teaching token classifiers that Søgaard and Rishøj (2010) compare."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from sklearn.naive_bayes import CategoricalNB
from sklearn.svm import LinearSVC

from parsuite.base.arrays import Array, Bools, Doubles, Floats, Ints, Longs
from parsuite.base.seeds import derived_seed, sklearn_seed
from parsuite.learn.forest import Examples, Forest, grow_forest, grow_tree, one_hot
from parsuite.learn.teaching import UNLABELLED, Agreed, Confident, PoolPredictions, SelectionRule, teach
from parsuite.runtime.progress import task

_TREES, _CO_TREES = 100, 6
_SELF_THRESHOLD = 0.9
_UNLABELLED_COSTS = (0.001, 0.01, 0.1, 0.3, 1.0)  # of the S3VM, rising, against the labelled examples' sum


class _Scheme(NamedTuple):
    learners: tuple[str, ...]
    rule: Callable[[Longs], SelectionRule]
    bootstrap: bool = False
    deciders: int = 1  # how many of the learners, the first ones, vote in the end


_METHODS = {
    "tri-training": _Scheme(("forest", "tree", "bayes"), lambda units: Agreed(units, 2)),
    "self-training": _Scheme(("forest",), lambda units: Confident(units, _SELF_THRESHOLD)),
    "original": _Scheme(("tree",) * 3, lambda units: Agreed(units, 2), bootstrap=True, deciders=3),
    "co-forests": _Scheme(("random",) * _CO_TREES, lambda units: Agreed(units, 4), bootstrap=True, deciders=_CO_TREES),
}


def train_classifier(
    name: str, labelled: Examples, pool: Ints, rounds: int, seed: int
) -> tuple[Forest, list[dict[str, Any]], str]:
    """Return the classifier, what each round added, and why there were no more. `pool` has unlabelled rows."""
    labelled = labelled.merged()
    if name not in _METHODS:
        return grow_forest(labelled, _TREES, derived_seed(seed, 0)), [], "the method has no rounds"
    method, (rows, counts) = _METHODS[name], np.unique(pool, axis=0, return_counts=True)
    classes, random = int(labelled.labels.max()) + 1, np.random.default_rng(seed)
    samples = [labelled.resampled(random) if method.bootstrap else labelled for _ in method.learners]

    def examples(student: int, pseudo_labels: Longs | None) -> Examples:
        if pseudo_labels is None:
            return samples[student]
        added = pseudo_labels[0] != UNLABELLED
        return samples[student].adding(Examples(rows[added], pseudo_labels[0, added], counts[added]))

    def grown(student: int, pseudo_labels: Longs | None) -> Forest:
        kind, own_seed = method.learners[student], derived_seed(seed, student)
        if kind == "forest":
            return grow_forest(examples(student, pseudo_labels), _TREES, own_seed)
        return grow_tree(examples(student, pseudo_labels), own_seed, random_features=kind == "random")

    def learn(student: int, pseudo_labels: Longs | None) -> PoolPredictions:
        advance(1)
        if method.learners[student] == "bayes":
            chances = _naive_bayes(examples(student, pseudo_labels), rows, classes)
        else:
            chances = grown(student, pseudo_labels).probabilities(rows, classes)
        return PoolPredictions(chances.argmax(axis=1)[None], chances.max(axis=1)[None])

    with task("Token classifiers", rounds * len(method.learners)) as advance:
        history = teach(learn, len(method.learners), method.rule(np.arange(len(rows) + 1)), rounds)
    record = history.record(lambda pseudo_labels: {"words": int(counts[pseudo_labels[0] != UNLABELLED].sum())})
    forest = Forest.join([grown(student, history.rounds[-1][student]) for student in range(method.deciders)])
    return forest, record, history.stopped


def _naive_bayes(examples: Examples, rows: Ints, classes: int) -> Doubles:
    """Unsmoothed, but for a trace that decides when every class is impossible."""
    sizes = np.maximum(examples.features.max(axis=0), rows.max(axis=0)) + 1
    model = CategoricalNB(alpha=1e-6, min_categories=sizes).fit(*examples)
    chances = np.zeros((len(rows), classes))
    chances[:, model.classes_] = model.predict_proba(rows)
    return chances


def train_s3vm(labelled: Longs, right: Bools, pool: Longs, width: int, seed: int) -> Floats:
    """Return a linear model's weights for rows of one-hot columns, by Joachims' (1999) transductive scheme.

    The best of the pool count as right, in the labelled share, and are chosen anew as their cost rises.
    """
    if len(set(right.tolist())) < 2:
        return np.zeros(width, np.float32)
    rows, counts = np.unique(pool, axis=0, return_counts=True)

    def fitted(columns: Longs, labels: Array, costs: Array) -> Doubles:
        model = LinearSVC(C=0.1, dual=False, fit_intercept=False, random_state=sklearn_seed(seed))
        return model.fit(one_hot(columns, width), labels, costs).coef_[0]

    weights = fitted(labelled, right, np.ones(len(right)))
    for cost in _UNLABELLED_COSTS:
        order = np.argsort(-weights[rows].sum(axis=1), kind="stable")
        guessed = (np.cumsum(counts[order]) <= right.mean() * len(pool))[np.argsort(order)]
        costs = np.append(np.ones(len(right)), counts * cost * len(right) / len(pool))
        weights = fitted(np.vstack([labelled, rows]), np.append(right, guessed), costs)
    return weights.astype(np.float16).astype(np.float32)  # as if saved
