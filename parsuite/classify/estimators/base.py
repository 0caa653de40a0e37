"""What parsuite's scikit-learn estimators have in common."""

from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse, special
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from parsuite.base.arrays import Array, Doubles
from parsuite.errors import InputError, UsageError

Matrix = Any  # dense or sparse, with a row for each document


class Linear(NamedTuple):
    """Scores are linear in the features or, if `binarised`, in whether each is above 0."""

    weights: Doubles  # [class, feature], or one row that favours the second of two classes
    biases: Doubles
    binarised: bool = False

    def scores(self, rows: sparse.csr_array) -> Doubles:
        found = ((rows > 0).astype(np.float64) if self.binarised else rows) @ self.weights.T + self.biases
        return np.hstack([-found, found]) / 2 if found.shape[1] == 1 else found


class Estimator(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A subclass learns in `_learn`, from classes numbered from 0 and weights above 0, and gives `_scores`."""

    def fit(self, X: Matrix, y: Any, sample_weight: Any = None) -> Self:
        """A weight of 0 leaves a row out."""
        rows, labels = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64)
        return self._fit(as_rows(rows), labels, checked_weights(sample_weight, len(labels)))

    def predict(self, X: Matrix) -> Array:
        best = self._scores(self._rows(X)).argmax(axis=1)
        return self.classes_[best]

    def decision_function(self, X: Matrix) -> Doubles:
        scores = self._scores(self._rows(X))
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def _fit(self, rows: sparse.csr_array, labels: Array, weights: Doubles, *more: Any) -> Self:
        check_classification_targets(labels)
        if not weights.all():
            rows, labels, weights = rows[weights > 0], labels[weights > 0], weights[weights > 0]
        self.classes_, numbers = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("Only one class, or none, has a weight above zero. A classifier needs two or more.")
        self._learn(rows, numbers.astype(np.int64), weights, *more)
        return self

    def _learn(self, *data: Any, **named: Any) -> None:
        """It takes the rows, their classes and their weights, and whatever else the subclass gave to `_fit`."""
        raise NotImplementedError

    def _scores(self, rows: sparse.csr_array) -> Doubles:
        """Return [row, class]."""
        return self.linear_.scores(rows)

    def _rows(self, X: Matrix) -> sparse.csr_array:
        check_is_fitted(self, "classes_")
        return as_rows(validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def as_rows(matrix: Matrix) -> sparse.csr_array:
    """With 32-bit indices, which is all that some of scikit-learn's learners take."""
    rows = sparse.csr_array(matrix)
    indices, starts = (each.astype(np.int32, copy=False) for each in (rows.indices, rows.indptr))
    return sparse.csr_array((rows.data, indices, starts), shape=rows.shape)


def checked_weights(given: Any, count: int) -> Doubles:
    weights = np.ones(count) if given is None else np.array(given, np.float64)
    if weights.shape != (count,) or not np.all((weights >= 0) & (weights < np.inf)):
        raise UsageError(f"sample_weight must hold {count:,} finite numbers, none below zero: one for each row.")
    return weights


def linear_form(fitted: Any) -> Linear | None:
    """Return a fitted estimator's weights, be it ours or scikit-learn's, if it is linear."""
    if hasattr(fitted, "linear_"):
        return fitted.linear_
    if not hasattr(fitted, "coef_"):
        return None
    weights = fitted.coef_.toarray() if sparse.issparse(fitted.coef_) else fitted.coef_
    return Linear(weights, np.zeros(len(weights)) + fitted.intercept_)


def class_scores(fitted: Any, rows: sparse.csr_array, classes: int) -> Doubles:
    """Return [row, class] for an estimator fitted on numbered classes. One that it never saw scores −∞."""
    if hasattr(fitted, "decision_function"):
        own = fitted.decision_function(rows)
    else:
        own = special.logit(fitted.predict_proba(rows).clip(1e-12, 1 - 1e-12))
    scores = np.full((rows.shape[0], classes), -np.inf)
    scores[:, fitted.classes_] = np.column_stack([-own, own]) / 2 if own.ndim == 1 else own
    return scores
