"""The kind `transformer`: a fine-tuned pretrained encoder. PyTorch is loaded only when it first predicts."""

import threading
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

from parsuite.arrays import Bools
from parsuite.corpus.column import Column
from parsuite.corpus.segmenter import Rules
from parsuite.corpus.sentences import Sentences
from parsuite.learn.stored import State
from parsuite.model.confidence import Analysis, Confidence
from parsuite.model.prediction import COLUMNS, Prediction, Request
from parsuite.model.profile import Profile
from parsuite.neural.extra import require_extra
from parsuite.neural.transformer.weights import TransformerWeights
from parsuite.segment.learnt import LearntSegmenter, restore_segmenter, segmenter_state
from parsuite.tagger.lemmas import Lemmatiser
from parsuite.tagger.tagset import tags_to_keep
from parsuite.words.spelling import spelling_attributes

if TYPE_CHECKING:
    from parsuite.neural.transformer.inference import Inference

_setting_up = threading.Lock()  # or each thread would make its own copy of the weights


@dataclass(frozen=True, eq=False)
class Transformer:
    """Its trees are `projective` if its treebank had no crossing arcs."""

    segmenter: LearntSegmenter | Rules
    network: TransformerWeights
    projective: bool
    lemmatiser: Lemmatiser | None
    confidence: Confidence
    profile: Profile
    device: str = "auto"

    delexicalized: ClassVar[bool] = False
    uses_torch: ClassVar[bool] = True

    @property
    def columns(self) -> list[str]:
        parts = {"lemma": self.lemmatiser, "head": self.network.parses}
        return [name for name in COLUMNS if parts.get(name) or name in self.network.inventory.labels]

    def on(self, device: str) -> "Transformer":
        return replace(self, device=device)

    def knows(self, forms: Column) -> Bools:
        return self.profile.knows(spelling_attributes(forms)["form"])

    def predict(self, sentences: Sentences, request: Request) -> Prediction:
        return Prediction.of(self.analyse(sentences, request), sentences, request, self.lemmatiser, self.confidence)

    def analyse(self, sentences: Sentences, request: Request) -> Analysis:
        with _setting_up:
            inference = self._inference
        given = tags_to_keep(sentences, request.kept_tags)
        return Analysis(sentences.offsets, *inference.analyse(sentences, given, parse=request.parse))

    @cached_property
    def _inference(self) -> "Inference":
        require_extra("A transformer")
        from parsuite.neural.transformer.inference import Inference

        return Inference(self.network, self.device, projective=self.projective)

    def state(self) -> State:
        return {
            "kind": "transformer",
            "segmenter": segmenter_state(self.segmenter),
            "network": self.network.state(),
            "projective": self.projective,
            "lemmatiser": self.lemmatiser and self.lemmatiser.state(),
            "confidence": self.confidence.state(),
            "profile": self.profile.state(),
        }

    @classmethod
    def restore(cls, state: State) -> "Transformer":
        return cls(
            restore_segmenter(state["segmenter"]),
            TransformerWeights.restore(state["network"]),
            bool(state["projective"]),
            Lemmatiser.restore(state["lemmatiser"]) if state["lemmatiser"] else None,
            Confidence.restore(state["confidence"]),
            Profile.restore(state["profile"]),
        )
