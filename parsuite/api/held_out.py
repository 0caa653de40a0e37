"""Scoring a model that was just trained on sentences that it did not learn from: dev data, or folds."""

import logging
from collections.abc import Callable
from typing import Any

import numpy as np

from parsuite.api.scoring import evaluate, output_for
from parsuite.base.arrays import Longs
from parsuite.corpus.corpus import Corpus, sentences_of
from parsuite.corpus.documents import document_numbers
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.split import assign_parts
from parsuite.model.model import Model
from parsuite.model.trained import TrainedModel

_log = logging.getLogger(__name__)
_FEWEST_DOCUMENTS = 10  # that are worth resampling
_METRICS = ("upos", "xpos", "ufeats", "lemmas", "uas", "las")


def _parsed(model: TrainedModel, gold: Corpus, jobs: int) -> Sentences:
    return output_for(sentences_of(gold), Model(model), keep_tags=model.predictor.delexicalized, jobs=jobs)


def with_dev_scores(model: TrainedModel, before: TrainedModel | None, dev: Corpus, jobs: int) -> TrainedModel:
    """Note the model's scores, beside those of the one that it is to improve on."""
    model.warn_if_trained_on(sentences_of(dev), "the dev data")
    notes: dict[str, float | None] = {}
    for suffix, scored in (("_before", before), ("", model)):
        if scored:
            scores = evaluate(dev, Corpus(_parsed(scored, dev, jobs))).overall
            notes |= {f"dev_{name}{suffix}": getattr(scores, name) for name in _METRICS}
    return model.noting(data=notes)


def cross_validated(
    treebank: Sentences, train_on: Callable[[Longs], TrainedModel], folds: int, seed: int, jobs: int
) -> dict[str, Any]:
    """Return each metric's score with its 95 % interval. `train_on` is given the numbers of the sentences."""
    parts = assign_parts(treebank, [1] * folds, seed)
    parsed = []
    for fold in range(folds):
        _log.info("Fold %d of %d.", fold + 1, folds)
        model = train_on(np.flatnonzero(parts != fold))
        parsed.append(_parsed(model, Corpus(treebank.select(np.flatnonzero(parts == fold))), jobs))
    in_order = Sentences.join(parsed).select(np.argsort(np.argsort(parts, kind="stable")))
    unit = "document" if document_numbers(treebank.frames)[-1] + 1 >= _FEWEST_DOCUMENTS else "sentence"
    scores = evaluate(Corpus(treebank), Corpus(in_order), intervals=True, unit=unit, seed=seed).overall
    intervals = scores.intervals or {}
    metrics = [metric for metric in _METRICS if metric in intervals]
    by_metric = {metric: [getattr(scores, metric), *intervals[metric]] for metric in metrics}
    return {"folds": folds, "unit": unit, "scores": by_metric}
