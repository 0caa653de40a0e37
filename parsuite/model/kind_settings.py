"""The settings that belong to one kind of model."""

import os
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple, Self

from parsuite.base.options import SHARE, SWITCH, WEIGHT, Range, Settings, at_least, one_of, option, same_as
from parsuite.errors import UsageError
from parsuite.learn.hyperparameters import CORRUPTIONS, UPDATE_RULES

PARSERS = ("mst2", "mst1", "transition", "stacked", "stacked-mst1", "none")
_TAGGERS = ("perceptron", "hmm", "stacked")
_TRAIN = ("train",)
_FINE_TUNING = ("train", "self-train", "co-train", "tri-train", "stack")
_MOST_WORDS_SHOWN = 40_000


class Pass(NamedTuple):
    """How a trained model goes over a few sentences. The `step_size` scales the learning rates of `--from`."""

    epochs: int
    step_size: float

    def epochs_over(self, words: int) -> int:
        """A whole small treebank needs fewer than a handful of sentences does."""
        return max(min(self.epochs, 3), min(self.epochs, _MOST_WORDS_SHOWN // words))


@dataclass(frozen=True, kw_only=True)
class KindSettings(Settings):
    """What the rest of parsuite may ask of any kind's settings. Unless a kind knows better, only seeds differ."""

    implied_by: ClassVar[tuple[str, ...]] = ()  # options that choose this kind
    last_passes: ClassVar[tuple[Pass, ...]] = ()  # for `adapt --annotated` to choose from, gentlest first

    @property
    def parses(self) -> bool:
        return True

    @property
    def delexicalized(self) -> bool:
        return False

    @property
    def reads_unlabelled(self) -> bool:
        return False

    @property
    def reads_vectors(self) -> bool:
        """Whether it takes word vectors as they are, and not through clusters, and can imitate a teacher's."""
        return False

    @property
    def is_continuable(self) -> bool:
        return True

    def rivals(self) -> list[Self]:
        """Return two others that err in other places, for co- and tri-training."""
        return [self] * 2

    def teachers(self, *, kept: bool) -> list[Self]:
        """Return those that vote in `adapt`. They need to be as fast as this one only if they are `kept`."""
        return [self] * 3

    def stack_members(self) -> list[Self]:
        return [self] * 3


@dataclass(frozen=True, kw_only=True)
class PerceptronSettings(KindSettings):
    last_passes = (Pass(8, 1), Pass(8, 2))  # the first is that of `train --from`
    parser: str = option(
        "mst2", one_of(PARSERS), "The perceptron's parser. With none, the model only tags.", inherited=True
    )
    tagger: str = option(
        "perceptron",
        one_of(_TAGGERS),
        "The perceptron kind's tagger. stacked is a perceptron that sees an HMM's tags.",
        inherited=True,
    )
    fast: bool = option(False, SWITCH, "Give up some accuracy for a model that parses faster.", inherited=True)
    delexicalize: bool = option(
        False, SWITCH, "Parse from UPOS alone, in any language.", only_for=_TRAIN, inherited=True
    )
    em: str = option("none", one_of(("soft", "hard", "none")), "Train the HMM on unlabelled text too.", only_for=_TRAIN)
    em_weight: float = option(0.1, WEIGHT, "What a count from unlabelled text weighs.", only_for=_TRAIN)
    em_iterations: int = option(3, at_least(1), "Passes of EM.", only_for=_TRAIN)
    update: str = option("pa", one_of(UPDATE_RULES), "The learning rule.", only_for=_TRAIN)
    runs: int = option(2, at_least(1), "Average N runs of each learner, unless --rlrs does.", only_for=_TRAIN)
    few_features: bool = option(False, SWITCH, "Use few features, as the lectures' baselines do.", only_for=_TRAIN)
    rlrs: int | None = option(
        None,
        at_least(2),
        "Robust learning in random subspaces: average N runs, each without some features.",
        only_for=_TRAIN,
    )
    tagger_rlrs: int | None = option(None, at_least(2), "Like --rlrs, for the tagger alone.", only_for=_TRAIN)
    parser_rlrs: int | None = option(None, at_least(2), "Like --rlrs, for the parser alone.", only_for=_TRAIN)
    rlrs_share: float = option(0.1, SHARE, "The share of features left out of each run.", only_for=_TRAIN)
    corruption: str = option("deletion", one_of(CORRUPTIONS), "The noise on the features.", only_for=_TRAIN)
    corruption_rate: float | None = option(
        None, SHARE, "The share of features that the noise hides; by default 0.15 to 0.2.", only_for=_TRAIN
    )

    def check(self) -> None:
        for name in ("tagger_rlrs", "parser_rlrs"):
            object.__setattr__(self, name, getattr(self, name) or self.rlrs)
        if self.corruption_rate is not None and self.corruption in ("zipfian", "none"):
            raise UsageError(f"The corruption {self.corruption} has no rate. Leave out --corruption-rate.")
        if self.em != "none" and self.tagger == "perceptron":
            raise UsageError("EM trains the hidden Markov model. Add --tagger hmm or --tagger stacked.")
        if self.delexicalize and self.tagger != "perceptron":
            raise UsageError("A delexicalised model has no tagger. Leave out --tagger.")
        if self.delexicalize and self.parser == "none":
            raise UsageError("A delexicalised model is a parser alone. Leave out --parser none.")

    @property
    def parses(self) -> bool:
        return self.parser != "none"

    @property
    def delexicalized(self) -> bool:
        return self.delexicalize

    @property
    def reads_unlabelled(self) -> bool:
        return self.em != "none"

    @property
    def is_continuable(self) -> bool:
        return self.tagger != "hmm"

    def rivals(self) -> list[Self]:
        """A hidden Markov model is too weak to tag for a parser, unless it is stacked."""
        parsers = [parser for parser in ("transition", "stacked", "mst2") if parser != self.parser]
        taggers = [tagger for tagger in ("stacked", "perceptron", "hmm") if tagger != self.tagger]
        if not self.parses:
            return [replace(self, tagger=taggers[1]), replace(self, tagger=taggers[0])]
        return [replace(self, parser=parsers[0], tagger=taggers[0]), replace(self, parser=parsers[1])]

    def teachers(self, *, kept: bool) -> list[Self]:
        parsers = ("stacked", "transition", "mst2") if self.parses else ("none",) * 3
        return [replace(self, parser=parser, fast=self.fast and kept) for parser in parsers]

    def stack_members(self) -> list[Self]:
        return [replace(self, parser=parser) for parser in ("stacked", "mst2", "stacked-mst1")]


@dataclass(frozen=True, kw_only=True)
class NetworkSettings(KindSettings):
    last_passes = (Pass(3, 0.3), Pass(3, 1))
    fast: bool = same_as(PerceptronSettings, "fast")

    @property
    def reads_vectors(self) -> bool:
        return True


ENCODER = Range(str, "NAME|FOLDER", lambda name, value: os.fspath(value))


@dataclass(frozen=True, kw_only=True)
class TransformerSettings(KindSettings):
    implied_by = ("encoder", "encoder_layers")
    last_passes = (Pass(8, 0.4),)
    encoder: str | None = option(
        None, ENCODER, "Fine-tune this encoder, from Hugging Face or a folder.", only_for=_FINE_TUNING, inherited=True
    )
    encoder_layers: int | None = option(
        None,
        at_least(1),
        "Use only the encoder's lowest N layers; by default 8 of 12, or as --effort says.",
        inherited=True,
    )
    encoder_revision: str | None = None
    encoder_licence: str | None = None
    layer_share: float = 2 / 3  # of the encoder, by default: leaving out the top third saves a third of the time
