"""From the evidence about some texts to the scores to expect: a Bayesian regression on the log odds of an error.

    logit(errors) = logit(1 − fair confidence) + weights · traits + strangeness + domain + chance
    traits = (1, novelty, √divergence, whether the model is a vote)

Confidence is calibrated on the treebank, so it is too high on other text, and the weights say by how much. Texts with
known scores move the weights, and teach most about their own domain.

The fair confidence is the model's own, unless it learnt pseudo-labels. Then it is that of its judge on the target,
plus the lead that such a student usually has on the words where the two differ.

The strangeness is 0 for text like that on which the weights were fitted. Beyond it, the effect is unknown but hardly
ever good, so its prior has the same mean as standard deviation.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from parsuite.base.arrays import Array, Doubles, Interval, Longs
from parsuite.forecast.evidence import Evidence
from parsuite.model.appraisal import KNOWN_TO_ENCODER, UNKNOWN_TO_ENCODER, AgainstJudge


class Prior(NamedTuple):
    """`spread` is the standard deviation of what the weights leave unexplained, apart from chance."""

    weights: tuple[float, ...]
    spread: float
    clustering: float  # errors come together, so a score varies this many times as much as independent ones would
    leads: Mapping[str, float]  # of a student over its judge, by who taught it
    flattery: float = 1.0  # scales the overconfidence that is assumed of a taught model without an appraisal


# The perceptron's were fitted on dev files by benchmarks/forecasts.py. The neural weights rest on four models, of
# English and Hungarian. A teacher's student is behind it on about a third of the words where they differ.
_LEADS_IN_TREES = {"itself": 0.07, "peers": 0.17, "a vote": 0.08, "a teacher": -0.3}
_LEADS_IN_TAGS = {"itself": -0.02, "peers": 0.11, "a vote": 0.24, "a teacher": -0.3}
_TREES = Prior((0.05, 0.13, 0.0, -0.1), 0.07, 1.8, _LEADS_IN_TREES, 1.19)
_NEURAL_TREES = Prior((0.11, 0.65, 0.0, -0.1), 0.14, 1.6, _LEADS_IN_TREES)
_TAGS = Prior((-0.06, 0.57, 0.61, -0.03), 0.16, 1.0, _LEADS_IN_TAGS, 3.19)
# The further log odds in a language of which the teacher had no treebank: a mean and a standard deviation.
# The first were fitted on the dev files of Dutch, Hungarian, Turkish and Vietnamese. The second are a guess.
_ODDS_ABROAD: dict[str | None, tuple[float, float]] = {
    KNOWN_TO_ENCODER: (-0.05, 0.35),
    UNKNOWN_TO_ENCODER: (0.9, 0.7),
}

_LEAD_DOUBT = 0.1
# The log odds by which a taught model without an appraisal may flatter itself: always, and for each bit of divergence.
_UNJUDGED, _UNJUDGED_PER_BIT, _UNJUDGED_ON_TAUGHT_TEXT = 0.15, 0.8, 0.3
_SHARED = 0.5  # of the unexplained variance, the part that all texts share: the model, and the annotators' habits
_SLOPE_DOUBTS = np.array([0.5, 0.1, 0.1])  # the further a text is, the wider its interval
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
    if not scored:
        return _unaided(metric, texts, prior)
    annotated = [text for text, _ in scored]
    truth = np.array([smoothed_odds(errors, text.evidence.words) for text, errors in scored])
    known = _unaided(metric, annotated, prior)
    surprises = truth - known.means
    # Annotators with other conventions surprise the prior. It then gives way, by as much as it was wrong.
    weights = np.linalg.solve(_covariance(known), np.ones(len(scored)))
    widening = np.sqrt(max(0, (weights @ surprises / weights.sum()) ** 2 - 1 / weights.sum()))
    prior = prior._replace(spread=math.hypot(prior.spread, widening))
    before, known = (_unaided(metric, some, prior) for some in (texts, annotated))
    alike = np.array([[_are_alike(one, other, len(scored)) for other in annotated] for one in texts])
    across = before.shared @ known.shared.T + (1 - _SHARED) * prior.spread**2 * alike
    root = np.linalg.cholesky(_covariance(known))
    learnt = np.linalg.solve(root, across.T).T
    return before._replace(means=before.means + learnt @ np.linalg.solve(root, surprises), learnt=learnt)


def _are_alike(text: TextEvidence, annotated: TextEvidence, annotated_count: int) -> bool:
    """One annotated text without a name is taken for a sample of a text without one."""
    return text.domain == annotated.domain and (text.domain is not None or annotated_count == 1)


def _covariance(known: Posterior) -> Doubles:
    return known.shared @ known.shared.T + np.diag(known.own)


def _unaided(metric: str, texts: Sequence[TextEvidence], prior: Prior) -> Posterior:
    evidence = [text.evidence for text in texts]
    traits = np.array(list(map(traits_of, evidence)))
    strange = np.array(list(map(strangeness, evidence)))
    abroad, doubts_abroad = np.array([_ODDS_ABROAD.get(one.abroad, (0.0, 0.0)) for one in evidence]).T
    odds, doubts = np.array([fair_odds(one, metric, prior) for one in evidence]).T
    means = odds + traits @ prior.weights + strange + abroad
    sizes = np.array([(one.words, max(1, one.held_out_words)) for one in evidence]).T
    by_chance, of_calibration = chance_variance(means, sizes, prior.clustering)
    of_model = np.sqrt(_SHARED * prior.spread**2 + of_calibration)
    shared = np.column_stack([of_model, traits[:, 1:] * _SLOPE_DOUBTS, strange, doubts, doubts_abroad])
    return Posterior(means, shared, (1 - _SHARED) * prior.spread**2 + by_chance, np.zeros((len(texts), 0)))


def traits_of(evidence: Evidence) -> tuple[float, ...]:
    return 1.0, evidence.novelty, evidence.divergence**0.5, float(evidence.is_vote)


def fair_odds(evidence: Evidence, metric: str, prior: Prior) -> tuple[float, float]:
    """Return the log odds of an error that the fair confidence stands for, and their standard deviation."""
    own = _error_odds(evidence.confidence[metric])
    appraisal = evidence.appraisal
    if not appraisal or metric not in appraisal.new:
        flattery = _UNJUDGED + _UNJUDGED_PER_BIT * evidence.divergence
        flattery = flattery * evidence.pseudo_labelled_share + _UNJUDGED_ON_TAUGHT_TEXT * evidence.trained_on_share
        return own + prior.flattery * flattery, prior.flattery * flattery

    def flattery_on(text: AgainstJudge, more_lead: float) -> float:
        lead = prior.leads[appraisal.taught_by] + more_lead
        return _error_odds(text.judges_confidence + lead * text.disagreement) - _error_odds(text.confidence)

    taught = min(1, evidence.trained_on_share / appraisal.taught_share) if appraisal.taught_share else 0
    usual, more = (
        taught * flattery_on(appraisal.taught[metric], lead) + (1 - taught) * flattery_on(appraisal.new[metric], lead)
        for lead in (0, -_LEAD_DOUBT)
    )
    likeness = max(evidence.likeness, taught)
    return own + likeness * usual, math.hypot(more - usual, likeness * (1 - likeness) * usual)


def fair_confidence(evidence: Evidence, metric: str) -> float:
    return float(special.expit(-fair_odds(evidence, metric, prior_for(metric, neural=False))[0]))


def strangeness(evidence: Evidence) -> float:
    return _PER_BIT * max(0.0, evidence.divergence - _FITTED_DIVERGENCE) + _PER_MISSPELT * evidence.misspelt


def _error_odds(confidence: float) -> float:
    return float(special.logit(np.clip(1 - confidence, 1e-4, 1 - 1e-4)))


def smoothed_odds(errors: float, words: int) -> float:
    return float(special.logit((errors * words + 0.5) / (words + 1)))


def chance_variance(odds: Doubles, words: Array, clustering: float) -> Doubles:
    return clustering / (words * special.expit(odds) * special.expit(-odds))
