"""Training a classifier on documents, with or without a target."""

import hashlib
import logging
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from scipy import sparse

from parsuite.adaptation.weighters import VECTOR_METHODS, WEIGHTERS, Options, Texts, weigh_vectors
from parsuite.adaptation.weighting import Shaping, effective_sample_size
from parsuite.arrays import Doubles
from parsuite.classify.adapting import EmNaiveBayes, Rlrs, Scl, SelfTraining, TriTraining
from parsuite.classify.classifier import FEATURES, Classifier, Vectoriser, voters_of
from parsuite.classify.documents import Documents, Terms
from parsuite.classify.learners import LEARNERS, learner
from parsuite.corpus.column import Column
from parsuite.errors import InputError, UsageError, counted, excerpt, positive, require_choice, share, whole_number
from parsuite.progress import one_thread
from parsuite.version import __version__

METHODS = ("none", "self-training", "tri-training", "em", "hard-em", "scl")

_log = logging.getLogger(__name__)
_WEIGHTERS = [name for name in WEIGHTERS if name != "commas"]  # punctuation is not among the terms


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """`features` is by default TF-IDF; but binary for EM, which with TF-IDF drifts to one class."""

    learner: str
    features: str | None = None
    weights: str | None = None
    quantiles: int | None = None
    clip: float | None = None
    method: str = "none"
    target_weight: float = 1.0
    rlrs: int | None = None
    rlrs_share: float = 0.25
    seed: int = 0

    def __post_init__(self) -> None:
        require_choice("The learner", self.learner, LEARNERS)
        require_choice("The method", self.method, METHODS)
        require_choice("weights", self.weights or "random", _WEIGHTERS)
        is_bayes, is_neighbours = (self.learner.startswith(each) for each in ("nb", "nn"))
        plain = {
            "features": self.features or ("binary" if self.method.endswith("em") else "tfidf"),
            "target_weight": positive("target_weight", self.target_weight),
            "rlrs": None if self.rlrs is None else whole_number("rlrs", self.rlrs, 2),
            "rlrs_share": share("rlrs_share", self.rlrs_share),
            "seed": whole_number("seed", self.seed, 0),
            "quantiles": self.shaping.quantiles,
        }
        for name, value in plain.items():
            object.__setattr__(self, name, value)
        require_choice("features", self.features, FEATURES)
        if self.shaping != Shaping() and not self.weights:
            raise UsageError("--quantiles and --clip reshape weights. Add --weights, such as --weights classifier.")
        if self.method.endswith("em") and (not is_bayes or self.rlrs):
            raise UsageError("EM is for naive Bayes alone. Add --learner nb, and leave out any --rlrs.")
        if (self.rlrs and is_neighbours) or (self.method == "scl" and (is_bayes or is_neighbours)):
            raise UsageError(
                f"{'SCL' if self.method == 'scl' else 'RLRS'} cannot take {self.learner}. Choose another learner."
            )

    @property
    def shaping(self) -> Shaping:
        return Shaping(quantiles=self.quantiles, clip=self.clip)

    @property
    def needs_target(self) -> bool:
        return self.method != "none" or self.weights not in (None, "random")

    def estimator(self) -> Any:
        inner = learner(self.learner, seed=self.seed)
        if self.method.endswith("em"):
            return EmNaiveBayes(kind=inner.kind, hard=self.method == "hard-em", weight=self.target_weight)
        if self.rlrs:
            inner = Rlrs(inner, runs=self.rlrs, removed=self.rlrs_share, random_state=self.seed)
        if self.method == "scl":
            return Scl(inner, random_state=self.seed)
        teacher = {"self-training": SelfTraining, "tri-training": TriTraining}.get(self.method)
        return teacher(inner, weight=self.target_weight, random_state=self.seed) if teacher else inner


@one_thread
def train_classifier(source: Documents, target: Documents | None, recipe: Recipe) -> Classifier:
    """Only the target's content is read."""
    labels, terms = sorted({each for each in source.labels if each is not None}), source._terms
    _check_trainable(source, labels, target)
    pooled = [terms, target._terms] if target and recipe.method != "none" else [terms]
    vectoriser = Vectoriser.of(str(recipe.features), pooled)
    rows = sparse.vstack([vectoriser.rows(each) for each in pooled], format="csr")
    weights, unlabelled = _weights(terms, target._terms if target else terms, recipe), rows.shape[0] - len(source)
    classes = np.append(Column.of([str(each) for each in source.labels]).codes_in(labels), np.full(unlabelled, -1))
    fitted = recipe.estimator().fit(rows, classes, sample_weight=np.append(weights, np.ones(unlabelled)))
    digest = hashlib.sha256(repr([each[:2] for each in source]).encode()).hexdigest()
    data = {"labels": labels, "documents": len(source), "terms": len(vectoriser.terms), "fingerprint": digest}
    data["effective_sample_size"] = effective_sample_size(weights)
    if hasattr(fitted, "rounds_"):
        rounds = [
            {"round": number, "learner": pupil, "documents": count}
            for number, counts in enumerate(fitted.rounds_, 1)
            for pupil, count in enumerate(counts, 1)
        ]
        data |= {"rounds": rounds, "stopped": fitted.stopped_}
    about = {"parsuite_version": __version__, "settings": asdict(recipe), "data": data}
    return Classifier(vectoriser, voters_of(fitted, len(vectoriser.terms), len(labels)), about)


def _weights(source: Terms, target: Terms, recipe: Recipe) -> Doubles:
    if not recipe.weights:
        return np.ones(len(source.offsets) - 1)
    if source.values is None:
        raw = WEIGHTERS[recipe.weights](Texts(*source[:2]), Texts(*target[:2]), Options(seed=recipe.seed))
    else:
        require_choice("For vectors, weights", recipe.weights, VECTOR_METHODS)
        both = Vectoriser.of("counts", [source, target])
        raw = weigh_vectors(recipe.weights, both.rows(source), both.rows(target), Options(seed=recipe.seed))
    return recipe.shaping.apply(raw)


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
    if target and (source._terms.values is None) != (target._terms.values is None):
        raise InputError(f"{source[0].place} and {target[0].place} are not both texts or both vectors. Give one kind.")
    for documents in filter(None, (source, target)):
        empty = np.flatnonzero(np.diff(documents._terms.offsets) == 0)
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
