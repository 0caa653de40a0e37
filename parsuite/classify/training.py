"""Training a classifier on documents, with or without a target."""

import hashlib
import logging
from dataclasses import asdict
from typing import Any

import numpy as np
from scipy import sparse

from parsuite.adapt.settings import Shaping
from parsuite.adapt.weights.shaping import shaped
from parsuite.adapt.weights.weighters import VECTOR_METHODS, WEIGHTERS, Texts, WeighterOptions, weigh_vectors
from parsuite.base.arrays import Doubles
from parsuite.base.checks import require_choice
from parsuite.base.messages import counted, excerpt
from parsuite.classify.classifier import Classifier, voters_of
from parsuite.classify.documents import Documents, Terms, terms_in
from parsuite.classify.estimators.adapting import EmNaiveBayes, Rlrs, Scl, SelfTraining, TriTraining
from parsuite.classify.estimators.learners import learner
from parsuite.classify.settings import ClassifierSettings
from parsuite.classify.vectoriser import Vectoriser
from parsuite.corpus.column import Column
from parsuite.errors import InputError
from parsuite.model.training.data import effective_sample_size
from parsuite.runtime.threads import one_thread
from parsuite.version import __version__

_log = logging.getLogger(__name__)


@one_thread
def train_classifier(source: Documents, target: Documents | None, settings: ClassifierSettings) -> Classifier:
    """Only the target's content is read."""
    labels, terms = sorted({each for each in source.labels if each is not None}), terms_in(source)
    _check_trainable(source, labels, target)
    pooled = [terms, terms_in(target)] if target and settings.method != "none" else [terms]
    vectoriser = Vectoriser.of(str(settings.features), pooled)
    rows = sparse.vstack([vectoriser.rows(each) for each in pooled], format="csr")
    weights, unlabelled = _weights(terms, terms_in(target) if target else terms, settings), rows.shape[0] - len(source)
    classes = np.append(Column.of([str(each) for each in source.labels]).codes_in(labels), np.full(unlabelled, -1))
    fitted = _estimator(settings).fit(rows, classes, sample_weight=np.append(weights, np.ones(unlabelled)))
    digest = hashlib.sha256(repr([each[:2] for each in source]).encode()).hexdigest()
    data = {"labels": labels, "documents": len(source), "terms": len(vectoriser.keys), "fingerprint": digest}
    data["effective_sample_size"] = effective_sample_size(weights)
    if hasattr(fitted, "rounds_"):
        rounds = [
            {"round": number, "learner": student, "documents": count}
            for number, counts in enumerate(fitted.rounds_, 1)
            for student, count in enumerate(counts, 1)
        ]
        data |= {"rounds": rounds, "stopped": fitted.stopped_}
    about = {"parsuite_version": __version__, "settings": asdict(settings), "data": data}
    return Classifier(vectoriser, voters_of(fitted, len(vectoriser.keys), len(labels)), about)


def _estimator(settings: ClassifierSettings) -> Any:
    inner = learner(settings.learner, seed=settings.seed)
    if settings.method.endswith("em"):
        return EmNaiveBayes(kind=inner.kind, hard=settings.method == "hard-em", weight=settings.target_weight)
    if settings.rlrs:
        inner = Rlrs(inner, runs=settings.rlrs, removed=settings.rlrs_share, random_state=settings.seed)
    if settings.method == "scl":
        return Scl(inner, random_state=settings.seed)
    teacher = {"self-training": SelfTraining, "tri-training": TriTraining}.get(settings.method)
    return teacher(inner, weight=settings.target_weight, random_state=settings.seed) if teacher else inner


def _weights(source: Terms, target: Terms, settings: ClassifierSettings) -> Doubles:
    if not settings.weights:
        return np.ones(len(source.offsets) - 1)
    if source.values is None:
        raw = WEIGHTERS[settings.weights](Texts(*source[:2]), Texts(*target[:2]), WeighterOptions(seed=settings.seed))
    else:
        require_choice("For vectors, weights", settings.weights, VECTOR_METHODS)
        both = Vectoriser.of("counts", [source, target])
        raw = weigh_vectors(settings.weights, both.rows(source), both.rows(target), WeighterOptions(seed=settings.seed))
    return shaped(raw, Shaping(quantiles=settings.quantiles, clip=settings.clip))


def _check_trainable(source: Documents, labels: list[str], target: Documents | None) -> None:
    if len(labels) < 2:
        raise InputError(
            f"{source[0].place}: this and every other document has the label {excerpt(labels[0])}. "
            "A classifier needs two classes or more."
        )
    if len(source) > 20 and 2 * len(labels) > len(source):
        raise InputError(
            f"{source[0].place}: {counted(len(source), 'document')} have {len(labels):,} different labels. "
            "That may be the wrong column: name the right one with --label-column."
        )
    if target and (terms_in(source).values is None) != (terms_in(target).values is None):
        raise InputError(f"{source[0].place} and {target[0].place} are not both texts or both vectors. Give one kind.")
    for documents in filter(None, (source, target)):
        empty = np.flatnonzero(np.diff(terms_in(documents).offsets) == 0)
        if len(empty) == len(documents):
            raise InputError(f"{documents[0].place}: no document has any words. Name their column with --text-column.")
        if len(empty) and documents is source:
            _log.warning(
                "%s: no words (%s in all). Only the class is learnt.",
                source[int(empty[0])].place,
                counted(len(empty), "document"),
            )
    if alike := next((each for each in labels if each.lower() != each and each.lower() in labels), None):
        _log.warning("%s and %s count as different classes.", excerpt(alike), excerpt(alike.lower()))
