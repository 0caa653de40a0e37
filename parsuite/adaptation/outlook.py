"""From the evidence about some texts to the scores to expect: a Bayesian regression on the log odds of an error.

    logit(errors) = logit(1 − confidence) + weights · (1, novelty, √divergence) + the domain's own + chance

Confidence is calibrated on the treebank, so it is too high on other text, and the weights say by how much. Texts with
known scores move the weights, and teach most about their own domain.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special, stats

from parsuite.adaptation.evidence import Evidence
from parsuite.arrays import Doubles, Interval


class Prior(NamedTuple):
    """`spread` is the standard deviation of what the weights leave unexplained, apart from chance."""

    weights: tuple[float, ...]
    spread: float
    clustering: float  # errors come together, so a score varies this many times as much as independent ones would


# Fitted on dev files by benchmarks/forecasts.py.
_TREES, _TAGS = Prior((0.0, 0.0, 0.0), 0.1, 4.0), Prior((0.0, 0.0, 0.0), 0.2, 1.5)
PRIORS = {"las": _TREES, "uas": _TREES, "upos": _TAGS, "xpos": _TAGS}

_SHARED = 0.5  # of the unexplained variance, the part that all texts share: the model, and the annotators' habits
_SLOPE_DOUBTS = np.array([0.5, 0.1])  # the further a text is, the wider its interval


class Text(NamedTuple):
    """Texts of the same `domain` err alike."""

    domain: str | None
    evidence: Evidence


class Outlook(NamedTuple):
    """The log odds of an error in each of some texts, as a normal distribution."""

    means: Doubles
    covariance: Doubles

    def score(self, shares: Doubles, level: float) -> tuple[float, Interval]:
        """Return the percentage right, with its interval, in a mix of the texts."""
        errors = float(shares @ special.expit(self.means))
        margin = stats.norm.ppf((1 + level) / 2) * np.sqrt(shares @ self.covariance @ shares)
        low, high = 100 * special.expit(-special.logit(errors) + np.array([-margin, margin]))
        return 100 * (1 - errors), (float(low), float(high))


def outlook(metric: str, texts: Sequence[Text], scored: Sequence[tuple[Text, float]], prior: Prior) -> Outlook:
    """`scored` has annotated texts, each with its share of errors."""
    every, wanted = [*texts, *(text for text, _ in scored)], len(texts)
    traits = np.array([traits_of(each.evidence) for each in every])
    means = np.array([expected_odds(each.evidence, metric) for each in every]) + traits @ prior.weights
    sizes = np.array([each.evidence.words for each in every])
    alike = [
        [one is other or (one.domain is not None and one.domain == other.domain) for one in every] for other in every
    ]
    covariance = (
        prior.spread**2 * (_SHARED + (1 - _SHARED) * np.array(alike))
        + (traits[:, 1:] * _SLOPE_DOUBTS**2) @ traits[:, 1:].T
        + np.diag(chance_variance(means, sizes, prior.clustering))
    )
    found = np.array([smoothed_odds(errors, text.evidence.words) for text, errors in scored])
    pull = np.linalg.solve(covariance[wanted:, wanted:], covariance[wanted:, :wanted]).T
    return Outlook(
        means[:wanted] + pull @ (found - means[wanted:]),
        covariance[:wanted, :wanted] - pull @ covariance[wanted:, :wanted],
    )


def traits_of(evidence: Evidence) -> tuple[float, ...]:
    return 1.0, evidence.novelty, evidence.divergence**0.5


def expected_odds(evidence: Evidence, metric: str) -> float:
    return float(special.logit(np.clip(1 - evidence.confidence[metric], 1e-4, 1 - 1e-4)))


def smoothed_odds(errors: float, words: int) -> float:
    return float(special.logit((errors * words + 0.5) / (words + 1)))


def chance_variance(odds: Doubles, words: Doubles, clustering: float) -> Doubles:
    return clustering / (words * special.expit(odds) * special.expit(-odds))
