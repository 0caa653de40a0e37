"""Correcting a taught model's confidences for its target.

They are calibrated on the treebank, and so too high on other text. The forecast knows by how much.
"""

import numpy as np
from scipy import optimize, special

from parsuite.base.arrays import Bools, Doubles
from parsuite.corpus.sampling import sample_sentences
from parsuite.corpus.sentences import Sentences
from parsuite.forecast.evidence import CONFIDENCES, ParsedText
from parsuite.forecast.forecast import is_out_of_range
from parsuite.forecast.known_scores import recorded_scores
from parsuite.forecast.posterior import TextEvidence, posterior, prior_for
from parsuite.learn.calibration import shifted
from parsuite.model.annotation_record import ANNOTATED
from parsuite.model.appraisal import Corrections
from parsuite.model.trained import TrainedModel

_SAMPLE_WORDS = 20_000
_FEWEST_WORDS = 100
_WIDEST_SHIFT = 10


def corrected_for(model: TrainedModel, target: Sentences, seed: int, jobs: int) -> TrainedModel:
    """A model that learnt nothing from the target stays as it is."""
    if not len(model.predictor.profile.pseudo_labelled) and ANNOTATED not in model.data:
        return model
    parsed = ParsedText.of(model, sample_sentences([target], _SAMPLE_WORDS, seed), jobs)
    if is_out_of_range(parsed.whole) and not parsed.appraisal:
        return model
    scored = recorded_scores(model, parsed)

    def shifts_on(words: Bools) -> dict[str, float]:
        words = words if words.sum() >= _FEWEST_WORDS else np.ones_like(words)
        shifts = {}
        for metric, confidences in parsed.confidences.items():
            own = {metric: float(confidences[words].mean())}
            evidence = parsed.whole._replace(confidence=own, trained_on_share=float(parsed.is_taught[words].mean()))
            prior = prior_for(metric, neural=parsed.is_judged_as_neural)
            (odds,) = posterior(metric, [TextEvidence(None, evidence)], scored[metric], prior).means
            shifts[CONFIDENCES[metric]] = _shift_to(confidences[words], special.expit(-odds))
        if "upos" in shifts and "feats" in model.predictor.columns:  # which has no forecast of its own
            shifts["feats"] = shifts["upos"]
        return shifts

    return model.noting(data=Corrections(shifts_on(~parsed.is_taught), shifts_on(parsed.is_taught)).state())


def _shift_to(probabilities: Doubles, mean: float) -> float:
    """Return the log odds that, added to each of the probabilities, give them this mean."""
    best = optimize.minimize_scalar(
        lambda shift: abs(shifted(probabilities, shift).mean() - mean), bounds=(-_WIDEST_SHIFT, _WIDEST_SHIFT)
    )
    return round(float(best.x), 3)
