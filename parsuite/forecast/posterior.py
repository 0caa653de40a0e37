"""From the evidence about some texts to the scores to expect: a Bayesian regression on the log odds of an error.

    logit(errors) = logit(1 − confidence) + weights · traits + strangeness + domain + chance
    traits = (1, novelty, √divergence, pseudo-labelled share of training, share of the text that was in it)

Confidence is calibrated on the treebank, so it is too high on other text, and the weights say by how much. Texts with
known scores move the weights, and teach most about their own domain.

The strangeness is 0 for text like that on which the weights were fitted. Beyond it, the effect is unknown but hardly
ever good, so its prior has the same mean as standard deviation.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from parsuite.base.arrays import Array, Doubles, Interval, Longs
from parsuite.forecast.evidence import Evidence


class Prior(NamedTuple):
    """`spread` is the standard deviation of what the weights leave unexplained, apart from chance."""

    weights: tuple[float, ...]
    spread: float
    clustering: float  # errors come together, so a score varies this many times as much as independent ones would


# Fitted on dev files by benchmarks/forecasts.py.
_TREES = Prior((0.03, 0.0, 0.23, 0.1, 0.37), 0.14, 2.0)
_NEURAL_TREES = Prior((0.11, 0.65, 0.0, 0.0, 0.31), 0.14, 1.6)
_TAGS = Prior((0.11, 0.64, 0.0, 0.14, 0.58), 0.18, 1.0)

_SHARED = 0.5  # of the unexplained variance, the part that all texts share: the model, and the annotators' habits
_SLOPE_DOUBTS = np.array([0.5, 0.1, 0.1, 0.1])  # the further a text is, the wider its interval
_FITTED_DIVERGENCE = 0.4  # bits; no genre is further from a treebank of many genres
_PER_BIT, _PER_MISSPELT = 1.0, 2.0  # in log odds


class TextEvidence(NamedTuple):
    """Texts of the same `domain` err alike."""

    domain: str | None
    evidence: Evidence


class Posterior(NamedTuple):
    """The log odds of an error in each of some texts, as a normal distribution.

    Its covariance is shared·sharedᵀ + diag(own) − learnt·learntᵀ, which stays small for thousands of texts.
    """

    means: Doubles
    shared: Doubles
    own: Doubles
    learnt: Doubles

    def score(self, texts: Longs, shares: Doubles, level: float) -> tuple[float, Interval]:
        """Return the percentage right, with its interval, in a mix of some of the texts."""
        errors = shares @ special.expit(self.means[texts])
        shared = shares @ self.shared[texts]
        learnt = shares @ self.learnt[texts]
        margin = special.ndtri((1 + level) / 2) * np.sqrt(
            shared @ shared + shares**2 @ self.own[texts] - learnt @ learnt
        )
        low, high = 100 * special.expit(-special.logit(errors) + np.array([-margin, margin]))
        return float(100 * (1 - errors)), (float(low), float(high))


def prior_for(metric: str, *, neural: bool) -> Prior:
    """All kinds share the perceptron's prior for tags. A fit on neural models gave too narrow intervals."""
    if metric not in ("las", "uas"):
        return _TAGS
    return _NEURAL_TREES if neural else _TREES


def posterior(
    metric: str, texts: Sequence[TextEvidence], scored: Sequence[tuple[TextEvidence, float]], prior: Prior
) -> Posterior:
    """`scored` has annotated texts, each with its share of errors."""
    before = _unaided(metric, texts, prior)
    if not scored:
        return before
    known = _unaided(metric, [text for text, _ in scored], prior)
    alike = np.array([[one.domain is not None and one.domain == other.domain for other, _ in scored] for one in texts])
    across = before.shared @ known.shared.T + (1 - _SHARED) * prior.spread**2 * alike
    root = np.linalg.cholesky(known.shared @ known.shared.T + np.diag(known.own))
    surprises = np.array([smoothed_odds(errors, text.evidence.words) for text, errors in scored]) - known.means
    learnt = np.linalg.solve(root, across.T).T
    return before._replace(means=before.means + learnt @ np.linalg.solve(root, surprises), learnt=learnt)


def _unaided(metric: str, texts: Sequence[TextEvidence], prior: Prior) -> Posterior:
    traits = np.array([traits_of(each.evidence) for each in texts])
    strange = np.array([strangeness(each.evidence) for each in texts])
    means = np.array([expected_odds(each.evidence, metric) for each in texts]) + traits @ prior.weights + strange
    sizes = np.array([(each.evidence.words, max(1, each.evidence.held_out_words)) for each in texts]).T
    by_chance, of_calibration = chance_variance(means, sizes, prior.clustering)
    of_model = np.sqrt(_SHARED * prior.spread**2 + of_calibration)
    shared = np.column_stack([of_model, traits[:, 1:] * _SLOPE_DOUBTS, strange])
    return Posterior(means, shared, (1 - _SHARED) * prior.spread**2 + by_chance, np.zeros((len(texts), 0)))


def traits_of(evidence: Evidence) -> tuple[float, ...]:
    return 1.0, evidence.novelty, evidence.divergence**0.5, evidence.pseudo_labelled_share, evidence.trained_on_share


def strangeness(evidence: Evidence) -> float:
    return _PER_BIT * max(0.0, evidence.divergence - _FITTED_DIVERGENCE) + _PER_MISSPELT * evidence.misspelt


def expected_odds(evidence: Evidence, metric: str) -> float:
    return float(special.logit(np.clip(1 - evidence.confidence[metric], 1e-4, 1 - 1e-4)))


def smoothed_odds(errors: float, words: int) -> float:
    return float(special.logit((errors * words + 0.5) / (words + 1)))


def chance_variance(odds: Doubles, words: Array, clustering: float) -> Doubles:
    return clustering / (words * special.expit(odds) * special.expit(-odds))
