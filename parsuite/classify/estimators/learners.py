"""The supervised learners. All take sparse matrices and `sample_weight`, and work in scikit-learn's pipelines."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import sklearn
from scipy import sparse, special
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.metrics import pairwise_distances_chunked
from sklearn.naive_bayes import BernoulliNB, MultinomialNB
from sklearn.svm import LinearSVC
from sklearn.utils import check_random_state

from parsuite.base.arrays import Doubles, Longs
from parsuite.base.checks import positive, require_choice, share, whole_number
from parsuite.base.seeds import sklearn_seed
from parsuite.classify.estimators import online
from parsuite.classify.estimators.base import Estimator, Linear, Matrix
from parsuite.errors import InputError

_VALUES_PER_CALL = 20_000_000  # a kernel cannot be interrupted, so each call is kept short

_SKLEARN = tuple(map(int, sklearn.__version__.split(".")[:2]))


class Neighbours(NamedTuple):
    """The nearest rows vote with their weights, until those sum to `k`. So a weight of 2 is a row given twice."""

    rows: sparse.csr_array
    labels: Longs
    weights: Doubles
    k: float
    metric: str

    def scores(self, rows: sparse.csr_array) -> Doubles:
        def votes(distances: Doubles, _: int) -> Doubles:
            order = np.argsort(distances, axis=1, kind="stable")
            counted = np.diff(np.cumsum(self.weights[order], axis=1).clip(max=self.k), axis=1, prepend=0)
            asked, rank = np.nonzero(counted)
            found = np.zeros((len(order), self.labels.max() + 1))
            np.add.at(found, (asked, self.labels[order[asked, rank]]), counted[asked, rank])
            return found

        chunks = pairwise_distances_chunked(rows, self.rows, reduce_func=votes, metric=self.metric, working_memory=32)
        return np.vstack(list(chunks))


class NearestNeighbour(Estimator):
    """`metric` is `euclidean` or `manhattan`. Neighbours vote with their weights, until those sum to `k`."""

    def __init__(self, *, metric: str = "euclidean", k: float = 1) -> None:
        self.metric, self.k = metric, k

    def _learn(self, rows: sparse.csr_array, labels: Longs, weights: Doubles) -> None:
        require_choice("metric", self.metric, ("euclidean", "manhattan"))
        self.neighbours_ = Neighbours(rows, labels, weights, positive("k", self.k), self.metric)

    def _scores(self, rows: sparse.csr_array) -> Doubles:
        return self.neighbours_.scores(rows)


class NaiveBayes(Estimator):
    """`kind` is `multinomial` or `bernoulli`. `alpha` is added to every count, those of the classes too."""

    def __init__(self, *, kind: str = "multinomial", alpha: float = 1.0) -> None:
        self.kind, self.alpha = kind, alpha

    def predict_joint_log_proba(self, X: Matrix) -> Doubles:
        """Return ln P(class, row).

        Args:
            X: A row of features for each document.
        """
        return self._scores(self._rows(X))

    def predict_proba(self, X: Matrix) -> Doubles:
        """Return P(class | row).

        Args:
            X: A row of features for each document.
        """
        return special.softmax(self.predict_joint_log_proba(X), axis=1)

    def _learn(self, rows: sparse.csr_array, labels: Longs, weights: Doubles) -> None:
        require_choice("kind", self.kind, ("multinomial", "bernoulli"))
        if self.kind == "multinomial" and rows.data.min(initial=0) < 0:
            raise InputError("Negative values in data cannot be counts for naive Bayes. Choose another learner.")
        sizes = np.bincount(labels, weights) + positive("alpha", self.alpha)
        counter = BernoulliNB if self.kind == "bernoulli" else MultinomialNB
        present = counter(alpha=self.alpha).fit(rows, labels, weights).feature_log_prob_
        absent = np.log1p(-np.exp(present)) if self.kind == "bernoulli" else np.zeros_like(present)
        self.linear_ = Linear(
            present - absent, np.log(sizes / sizes.sum()) + absent.sum(axis=1), counter is BernoulliNB
        )


class _Online(Estimator):
    """An instance weight multiplies the step."""

    epochs: int
    shuffle: bool
    random_state: Any

    @property
    def coef_(self) -> Doubles:
        return self.linear_.weights

    @property
    def intercept_(self) -> Doubles:
        return self.linear_.biases

    def _rule(self) -> tuple[int, float, bool]:
        """Return the kind of step, its setting, and whether the weights are averaged."""
        raise NotImplementedError

    def _learn(self, rows: sparse.csr_array, labels: Longs, weights: Doubles) -> None:
        (kind, setting, averaged), random = self._rule(), check_random_state(self.random_state)
        models, width = len(self.classes_) if len(self.classes_) > 2 else 1, rows.shape[1] + 1
        rule = online.UpdateRule(kind, float(setting), whole_number("epochs", self.epochs, 1) * len(labels))
        variances = np.ones((width * (kind == online.CONFIDENCE_WEIGHTED), models))
        state = online.LearnerState(np.zeros((width, models)), np.zeros((width * bool(averaged), models)), variances)
        columns, values = (np.require(each, requirements=["C", "W"]) for each in (rows.indices, rows.data))
        data, done = online.Rows(rows.indptr.astype(np.int64), columns, values, labels, weights), 0
        for _epoch in range(self.epochs):
            order = random.permutation(len(labels)) if self.shuffle else np.arange(len(labels))
            for part in np.array_split(order, 1 + models * rows.nnz // _VALUES_PER_CALL):
                online.take_steps(rule, state, data, part, done)
                done += len(part)
        learnt = state.weights - state.lags / done if averaged else state.weights
        self.linear_ = Linear(learnt[:-1].T, learnt[-1])


class Perceptron(_Online):
    """Steps by `rate` after each mistake. An `averaged` one keeps the mean of its weights over all steps.

    Args:
        epochs: Passes over the data.
        shuffle: Whether each pass takes the rows in a new order.
        random_state: Fixes whatever is random.
    """

    def __init__(
        self,
        *,
        rate: float = 1.0,
        averaged: bool = False,
        epochs: int = 10,
        shuffle: bool = True,
        random_state: Any = 0,
    ) -> None:
        self.rate, self.averaged = rate, averaged
        self.epochs, self.shuffle, self.random_state = epochs, shuffle, random_state

    def _rule(self) -> tuple[int, float, bool]:
        return online.PERCEPTRON, positive("rate", self.rate), self.averaged


class PassiveAggressive(_Online):
    """Takes the least step that gives a margin of 1, but at most `C` (PA-I).

    Args:
        averaged: Whether the result is the mean of the weights over all steps.
        epochs: Passes over the data.
        shuffle: Whether each pass takes the rows in a new order.
        random_state: Fixes whatever is random.
    """

    def __init__(
        self, *, C: float = 1.0, averaged: bool = False, epochs: int = 10, shuffle: bool = True, random_state: Any = 0
    ) -> None:
        self.C, self.averaged = C, averaged
        self.epochs, self.shuffle, self.random_state = epochs, shuffle, random_state

    def _rule(self) -> tuple[int, float, bool]:
        return online.PASSIVE_AGGRESSIVE, positive("C", self.C), self.averaged


class Mira(_Online):
    """Takes the least step that puts the right class 1 above its best rival, with no cap.

    Args:
        averaged: Whether the result is the mean of the weights over all steps.
        epochs: Passes over the data.
        shuffle: Whether each pass takes the rows in a new order.
        random_state: Fixes whatever is random.
    """

    def __init__(self, *, averaged: bool = True, epochs: int = 10, shuffle: bool = True, random_state: Any = 0) -> None:
        self.averaged = averaged
        self.epochs, self.shuffle, self.random_state = epochs, shuffle, random_state

    def _rule(self) -> tuple[int, float, bool]:
        return online.MIRA, np.inf, self.averaged


class ConfidenceWeighted(_Online):
    """Moves the weights of rare features more, until each row is right with the probability `confidence`.

    Args:
        epochs: Passes over the data.
        shuffle: Whether each pass takes the rows in a new order.
        random_state: Fixes whatever is random.
    """

    def __init__(
        self, *, confidence: float = 0.85, epochs: int = 10, shuffle: bool = True, random_state: Any = 0
    ) -> None:
        self.confidence = confidence
        self.epochs, self.shuffle, self.random_state = epochs, shuffle, random_state

    def _rule(self) -> tuple[int, float, bool]:
        phi = special.ndtri(share("confidence", self.confidence))
        return online.CONFIDENCE_WEIGHTED, positive("confidence, as a normal quantile,", phi), False


class DeletionRobustPerceptron(_Online):
    """Dekel and Shamir's perceptron, against an adversary who deletes a share of each row's features.

    Args:
        deleted: The share of features that the adversary may delete.
        epochs: Passes over the data.
        shuffle: Whether each pass takes the rows in a new order.
        random_state: Fixes whatever is random.
    """

    def __init__(self, *, deleted: float = 0.1, epochs: int = 10, shuffle: bool = True, random_state: Any = 0) -> None:
        self.deleted = deleted
        self.epochs, self.shuffle, self.random_state = epochs, shuffle, random_state

    def _rule(self) -> tuple[int, float, bool]:
        return online.DELETION_ROBUST, share("deleted", self.deleted), True


class SparseLogisticRegression(Estimator):
    """Logistic regression with an L1 penalty, for each class against the rest.

    Args:
        C: The inverse of the penalty's strength.
        random_state: Fixes whatever is random.
    """

    def __init__(self, *, C: float = 10.0, random_state: Any = 0) -> None:
        self.C, self.random_state = C, random_state

    def _learn(self, rows: sparse.csr_array, labels: Longs, weights: Doubles) -> None:
        wanted = range(len(self.classes_)) if len(self.classes_) > 2 else [1]
        options = _l1_options(positive("C", self.C)) | {"random_state": self.random_state}
        models = [LogisticRegression(**options).fit(rows, labels == each, weights) for each in wanted]
        self.linear_ = Linear(
            np.vstack([each.coef_ for each in models]), np.hstack([each.intercept_ for each in models])
        )


def _strength(inverse: float) -> dict[str, Any]:
    return {"alpha": 1 / inverse} if _SKLEARN >= (1, 10) else {"C": inverse}


def _l1_options(inverse: float) -> dict[str, Any]:
    """scikit-learn has twice changed how this penalty is asked for."""
    penalty = {"l1_ratio": 1} if _SKLEARN >= (1, 8) else {"penalty": "l1"}
    return _strength(inverse) | penalty | {"solver": "newton-cd" if _SKLEARN >= (1, 10) else "liblinear"}


LEARNERS: dict[str, Callable[[], Any]] = {
    "nn": NearestNeighbour,
    "nn-manhattan": lambda: NearestNeighbour(metric="manhattan"),
    "nb": NaiveBayes,
    "nb-bernoulli": lambda: NaiveBayes(kind="bernoulli"),
    "perceptron": Perceptron,
    "averaged-perceptron": lambda: Perceptron(averaged=True),
    "pa": PassiveAggressive,
    "mira": Mira,
    "cw": ConfidenceWeighted,
    "ds08": DeletionRobustPerceptron,
    "sgd": lambda: SGDClassifier(max_iter=10, tol=None),
    "l1-svm": lambda: LinearSVC(penalty="l1", dual=False, tol=1e-3),
    "l2-svm": lambda: LinearSVC(dual=False),
    "l1-lr": SparseLogisticRegression,
    "l2-lr": lambda: LogisticRegression(**_strength(10), max_iter=1_000),
}


def learner(name: str, *, seed: int = 0) -> Any:
    """Return an unfitted estimator by its name on the command line, such as `nb`, `cw` or `l1-svm`.

    Args:
        name: The learner's name.
        seed: Fixes whatever is random.
    """
    require_choice("The learner", name, LEARNERS)
    return seeded(LEARNERS[name](), whole_number("seed", seed, 0))


def seeded(estimator: Any, seed: int) -> Any:
    """Return an unfitted copy, with this seed if it takes one."""
    copy = sklearn.clone(estimator)
    return copy.set_params(random_state=sklearn_seed(seed)) if "random_state" in copy.get_params(deep=False) else copy
