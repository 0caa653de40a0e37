"""Correcting a taught model's confidences for its target.

They are calibrated on the treebank, and so too high on other text. The forecast knows by how much.
"""

import numpy as np
from scipy import optimize, special

from parsuite.base.arrays import Doubles
from parsuite.corpus.sampling import sample_sentences
from parsuite.corpus.sentences import Sentences
from parsuite.forecast.evidence import CONFIDENCES, ParsedText
from parsuite.forecast.forecast import is_out_of_range
from parsuite.forecast.known_scores import recorded_scores
from parsuite.forecast.posterior import TextEvidence, posterior, prior_for
from parsuite.learn.calibration import shifted
from parsuite.model.annotation_record import ANNOTATED
from parsuite.model.trained import CORRECTIONS, TrainedModel

_SAMPLE_WORDS = 20_000
_WIDEST_SHIFT = 10


def corrected_for(model: TrainedModel, target: Sentences, seed: int, jobs: int) -> TrainedModel:
    """The corrections suit new text of the target's kind. A model that learnt nothing from it stays as it is."""
    if not len(model.predictor.profile.pseudo_labelled) and ANNOTATED not in model.data:
        return model
    parsed = ParsedText.of(model, sample_sentences([target], _SAMPLE_WORDS, seed), jobs)
    seen = parsed.evidence(np.arange(len(parsed.sentences)))
    evidence = seen._replace(trained_on_share=0.0)
    if is_out_of_range(evidence):
        return model
    corrections = {}
    text = TextEvidence(None, evidence)
    scored = recorded_scores(model, seen)
    for metric, confidences in parsed.confidences.items():
        prior = prior_for(metric, neural=parsed.by_neural_model)
        (odds,) = posterior(metric, [text], scored[metric], prior).means
        corrections[CONFIDENCES[metric]] = _shift_to(confidences, special.expit(-odds))
    if "upos" in corrections and "feats" in model.predictor.columns:  # which has no forecast of its own
        corrections["feats"] = corrections["upos"]
    return model.noting(data={CORRECTIONS: corrections})


def _shift_to(probabilities: Doubles, mean: float) -> float:
    """Return the log odds that, added to each of the probabilities, give them this mean."""
    best = optimize.minimize_scalar(
        lambda shift: abs(shifted(probabilities, shift).mean() - mean), bounds=(-_WIDEST_SHIFT, _WIDEST_SHIFT)
    )
    return round(float(best.x), 3)
