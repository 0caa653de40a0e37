"""The line with which adapting ends: the gain to expect on the target, over a model that was not adapted."""

import numpy as np

from parsuite.corpus.sampling import sample_sentences
from parsuite.corpus.sentences import Sentences
from parsuite.eval.counts import METRICS
from parsuite.forecast.evidence import ParsedText
from parsuite.forecast.forecast import expected_scores, with_gain
from parsuite.forecast.gain import Rivalry, shared_metric
from parsuite.forecast.known_scores import recorded_scores
from parsuite.model.trained import TrainedModel

_SAMPLE_WORDS = 20_000
_LEVEL = 0.9


def with_expected_gain(
    model: TrainedModel, other: TrainedModel, name: str, target: Sentences, seed: int, jobs: int
) -> TrainedModel:
    """Add that line to the model's `steps`. The `name` is what it calls the other."""
    sample = sample_sentences([target], _SAMPLE_WORDS, seed)
    parsed, others = (ParsedText.of(one, sample, jobs) for one in (model, other))
    if not (metric := shared_metric(parsed.confidences, others.confidences)):
        return model
    own_scores, other_scores = (
        expected_scores(text, {}, recorded_scores(one, text), _LEVEL)[0]
        for one, text in ((model, parsed), (other, others))
    )
    rivalry = Rivalry.of(parsed, others, metric)
    scores = with_gain(own_scores, other_scores, rivalry, np.arange(len(sample)), _LEVEL)
    assert scores.gain_interval
    low, high = scores.gain_interval
    line = (
        f"Against {name}, expect {scores.gain:+.1f} {METRICS[metric]} on the target (90 % interval {low:+.1f} to "
        f"{high:+.1f}): {scores.verdict}."
    )
    if own_scores.out_of_range or other_scores.out_of_range:
        line = f"Against {name}, no gain can be forecast, as the target is too far from the treebank."
    return model.noting(data={"steps": [*model.data.get("steps", []), line]})
