"""The Classifier that users hold, and its file."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse, special

from parsuite.base.arrays import Array, Doubles
from parsuite.base.checks import positive, require_choice
from parsuite.base.files import PathLike
from parsuite.base.messages import counted
from parsuite.classify.documents import Document, Documents, Terms, terms_in
from parsuite.classify.estimators.adapting import voted
from parsuite.classify.estimators.base import Linear, as_rows, linear_form
from parsuite.classify.estimators.learners import Neighbours
from parsuite.classify.results import Predictions
from parsuite.classify.settings import FEATURES
from parsuite.corpus.text.word_keys import word_key
from parsuite.errors import InputError
from parsuite.learn.stored import State
from parsuite.model.archive import CLASSIFIER, FORMAT_VERSION, open_archive, write_archive
from parsuite.model.info import ModelInfo
from parsuite.words.bags import rarities, tf_idf

_GIVEN = "given"  # the values of vectors, as they are
_PROBABILISTIC = ("nb", "nb-bernoulli", "l1-lr", "l2-lr")  # whose scores are log odds


@dataclass(frozen=True, eq=False)
class Vectoriser:
    """It knows its terms only by their keys."""

    kind: str
    keys: tuple[str, ...]
    rarity: Doubles
    keeps_digits: bool = True

    @classmethod
    def of(cls, kind: str, seen: Sequence[Terms]) -> "Vectoriser":
        terms = sorted({name for each in seen for name in each.names.compact().values})
        counts = sparse.vstack([each.counts(terms) for each in seen], format="csr")
        return cls(kind if seen[0].values is None else _GIVEN, tuple(map(word_key, terms)), _as_saved(rarities(counts)))

    def rows(self, terms: Terms) -> sparse.csr_array:
        terms = terms if self.keeps_digits else terms.without_digits()
        counts = terms._replace(names=terms.names.map(word_key)).counts(self.keys)
        return as_rows(
            tf_idf(counts, self.rarity) if self.kind == "tfidf" else counts.sign() if self.kind == "binary" else counts
        )


class Classifier:
    """A trained document classifier. It never changes, so threads can share it."""

    def __init__(self, vectoriser: Vectoriser, voters: Sequence[Linear | Neighbours], about: dict[str, Any]) -> None:
        self._vectoriser, self._voters, self._about = vectoriser, voters, about

    @property
    def labels(self) -> list[str]:
        return list(self._about["data"]["labels"])

    @property
    def info(self) -> ModelInfo:
        about = copy.deepcopy(self._about)
        return ModelInfo(FORMAT_VERSION, about["parsuite_version"], ["label"], about["settings"], about["data"])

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
            documents = Documents(tuple(each if isinstance(each, Document) else Document(each) for each in documents))
        if not len(documents):
            return np.zeros((0, len(self.labels)))
        if (terms_in(documents).values is None) == (self._vectoriser.kind == _GIVEN):
            wanted = "svmlight vectors" if self._vectoriser.kind == _GIVEN else "texts"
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


def predictions_of(classifier: Classifier, documents: Documents, *, with_scores: bool) -> Predictions:
    ids = [document.id or document.place for document in documents]
    if not with_scores:
        return Predictions(ids, classifier.predict(documents))
    by_label = dict(zip(classifier.labels, classifier.scores(documents).T.round(6).tolist(), strict=True))
    return Predictions(ids, classifier.predict(documents), by_label, classifier.score_kind)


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
        require_choice("features", content["features"], (*FEATURES, _GIVEN))
        if not all(isinstance(each, str) for each in (*terms, *labels)) or content["rarity"].shape != (len(terms),):
            raise ValueError("its terms or labels are misshapen")
        voters = [_restore(each, len(terms), len(labels)) for each in content["voters"]]
        about = {key: content[key] for key in ("parsuite_version", "settings", "data")}
        rarity, keeps_digits = _as_saved(content["rarity"]), bool(content.get("keeps_digits", False))
        model = Classifier(Vectoriser(content["features"], terms, rarity, keeps_digits), voters, about)
        model.predict([Document({} if content["features"] == _GIVEN else "")])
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
    weights = _as_saved(state["weights"])
    if "biases" in state:
        rows = 1 if classes == 2 and len(weights) == 1 else classes
        if weights.shape != (rows, terms) or state["biases"].shape != (rows,):
            raise ValueError("its weights do not fit its terms and labels")
        return Linear(weights, _as_saved(state["biases"]), bool(state["binarised"]))
    labels, arrays = state["labels"].astype(np.int64), (state["columns"].copy(), state["starts"].copy())
    matrix = sparse.csr_array((_as_saved(state["values"]), *arrays), shape=(len(labels), terms))
    matrix.check_format(full_check=True)
    require_choice("metric", state["metric"], ("euclidean", "manhattan"))
    if weights.shape != labels.shape or (labels.min(), labels.max()) != (0, classes - 1):
        raise ValueError("its examples do not fit its labels")
    return Neighbours(as_rows(matrix), labels, weights, positive("k", state["k"]), state["metric"])


def _as_saved(values: Array) -> Doubles:
    if not np.isfinite(single := values.astype(np.float32)).all():
        raise InputError("The classifier's weights are not finite. Scale the features down.")
    return single.astype(np.float64)
