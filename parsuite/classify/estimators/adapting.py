"""Estimators that adapt another to a new domain.

As in scikit-learn's semi-supervised learners, the target's rows are among the others, with the label −1 (or
`unlabelled`). So they pass through a pipeline's vectoriser too.
"""

from typing import Any, Self

import numpy as np
from scipy import sparse, special
from sklearn.linear_model import SGDClassifier
from sklearn.utils.extmath import randomized_svd
from sklearn.utils.validation import validate_data

from parsuite.adapt.settings import Shaping
from parsuite.adapt.weights.shaping import shaped
from parsuite.adapt.weights.weighters import VECTOR_METHODS, WeighterOptions, weigh_vectors
from parsuite.base.arrays import Doubles, Longs
from parsuite.base.checks import positive, require_choice, share, whole_number
from parsuite.base.seeds import derived_seed, sklearn_seed
from parsuite.classify.estimators.base import (
    Estimator,
    Linear,
    Matrix,
    as_rows,
    checked_weights,
    class_scores,
    linear_form,
)
from parsuite.classify.estimators.learners import NaiveBayes, seeded
from parsuite.errors import InputError, UsageError
from parsuite.learn.teaching import UNLABELLED, Agreed, PoolPredictions, SelectionRule, Surest, teach

_LEAST_POSTERIOR = 1e-4
_PIVOT_DOCUMENTS = 5  # in each domain, at least


class Rlrs(Estimator):
    """The mean of `runs` linear models, each trained without a random share of the features, the `removed` ones.

    Args:
        estimator: The learner to wrap. It is cloned, and not changed.
        random_state: Fixes whatever is random.
    """

    def __init__(self, estimator: Any, *, runs: int = 25, removed: float = 0.25, random_state: int = 0) -> None:
        self.estimator, self.runs, self.removed, self.random_state = estimator, runs, removed, random_state

    def _learn(self, rows: sparse.csr_array, labels: Longs, weights: Doubles) -> None:
        random, runs = np.random.default_rng(self.random_state), whole_number("runs", self.runs, 1)
        total = biases = np.zeros(0)
        for run in range(runs):
            lots = random.random(rows.shape[1])
            kept = np.flatnonzero(lots >= min(share("removed", self.removed), lots.max()))
            fitted = seeded(self.estimator, derived_seed(self.random_state, run))
            part = _linear(fitted.fit(as_rows(rows[:, kept]), labels, sample_weight=weights), "RLRS")
            if not run:
                total, biases = np.zeros((len(part.weights), rows.shape[1])), np.zeros(len(part.weights))
            total[:, kept] += part.weights
            biases += part.biases
        self.linear_ = Linear(total / runs, biases / runs, part.binarised)


class _SemiSupervised(Estimator):
    """`_learn` also gets the unlabelled rows. Where it leaves several `estimators_`, they vote."""

    unlabelled: Any

    def fit(self, X: Matrix, y: Any, sample_weight: Any = None) -> Self:
        """Labels that are strings can stand beside −1 in a list, or in an array of objects."""
        mixed = isinstance(y, list | tuple) and any(isinstance(each, str) for each in y)
        rows, labels = validate_data(
            self, X, np.array(y, object) if mixed else y, accept_sparse="csr", dtype=np.float64
        )
        rows, weights = as_rows(rows), checked_weights(sample_weight, len(labels))
        known = np.array([each != self.unlabelled for each in labels.tolist()])
        return self._fit(as_rows(rows[known]), labels[known], weights[known], as_rows(rows[~known & (weights > 0)]))

    def _scores(self, rows: sparse.csr_array) -> Doubles:
        if hasattr(self, "linear_"):
            return self.linear_.scores(rows)
        return voted([class_scores(each, rows, len(self.classes_)) for each in self.estimators_])


class ImportanceWeighted(_SemiSupervised):
    """Weighs each labelled row by how like the target it is: `classifier`, `lsi`, `kmm`, `kliep` or `random`.

    Args:
        estimator: The learner to wrap. It is cloned, and not changed.
        method: The weighter.
        quantiles: Replace the weights by their ranks, in this many steps.
        clip: Cap the weights at so many times their mean.
        rank: The dimensions that the rows are reduced to, where the weighter does that.
        unlabelled: The label that marks the target's rows in `fit`.
        random_state: Fixes whatever is random.
    """

    def __init__(
        self,
        estimator: Any,
        *,
        method: str = "classifier",
        quantiles: int | None = None,
        clip: float | None = None,
        rank: int = 100,
        unlabelled: Any = -1,
        random_state: int = 0,
    ) -> None:
        self.estimator, self.method, self.quantiles, self.clip, self.rank = estimator, method, quantiles, clip, rank
        self.unlabelled, self.random_state = unlabelled, random_state

    def _learn(self, rows: sparse.csr_array, labels: Longs, weights: Doubles, target: sparse.csr_array) -> None:
        require_choice("method", self.method, VECTOR_METHODS)
        options = WeighterOptions(rank=whole_number("rank", self.rank, 1), seed=self.random_state)
        raw = weigh_vectors(self.method, rows, target, options) if target.shape[0] else np.ones(len(labels))
        self.weights_ = shaped(raw, Shaping(quantiles=self.quantiles, clip=self.clip))
        fitted = seeded(self.estimator, self.random_state).fit(rows, labels, sample_weight=weights * self.weights_)
        self.estimators_ = [fitted]


class _PseudoLabelling(_SemiSupervised):
    """`rounds_` has, for each round, how many rows each learner was taught, and `stopped_` why there were no more."""

    estimator: Any
    rounds: int
    weight: float
    random_state: int

    def _teach(
        self, rows: sparse.csr_array, labels: Longs, samples: list[Doubles], pool: Matrix, rule: SelectionRule
    ) -> None:
        def fitted(student: int, pseudo_labels: Longs | None) -> Any:
            own = np.flatnonzero(samples[student])
            added = np.flatnonzero(pseudo_labels[0] != UNLABELLED) if pseudo_labels is not None else own[:0]
            classes = np.append(labels[own], pseudo_labels[0, added]) if pseudo_labels is not None else labels[own]
            weights = np.append(samples[student][own], np.full(len(added), positive("weight", self.weight)))
            both = as_rows(sparse.vstack([rows[own], pool[added]], format="csr"))
            return seeded(self.estimator, derived_seed(self.random_state, student)).fit(
                both, classes, sample_weight=weights
            )

        def learn(student: int, pseudo_labels: Longs | None) -> PoolPredictions:
            scores = class_scores(fitted(student, pseudo_labels), pool, len(self.classes_))
            second, best = np.sort(scores, axis=1)[:, -2:].T
            return PoolPredictions(scores.argmax(axis=1)[None], (best - second)[None])

        if not pool.shape[0]:
            self.estimators_ = [fitted(student, None) for student in range(len(samples))]
            self.rounds_: list[list[int]] = []
            self.stopped_ = "there was nothing to teach"
            return
        history = teach(learn, len(samples), rule, whole_number("rounds", self.rounds, 1))
        self.estimators_ = [fitted(*each) for each in enumerate(history.rounds[-1])]
        self.rounds_ = [
            [int(np.count_nonzero(each != UNLABELLED)) for each in labellings] for labellings in history.rounds
        ]
        self.stopped_ = history.stopped


class SelfTraining(_PseudoLabelling):
    """Trains anew with the `added` share of the target on which it is surest, in the source's shares of classes.

    Args:
        estimator: The learner to wrap. It is cloned, and not changed.
        rounds: The most rounds of labelling and training.
        weight: The weight of a row of the target; a labelled one has 1.
        unlabelled: The label that marks the target's rows in `fit`.
        random_state: Fixes whatever is random.
    """

    def __init__(
        self,
        estimator: Any,
        *,
        added: float = 0.5,
        rounds: int = 10,
        weight: float = 1.0,
        unlabelled: Any = -1,
        random_state: int = 0,
    ) -> None:
        self.estimator, self.added, self.rounds, self.weight = estimator, added, rounds, weight
        self.unlabelled, self.random_state = unlabelled, random_state

    def _learn(self, rows: sparse.csr_array, labels: Longs, weights: Doubles, target: sparse.csr_array) -> None:
        quotas = share("added", self.added) * target.shape[0] * np.bincount(labels, weights) / weights.sum()
        self._teach(rows, labels, [weights], target, Surest(np.ceil(quotas).astype(np.int64)))


class TriTraining(_PseudoLabelling):
    """Three learners from bootstrap samples are each taught what the other two agree on, and then vote.

    Args:
        estimator: The learner to wrap. It is cloned, and not changed.
        disagreement: Whether a learner is taught only where it differs from the other two.
        rounds: The most rounds of labelling and training.
        weight: The weight of a row of the target; a labelled one has 1.
        unlabelled: The label that marks the target's rows in `fit`.
        random_state: Fixes whatever is random.
    """

    def __init__(
        self,
        estimator: Any,
        *,
        disagreement: bool = False,
        rounds: int = 10,
        weight: float = 1.0,
        unlabelled: Any = -1,
        random_state: int = 0,
    ) -> None:
        self.estimator, self.disagreement, self.rounds, self.weight = estimator, disagreement, rounds, weight
        self.unlabelled, self.random_state = unlabelled, random_state

    def _learn(self, rows: sparse.csr_array, labels: Longs, weights: Doubles, target: sparse.csr_array) -> None:
        random = np.random.default_rng(self.random_state)
        classes = [np.flatnonzero(labels == each) for each in np.unique(labels)]
        draws = (np.concatenate([random.choice(each, len(each)) for each in classes]) for _ in range(3))
        samples = [weights * np.bincount(each, minlength=len(labels)) for each in draws]
        self._teach(
            rows, labels, samples, target, Agreed(np.arange(target.shape[0] + 1), 2, disputed=self.disagreement)
        )


class EmNaiveBayes(_SemiSupervised, NaiveBayes):
    """Naive Bayes that also counts the target's rows at `weight`, by their posteriors or, if `hard`, best class.

    Args:
        kind: `multinomial` or `bernoulli`.
        alpha: What is added to every count.
        iterations: The rounds of EM.
        unlabelled: The label that marks the target's rows in `fit`.
    """

    def __init__(
        self,
        *,
        kind: str = "multinomial",
        alpha: float = 1.0,
        hard: bool = False,
        weight: float = 1.0,
        iterations: int = 10,
        unlabelled: Any = -1,
    ) -> None:
        self.kind, self.alpha, self.hard, self.weight = kind, alpha, hard, weight
        self.iterations, self.unlabelled = iterations, unlabelled

    def _learn(self, rows: sparse.csr_array, labels: Longs, weights: Doubles, target: sparse.csr_array) -> None:  # type: ignore[override]
        weight = positive("weight", self.weight)
        super()._learn(rows, labels, weights)
        for _ in range(whole_number("iterations", self.iterations, 1) if target.shape[0] else 0):
            scores = self._scores(target)
            shares = np.eye(scores.shape[1])[scores.argmax(axis=1)] if self.hard else special.softmax(scores, axis=1)
            guessed, classes = np.nonzero(shares > _LEAST_POSTERIOR)
            both = sparse.vstack([rows, target[guessed]], format="csr")
            super()._learn(both, np.append(labels, classes), np.append(weights, weight * shares[guessed, classes]))


class Scl(_SemiSupervised):
    """Structural correspondence learning (Blitzer and others 2006), around a linear learner.

    The `pivots` are features common in both domains that tell most about the class. Linear models predict each from the
    rest, and a row's projection on their `rank` main directions is added to it, at `scale` times its own length.

    Args:
        estimator: The learner to wrap. It is cloned, and not changed.
        unlabelled: The label that marks the target's rows in `fit`.
        random_state: Fixes whatever is random.
    """

    def __init__(
        self,
        estimator: Any,
        *,
        pivots: int = 200,
        rank: int = 25,
        scale: float = 1.0,
        unlabelled: Any = -1,
        random_state: int = 0,
    ) -> None:
        self.estimator, self.pivots, self.rank, self.scale = estimator, pivots, rank, scale
        self.unlabelled, self.random_state = unlabelled, random_state

    def _learn(self, rows: sparse.csr_array, labels: Longs, weights: Doubles, target: sparse.csr_array) -> None:
        self.pivots_ = _pivots(rows, labels, target, whole_number("pivots", self.pivots, 1))
        projection = self._projection(sparse.vstack([rows, target], format="csr"))
        if size := np.linalg.norm(rows @ projection):
            projection *= positive("scale", self.scale) * np.linalg.norm(rows.data) / size
        wider = as_rows(sparse.hstack([rows, sparse.csr_array(rows @ projection)], format="csr"))
        try:
            found = _linear(seeded(self.estimator, self.random_state).fit(wider, labels, sample_weight=weights), "SCL")
        except InputError:  # naive Bayes has met a projection below 0
            found = None
        if found is None or found.binarised:
            raise UsageError("SCL adds real-valued features, which naive Bayes cannot take. Choose another learner.")
        own, added = np.split(found.weights, [rows.shape[1]], axis=1)
        self.linear_ = Linear(own + added @ projection.T, found.biases)

    def _projection(self, both: sparse.csr_array) -> Doubles:
        """Return [feature, direction]. Only the positive weights of a pivot's predictor are kept."""
        present = (both[:, self.pivots_] > 0).toarray().T
        rest = as_rows(both @ sparse.diags_array(np.isin(np.arange(both.shape[1]), self.pivots_, invert=True) * 1.0))
        predictor = SGDClassifier(
            "modified_huber",
            alpha=1e-3,
            average=True,
            max_iter=3,
            tol=None,
            random_state=sklearn_seed(self.random_state),
        )
        found = [sparse.csr_array(predictor.fit(rest, each).coef_.clip(0)) for each in present if 0 < each.mean() < 1]
        if not found:
            return np.zeros((both.shape[1], 0))
        rank = min(whole_number("rank", self.rank, 1), len(found))
        return randomized_svd(sparse.vstack(found).T, rank, random_state=sklearn_seed(self.random_state))[0]


def voted(scores: list[Doubles]) -> Doubles:
    """Return a lone learner's scores, or count the votes of several. The first wins ties."""
    if len(scores) == 1:
        return scores[0]
    ballots = [np.eye(each.shape[1])[each.argmax(axis=1)] for each in scores]
    return np.sum(ballots, axis=0) + ballots[0] / 2


def _pivots(rows: sparse.csr_array, labels: Longs, target: sparse.csr_array, count: int) -> Longs:
    """Rank the features of both domains by their mutual information with the class."""
    members = np.eye(labels.max() + 1)[labels]
    present = members.T @ (rows > 0).astype(np.float64)
    joint = np.stack([present, members.sum(axis=0)[:, None] - present]) / len(labels)
    information = special.rel_entr(joint, joint.sum(axis=0, keepdims=True) * joint.sum(axis=1, keepdims=True))
    shared = np.flatnonzero(np.minimum(present.sum(axis=0), (target > 0).sum(axis=0)) >= _PIVOT_DOCUMENTS)
    return shared[np.argsort(-information.sum(axis=(0, 1))[shared], kind="stable")[:count]]


def _linear(fitted: Any, method: str) -> Linear:
    if (found := linear_form(fitted)) is None:
        raise UsageError(f"{method} needs a linear learner, and {type(fitted).__name__} is none. Choose another.")
    return found
