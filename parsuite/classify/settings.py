"""The settings of a document classifier."""

from dataclasses import dataclass

from parsuite.adapt.settings import Shaping
from parsuite.base.options import SHARE, WEIGHT, Settings, at_least, one_of, option, same_as
from parsuite.errors import UsageError
from parsuite.model.settings import ModelSettings

FEATURES = ("tfidf", "counts", "binary")

_LEARNERS = (
    *("nn", "nn-manhattan", "nb", "nb-bernoulli", "perceptron", "averaged-perceptron", "pa", "mira", "cw", "ds08"),
    *("sgd", "l1-svm", "l2-svm", "l1-lr", "l2-lr"),
)
# The weighter `commas` is left out, as a document's terms have none.
_WEIGHTERS = ("ppl", "ppl-ratio", "classifier", "wh", "lsi", "kmm", "kliep", "random")
_METHODS = ("none", "self-training", "tri-training", "em", "hard-em", "scl")


@dataclass(frozen=True, kw_only=True)
class ClassifierSettings(Settings):
    learner: str = option("l2-svm", one_of(_LEARNERS)._replace(metavar="NAME"), f"{', '.join(_LEARNERS)}.")
    features: str | None = option(None, one_of(FEATURES), "How terms are counted; by default tfidf, or binary for EM.")
    weights: str | None = option(None, one_of(_WEIGHTERS), "Weigh the documents towards the target.")
    quantiles: int | None = same_as(Shaping, "quantiles")
    clip: float | None = same_as(Shaping, "clip")
    method: str = option("none", one_of(_METHODS), "How the target's documents are used.")
    target_weight: float = option(1.0, WEIGHT, "The weight of a target document; a labelled one has 1.")
    rlrs: int | None = option(
        None, at_least(2), "Robust learning in random subspaces: average N runs, each without some features."
    )
    rlrs_share: float = option(0.25, SHARE, "The share of features left out of each --rlrs run.")
    seed: int = same_as(ModelSettings, "seed")

    def check(self) -> None:
        is_em, is_bayes, is_neighbours = self.method.endswith("em"), "nb" in self.learner, "nn" in self.learner
        # With TF-IDF, EM drifts to one class.
        object.__setattr__(self, "features", self.features or ("binary" if is_em else "tfidf"))
        if (self.quantiles or self.clip) and not self.weights:
            raise UsageError("--quantiles and --clip reshape weights. Add --weights, such as --weights classifier.")
        if is_em and (not is_bayes or self.rlrs):
            raise UsageError("EM is for naive Bayes alone. Add --learner nb, and leave out any --rlrs.")
        if (self.rlrs and is_neighbours) or (self.method == "scl" and (is_bayes or is_neighbours)):
            method = "SCL" if self.method == "scl" else "RLRS"
            raise UsageError(f"{method} cannot take {self.learner}. Choose another learner.")

    @property
    def needs_target(self) -> bool:
        return self.method != "none" or self.weights not in (None, "random")
