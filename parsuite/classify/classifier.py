"""The Classifier that users hold, and its file."""

import copy
from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np
from scipy import sparse, special

from parsuite.base.arrays import Doubles
from parsuite.base.checks import positive, require_choice
from parsuite.base.files import PathLike
from parsuite.base.messages import counted, excerpt
from parsuite.classify.documents import Document, Documents, terms_in
from parsuite.classify.estimators.adapting import voted
from parsuite.classify.estimators.base import Linear, as_rows, linear_form
from parsuite.classify.estimators.learners import Neighbours
from parsuite.classify.results import Predictions
from parsuite.classify.settings import FEATURES
from parsuite.classify.vectoriser import GIVEN, Vectoriser, as_saved
from parsuite.corpus.text.word_keys import word_key
from parsuite.errors import InputError
from parsuite.learn.stored import State
from parsuite.model.archive import CLASSIFIER, FORMAT_VERSION, open_archive, write_archive
from parsuite.model.info import ModelInfo

_PROBABILISTIC = ("nb", "nb-bernoulli", "l1-lr", "l2-lr")  # whose scores are log odds


class Classifier:
    """A trained document classifier. It never changes, so threads can share it."""

    def __init__(
        self,
        vectoriser: Vectoriser,
        voters: Sequence[Linear | Neighbours],
        about: dict[str, Any],
        format_version: int = FORMAT_VERSION,
    ) -> None:
        self._vectoriser, self._voters, self._about = vectoriser, voters, about
        self._format_version = format_version

    @property
    def labels(self) -> list[str]:
        return list(self._about["data"]["labels"])

    @property
    def info(self) -> ModelInfo:
        about = copy.deepcopy(self._about)
        return ModelInfo(self._format_version, about["parsuite_version"], ["label"], about["settings"], about["data"])

    def predict(self, documents: Documents | Sequence[str | Document]) -> list[str]:
        """Return a label for each document or text.

        Args:
            documents: Texts, `Document`s, or what `read` returns.
        """
        return self._best(self._raw_scores(documents))

    def scores(self, documents: Documents | Sequence[str | Document]) -> Doubles:
        """Return [document, label], in the order of `labels`. The highest is the prediction.

        `score_kind` says what the numbers are.

        Args:
            documents: Texts, `Document`s, or what `read` returns.
        """
        return self._normalised(self._raw_scores(documents))

    @property
    def score_kind(self) -> str:
        """What `scores` returns: a `probability`, a `vote share`, or a linear learner's `margin`."""
        settings = self._about["settings"]
        if len(self._voters) > 1 or isinstance(self._voters[0], Neighbours):
            return "vote share"
        return "probability" if settings["learner"] in _PROBABILISTIC and not settings["rlrs"] else "margin"

    def save(self, path: PathLike) -> None:
        """Write the classifier to one file, which `parsuite.classify.load` reads.

        Args:
            path: The file to write.
        """
        features: dict[str, Any] = {"features": self._vectoriser.kind, "keys": self._vectoriser.keys}
        features["keeps_digits"] = self._vectoriser.keeps_digits
        arrays = {"rarity": self._vectoriser.rarity.astype(np.float32), "voters": list(map(_state, self._voters))}
        write_archive(path, {**self._about, **features, **arrays}, CLASSIFIER)

    def _raw_scores(self, documents: Documents | Sequence[str | Document]) -> Doubles:
        if isinstance(documents, str):
            raise InputError("Expected a list of texts, but got one string. Put it in a list.")
        if not isinstance(documents, Documents):
            documents = Documents(tuple(map(_as_document, documents, count(1))))
        if not len(documents):
            return np.zeros((0, len(self.labels)))
        if (terms_in(documents).values is None) == (self._vectoriser.kind == GIVEN):
            wanted = "svmlight vectors" if self._vectoriser.kind == GIVEN else "texts"
            raise InputError(f"{documents[0].place}: this classifier was trained on {wanted}. Give it those.")
        rows = self._vectoriser.rows(terms_in(documents))
        return voted([voter.scores(rows) for voter in self._voters])

    def _best(self, scores: Doubles) -> list[str]:
        labels = self.labels
        return [labels[each] for each in scores.argmax(axis=1)]

    def _normalised(self, scores: Doubles) -> Doubles:
        if self.score_kind == "margin":
            return scores
        if self.score_kind == "probability":
            is_one_against_rest = self._about["settings"]["learner"] == "l1-lr" and len(self.labels) > 2
            return special.softmax(special.log_expit(scores) if is_one_against_rest else scores, axis=1)
        return scores / scores.sum(axis=1, keepdims=True)

    def __repr__(self) -> str:
        documents = counted(self._about["data"]["documents"], "document")
        return f"<Classifier of {len(self.labels)} labels, trained on {documents}>"

    def _repr_html_(self) -> str:
        return self.info._repr_html_()


def _as_document(item: object, number: int) -> Document:
    if isinstance(item, Document):
        return item
    if not isinstance(item, str | dict):
        raise InputError(f"Item {number} is {excerpt(repr(item))}, and no text. Leave it out, or give an empty string.")
    return Document(item)


def predictions_of(classifier: Classifier, documents: Documents, *, with_scores: bool) -> Predictions:
    ids = [document.id or document.place for document in documents]
    if not with_scores:
        return Predictions(ids, classifier.predict(documents))
    scores, labels = classifier.scores(documents), classifier.labels
    by_label = dict(zip(labels, scores.T.round(6).tolist(), strict=True))
    return Predictions(ids, [labels[best] for best in scores.argmax(axis=1)], by_label, classifier.score_kind)


def voters_of(fitted: Any, terms: int, classes: int) -> list[Linear | Neighbours]:
    """Return a fitted estimator as the arrays that a saved one has."""
    if found := linear_form(fitted) or getattr(fitted, "neighbours_", None):
        return [_restore(_state(found), terms, classes)]
    return [voter for each in fitted.estimators_ for voter in voters_of(each, terms, classes)]


def load(path: PathLike) -> Classifier:
    """Load a saved classifier. The file is checked, and nothing in it is run.

    Args:
        path: The classifier's file.
    """
    with open_archive(path, CLASSIFIER) as content:
        # Formats 1 and 2 have the terms in clear.
        terms = tuple(content["keys"] if "keys" in content else map(word_key, content["terms"]))
        labels = content["data"]["labels"]
        require_choice("features", content["features"], (*FEATURES, GIVEN))
        if not all(isinstance(each, str) for each in (*terms, *labels)) or content["rarity"].shape != (len(terms),):
            raise ValueError("its terms or labels are misshapen")
        voters = [_restore(each, len(terms), len(labels)) for each in content["voters"]]
        about = {key: content[key] for key in ("parsuite_version", "settings", "data")}
        rarity, keeps_digits = as_saved(content["rarity"]), bool(content.get("keeps_digits", False))
        vectoriser = Vectoriser(content["features"], terms, rarity, keeps_digits)
        model = Classifier(vectoriser, voters, about, content["format_version"])
        # Use it once, so that a misshapen file fails here and not later.
        model.predict([Document({} if content["features"] == GIVEN else "")])
        repr(model), repr(model.info), model.info.render("json")
        return model


def _state(voter: Linear | Neighbours) -> State:
    if isinstance(voter, Linear):
        return {
            "weights": voter.weights.astype(np.float32),
            "biases": voter.biases.astype(np.float32),
            "binarised": voter.binarised,
        }
    whole = {"starts": voter.rows.indptr, "columns": voter.rows.indices, "labels": voter.labels}
    arrays = {name: each.astype(np.int32) for name, each in whole.items()}
    arrays |= {"values": voter.rows.data.astype(np.float32), "weights": voter.weights.astype(np.float32)}
    return arrays | {"k": voter.k, "metric": voter.metric}


def _restore(state: State, terms: int, classes: int) -> Linear | Neighbours:
    weights = as_saved(state["weights"])
    if "biases" in state:
        rows = 1 if classes == 2 and len(weights) == 1 else classes
        if weights.shape != (rows, terms) or state["biases"].shape != (rows,):
            raise ValueError("its weights do not fit its terms and labels")
        return Linear(weights, as_saved(state["biases"]), bool(state["binarised"]))
    labels, arrays = state["labels"].astype(np.int64), (state["columns"].copy(), state["starts"].copy())
    matrix = sparse.csr_array((as_saved(state["values"]), *arrays), shape=(len(labels), terms))
    matrix.check_format(full_check=True)
    require_choice("metric", state["metric"], ("euclidean", "manhattan"))
    if weights.shape != labels.shape or (labels.min(), labels.max()) != (0, classes - 1):
        raise ValueError("its examples do not fit its labels")
    return Neighbours(as_rows(matrix), labels, weights, positive("k", state["k"]), state["metric"])
