"""From evidence such as margins to the probability of being right: an additive logistic model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import scipy  # its submodules load on first use, which parsing may never make

from parsuite.base.arrays import Array, Bools, Doubles
from parsuite.corpus.column import Column
from parsuite.learn.stored import State

_QUANTILES = (0.005, 0.06, 0.18, 0.4, 0.7, 0.97)  # doubt is rare, so most knots lie low
_LARGE = 1e3
_BIAS_SCALE = 10.0  # so that the bias is hardly penalised


@dataclass(frozen=True, eq=False)
class Calibrator:
    """Each kind of evidence adds log odds that run straight between its knots. So does the predicted label."""

    bias: float
    knots: Sequence[Sequence[float]]
    heights: Sequence[Sequence[float]]
    offsets: Mapping[str, float]

    @classmethod
    def of(cls, evidence: Sequence[Array], labels: Column, right: Bools) -> "Calibrator":
        if right.all() or not right.any():  # Laplace's rule
            bias = float(np.log((right.sum() + 1) / ((~right).sum() + 1)))
            return cls(bias, [[0.0]] * len(evidence), [[0.0]] * len(evidence), {})
        from sklearn.linear_model import LogisticRegression

        labels, columns = labels.compact(), [np.clip(each, -_LARGE, _LARGE).astype(np.float64) for each in evidence]
        knots = [np.unique(np.quantile(each, _QUANTILES)) for each in columns]
        hats = [np.interp(each, at, unit) for each, at in zip(columns, knots, strict=True) for unit in np.eye(len(at))]
        kinds = scipy.sparse.csr_array(
            (np.full(len(right), 0.5), (np.arange(len(right), dtype=np.int32), labels.codes))
        )
        constant = np.full(len(right), _BIAS_SCALE)
        design = scipy.sparse.hstack([scipy.sparse.csr_array(np.transpose([constant, *hats])), kinds], format="csr")
        model = LogisticRegression(solver="newton-cholesky", fit_intercept=False, tol=1e-7).fit(design, right)
        bias, *weights = model.coef_[0]
        *heights, offsets = np.split(np.round(weights, 4), np.cumsum([len(each) for each in knots]))
        return cls(
            round(float(bias * _BIAS_SCALE), 4),
            [each.tolist() for each in knots],
            [each.tolist() for each in heights],
            dict(zip(labels.values, (offsets / 2).tolist(), strict=True)),
        )

    def probabilities(self, evidence: Sequence[Array], labels: Column) -> Doubles:
        odds = self.bias + labels.compute(lambda label: self.offsets.get(label, 0.0), np.float64)
        for values, knots, heights in zip(evidence, self.knots, self.heights, strict=True):
            odds += np.interp(values, knots, heights)
        return (1 + np.tanh(odds / 2)) / 2

    def state(self) -> State:
        return dict(vars(self))

    @classmethod
    def restore(cls, state: State) -> "Calibrator":
        knots, heights = ([[float(x) for x in row] for row in state[name]] for name in ("knots", "heights"))
        if list(map(len, knots)) != list(map(len, heights)) or not all(knots):
            raise ValueError("a calibration's knots and heights do not fit together")
        offsets = {label: float(offset) for label, offset in state["offsets"].items()}
        if not np.isfinite([state["bias"], *offsets.values(), *(x for row in knots + heights for x in row)]).all():
            raise ValueError("a calibration holds something other than finite numbers")
        return cls(float(state["bias"]), knots, heights, offsets)


def shifted(probabilities: Doubles, log_odds: float | Doubles) -> Doubles:
    raised = probabilities * np.exp(log_odds)
    return raised / (raised + (1 - probabilities))
