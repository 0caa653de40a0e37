"""What the kinds `network` and `transformer` share: all but the weights, and how those are run."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar

from parsuite.base.arrays import Bools
from parsuite.corpus.column import Column
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.text.segmenter import AdaptedSegmenter
from parsuite.learn.stored import State
from parsuite.model.confidence import Analysis, Confidence
from parsuite.model.constraints import Constraints
from parsuite.model.guidance import Guidance
from parsuite.model.prediction import COLUMNS, Prediction, Request
from parsuite.model.profile import Profile
from parsuite.neural.network.weights import NetworkWeights
from parsuite.neural.transformer.weights import TransformerWeights
from parsuite.parser.parser import Parse
from parsuite.segment.registry import restore_segmenter, segmenter_state
from parsuite.tagger.lemmas import Lemmatiser
from parsuite.tagger.listed_words import ListedWords
from parsuite.tagger.tagger import Tagging
from parsuite.words.spelling import spelling_attributes

Weights = TypeVar("Weights", NetworkWeights, TransformerWeights)

_setting_up = threading.Lock()  # or each thread would make its own copy of the weights


class Inference(Protocol):
    def analyse(
        self, sentences: Sentences, given: Mapping[str, Column], *, parse: bool
    ) -> tuple[Tagging, Parse | None]: ...


@dataclass(frozen=True, eq=False)
class NeuralModel(ABC, Generic[Weights]):
    """Its trees are `projective` if its treebank had no crossing arcs."""

    segmenter: AdaptedSegmenter
    network: Weights
    projective: bool
    lemmatiser: Lemmatiser | None
    confidence: Confidence
    profile: Profile
    constraints: Constraints | None
    listed: ListedWords = field(default_factory=ListedWords)

    kind: ClassVar[str]
    weights_class: ClassVar[Any]
    delexicalized: ClassVar[bool] = False

    @property
    def columns(self) -> list[str]:
        parts = {"lemma": self.lemmatiser, "head": self.network.parses}
        return [name for name in COLUMNS if parts.get(name) or name in self.network.inventory.labels]

    def on(self, device: str) -> Self:
        return self

    def knows(self, forms: Column) -> Bools:
        return self.profile.knows(spelling_attributes(forms)["form"])

    def labels(self, column: str) -> set[str]:
        return set(self.network.inventory.labels.get(column, ()))

    def predict(self, sentences: Sentences, request: Request) -> Prediction:
        guidance = Guidance(self, sentences)
        analysis = self._analyse(guidance, request)
        return Prediction.of(analysis, sentences, request, guidance.lemmas, self.confidence, self.constraints)

    def analyse(self, sentences: Sentences, request: Request) -> Analysis:
        return self._analyse(Guidance(self, sentences), request)

    def _analyse(self, guidance: Guidance, request: Request) -> Analysis:
        with _setting_up:
            inference = self._inference
        folded = guidance.folded
        given = guidance.given(request, lambda kept: inference.analyse(folded, kept, parse=False)[0])
        return Analysis(folded.offsets, *inference.analyse(folded, given, parse=request.parse))

    @cached_property
    def _inference(self) -> Inference:
        return self._new_inference()

    @abstractmethod
    def _new_inference(self) -> Inference: ...

    def state(self) -> State:
        return {
            "kind": self.kind,
            "segmenter": segmenter_state(self.segmenter),
            "network": self.network.state(),
            "projective": self.projective,
            "lemmatiser": self.lemmatiser and self.lemmatiser.state(),
            "confidence": self.confidence.state(),
            "profile": self.profile.state(),
            "constraints": self.constraints and self.constraints.state(),
            "listed": self.listed.state(),
        }

    @classmethod
    def restore(cls, state: State) -> Self:
        return cls(
            restore_segmenter(state["segmenter"]),
            cls.weights_class.restore(state["network"]),
            bool(state["projective"]),
            Lemmatiser.restore(state["lemmatiser"]) if state["lemmatiser"] else None,
            Confidence.restore(state["confidence"]),
            Profile.restore(state["profile"]),
            Constraints.restore(state.get("constraints")),
            ListedWords.restore(state.get("listed")),
        )
