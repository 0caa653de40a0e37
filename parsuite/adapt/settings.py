"""The settings of each method of training: with weights, with unlabelled text, or by the recipe of `adapt`."""

import math
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from parsuite.base.options import SHARE, SWITCH, WEIGHT, Range, Settings, at_least, one_of, option
from parsuite.errors import UsageError
from parsuite.model.kind_settings import PARSERS

OVER_TAGS = ("ppl", "ppl-ratio", "classifier")  # the weighters that can read tags in place of words
WEIGHTERS = (*OVER_TAGS, "wh", "commas", "lsi", "kmm", "kliep", "random", *(f"{name}-tags" for name in OVER_TAGS))
STACKING_METHODS = ("tri-training", "self-training", "original", "co-forests", "s3vm", "supervised")

_SYSTEM = ("ppl", "wh", "commas", "lsi")  # the lecture's ensemble


def _between(metavar: str, low: float, high: float, wanted: str) -> Range:
    def check(name: str, value: float) -> float:
        if not low <= value <= high:
            raise UsageError(f"{name} is {value}, but must be {wanted}.")
        return value

    return Range(float, metavar, check)


_KEPT_SHARE = _between("SHARE", math.ulp(0), 1, "above 0 and at most 1, such as 0.9")
_MULTIPLE = _between("C", 1, math.nextafter(math.inf, 0), "1 or more: it is a multiple of the mean weight")
WEIGHTS = Range(str, "NAME|FILE")
WORDS = Range(str, "LIST|FILE")
LEARNER = Range(str, "PARSER|KIND|MODEL")
LEARNERS = {"network": {"kind": "network"}} | {parser: {"parser": parser} for parser in PARSERS if parser != "none"}


@dataclass(frozen=True, kw_only=True)
class Shaping(Settings):
    """These are applied in this order."""

    keep_share: float | None = option(None, _KEPT_SHARE, "Keep only the best sentences, such as 0.9.")
    clip: float | None = option(None, _MULTIPLE, "Cap the weights at C times their mean.")
    quantiles: int | None = option(None, at_least(1), "Replace each weight by its quantile.")


@dataclass(frozen=True, kw_only=True)
class WeighterSettings(Settings):
    context: float = option(
        0.5, _between("SHARE", 0, 1, "from 0 to 1"), "How far a weight moves towards its document's mean."
    )
    rank: int = option(100, at_least(1, 1_000), "The dimensions of lsi, kmm and kliep.")
    wh_words: Any = option(None, WORDS, "The words that the weighter wh counts; by default English ones.")
    target_tags: bool = option(False, SWITCH, "Read the target's UPOS, to weigh across languages.")

    def check_methods(self, methods: list[str], *, has_target: bool) -> None:
        if not has_target and (needy := [method for method in methods if method != "random"]):
            raise UsageError(
                f"The weights {needy[0]} need text of the target domain. For example: "
                f"parsuite train sample:train --target sample:raw --weights {needy[0]}"
            )
        if self.target_tags and not any(method.endswith("-tags") for method in methods):
            raise UsageError("--target-tags needs a method that reads tags, such as ppl-tags.")


@dataclass(frozen=True, kw_only=True)
class ClusterSettings(Settings):
    size: int = option(1_000, at_least(2, 10_000), "The largest number of clusters.")
    dimensions: int = option(64, at_least(2, 1_000), "The length of a vector.")
    min_count: int = option(2, at_least(1), "Leave out rarer words.")
    max_words: int = option(10_000_000, at_least(1), "The size of the sample of text.")


@dataclass(frozen=True, kw_only=True)
class MethodSettings(Settings):
    command: ClassVar[str]

    @property
    def needs_target(self) -> bool:
        return True


@dataclass(frozen=True, kw_only=True)
class Supervised(MethodSettings):
    """Train a segmenter, a tagger and a parser on a treebank."""

    command = "train"
    weights: Any = option(None, WEIGHTS, f"{', '.join(WEIGHTERS)}. Several (ppl,lsi), or system, give an ensemble.")
    shaping: Shaping
    weighter: WeighterSettings
    bagging: int | None = option(None, at_least(2), "Train an ensemble on N bootstrap samples.")
    folds: int | None = option(None, at_least(2), "Also score N models, each on the documents that it did not learn.")

    def check(self) -> None:
        if self.weights is None and self.shaping != Shaping():
            raise UsageError(
                "--quantiles, --clip and --keep-share reshape weights. Add --weights, such as --weights ppl."
            )

    @property
    def needs_target(self) -> bool:
        return _weighs_by_target(self.weights)


def _weighs_by_target(weights: object) -> bool:
    return bool(set(weighters_in(weights)) - {"random", "none"})


def weighters_in(weights: object, *, over_tags: bool = False) -> list[str]:
    """Return the methods that `weights` names, among which `none` may be. A file or a list names none."""
    given = [name.strip() for name in weights.split(",")] if isinstance(weights, str) else []
    names = [each for name in given for each in (_SYSTEM if name == "system" else [name])]
    if not set(names) <= {*WEIGHTERS, "none"}:
        return []
    return list(dict.fromkeys(f"{name}-tags" if over_tags and name in OVER_TAGS else name for name in names))


def _unit(default: str) -> Any:
    return option(default, one_of(("sentence", "word")), "Add whole sentences, or single tags and arcs.")


def _as_ensemble() -> Any:
    return option(False, SWITCH, "Save all the learners as a vote, not one fast model.")


@dataclass(frozen=True, kw_only=True)
class _OnSample(MethodSettings):
    max_words: int = option(250_000, at_least(1), "The size of the sample that is labelled.")


@dataclass(frozen=True, kw_only=True)
class PseudoLabelling(_OnSample):
    unit: str = _unit("word")
    weight: float = option(1.0, WEIGHT, "The weight of an added sentence; one of the treebank has 1.")
    rounds: int = option(1, at_least(1), "The most rounds of labelling and training.")
    random: bool = option(False, SWITCH, "A control: add as many words, in random sentences.")


@dataclass(frozen=True, kw_only=True)
class SelfTrain(PseudoLabelling):
    """Parse the target, and train again with the parses that the model is sure of."""

    command = "self-train"
    unit: str = _unit("sentence")
    threshold: float = option(0.85, SHARE, "The least mean confidence of what is added.")


@dataclass(frozen=True, kw_only=True)
class CoTrain(PseudoLabelling):
    """Let two different parsers teach each other where they agree."""

    command = "co-train"
    ensemble: bool = _as_ensemble()


@dataclass(frozen=True, kw_only=True)
class TriTrain(CoTrain):
    """Teach each of three models what the other two agree on."""

    command = "tri-train"
    disagreement: bool = option(False, SWITCH, "Teach a model only where it disagrees with the other two.")
    diversity: str = option("kind", one_of(("kind", "bootstrap")), "How the learners differ.")
    second: Any = option(None, LEARNER, "The second learner: a perceptron's parser, network, or a saved model.")
    third: Any = option(None, LEARNER, "The third learner.")

    def check(self) -> None:
        if self.diversity == "bootstrap" and (self.second is not None or self.third is not None):
            raise UsageError("--second and --third say how the learners differ. Leave out --diversity.")


@dataclass(frozen=True, kw_only=True)
class Stacking(_OnSample):
    """Train token classifiers on the output of three parsers, and reparse."""

    command = "stack"
    method: str = option("tri-training", one_of(STACKING_METHODS), "How the classifiers learn.")

    @property
    def needs_target(self) -> bool:
        return self.method != "supervised"


class Effort(NamedTuple):
    """The first two are for a vote of perceptrons, and the rest for a teacher.

    The shares are of the encoder's layers, and of the usual epochs of the teacher and of the student.
    `source_words` are taken from the treebanks of other languages, for one that has none.
    """

    rounds: int
    pool_words: int
    taught_words: int
    layer_share: float
    teacher_epoch_share: float
    student_epoch_share: float
    source_words: int


EFFORTS = {
    "low": Effort(0, 0, 600_000, 1 / 2, 0.5, 0.6, 70_000),
    "medium": Effort(1, 600_000, 2_000_000, 2 / 3, 1, 1, 150_000),
    "high": Effort(2, 1_200_000, 4_000_000, 1, 1.5, 1, 300_000),
}


class Encoder(NamedTuple):
    """A teacher that is yet to be fine-tuned: a folder, or a name on the hub."""

    name: str


class TrainedTeacher(NamedTuple):
    """A teacher that is ready: a `Model`, its file, or a language's code."""

    model: Any


TEACHER = Range(str, "NAME|FOLDER|MODEL")


@dataclass(frozen=True, kw_only=True)
class Adapt(MethodSettings):
    """Train a model for your text, by the best recipe known. With --dev, keep the unadapted one if it is better."""

    command = "adapt"
    effort: str = option("medium", one_of(EFFORTS), "More effort takes longer, and gives a more accurate model.")
    ensemble: bool = _as_ensemble()
    teacher: Encoder | TrainedTeacher | None = option(
        None, TEACHER, "What labels the text: an encoder to fine-tune, or a trained model."
    )
    save_teacher: Any = option(None, Range(str, "FILE"), "Keep the fine-tuned teacher, for the next target.")
    weights: Any = option(None, WEIGHTS, "With --teacher: weigh the treebank's sentences, as `train` does.")
    select_text: str = option(
        "random", one_of(("random", "ppl")), "With --teacher: ppl takes the --text most like the target."
    )

    def check(self) -> None:
        if self.teacher is None:
            for name in ("save_teacher", "weights", "select_text"):
                given, unset = getattr(self, name), self.options()[name]
                if given is not None and (unset.default is None or given != unset.default):
                    raise UsageError(f"{unset.flag} needs a teacher. Add --teacher, or leave it out.")
        elif self.ensemble:
            raise UsageError("A teacher teaches one student. Leave out --ensemble.")
        elif self.save_teacher is not None and isinstance(self.teacher, TrainedTeacher):
            raise UsageError("The teacher is a trained model, and stays as it is. Leave out --save-teacher.")
        if self.ensemble and not EFFORTS[self.effort].rounds:
            raise UsageError(f"The effort {self.effort} trains one model. Leave out --ensemble, or raise --effort.")
        if len(weighters_in(self.weights)) > 1:
            raise UsageError("A teacher teaches one student. Give one method as --weights.")

    @property
    def needs_target(self) -> bool:
        return self.teacher is None or self.select_text != "random" or _weighs_by_target(self.weights)


METHODS: dict[str, type[MethodSettings]] = {
    each.command: each for each in (Supervised, Adapt, SelfTrain, CoTrain, TriTrain, Stacking)
}
