"""Scoring a way of training on its own treebank, each part by a model that never saw it."""

import logging
from collections.abc import Callable
from typing import Any

import numpy as np

from parsuite.api.scoring import evaluate
from parsuite.base.arrays import Longs
from parsuite.corpus.corpus import Corpus, sentences_of
from parsuite.corpus.documents import document_numbers
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.split import assign_parts
from parsuite.model.model import Model
from parsuite.model.trained import TrainedModel

_log = logging.getLogger(__name__)
_FEWEST_DOCUMENTS = 10  # that are worth resampling


def cross_validated(
    treebank: Sentences, train_on: Callable[[Longs], TrainedModel], folds: int, seed: int, jobs: int
) -> dict[str, Any]:
    """Return each metric's score with its 95 % interval. `train_on` is given the numbers of the sentences."""
    parts = assign_parts(treebank, [1] * folds, seed)
    parsed = []
    for fold in range(folds):
        _log.info("Fold %d of %d.", fold + 1, folds)
        model = train_on(np.flatnonzero(parts != fold))
        by_tags = model.predictor.delexicalized
        held_out = Corpus(treebank.select(np.flatnonzero(parts == fold)))
        own = sentences_of(Model(model).parse(held_out, keep_tags=by_tags, jobs=jobs))
        parsed.append(own.without(("lemma", "upos", "xpos", "feats") if by_tags else ()))
    in_order = Sentences.join(parsed).select(np.argsort(np.argsort(parts, kind="stable")))
    unit = "document" if document_numbers(treebank.frames)[-1] + 1 >= _FEWEST_DOCUMENTS else "sentence"
    scores = evaluate(Corpus(treebank), Corpus(in_order), intervals=True, unit=unit, seed=seed).overall
    intervals = scores.intervals or {}
    metrics = [metric for metric in ("upos", "xpos", "ufeats", "lemmas", "uas", "las") if metric in intervals]
    by_metric = {metric: [getattr(scores, metric), *intervals[metric]] for metric in metrics}
    return {"folds": folds, "unit": unit, "scores": by_metric}
