"""The kind `transformer`: a fine-tuned pretrained encoder. PyTorch is loaded only when it is first run."""

import threading
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, ClassVar, Self

from parsuite.corpus.text.atoms import Atoms
from parsuite.model.kinds.neural import Inference, NeuralModel
from parsuite.neural.extra import require_extra
from parsuite.neural.transformer.weights import TransformerWeights
from parsuite.segment.learnt import Advice, LearntSegmenter

if TYPE_CHECKING:
    from parsuite.neural.transformer.inference import Inference as TorchInference

_setting_up = threading.Lock()


@dataclass(eq=False)
class _Runner:
    """One copy of the weights on their device, for segmenting and for parsing."""

    network: TransformerWeights
    device: str
    projective: bool
    _inference: "TorchInference | None" = None

    def inference(self) -> "TorchInference":
        with _setting_up:
            if self._inference is None:
                require_extra("A transformer")
                from parsuite.neural.transformer.inference import Inference

                self._inference = Inference(self.network, self.device, projective=self.projective)
        return self._inference

    def advice(self, atoms: Atoms) -> Advice:
        return Advice(*self.inference().boundaries(atoms.text).T)


@dataclass(frozen=True, eq=False)
class Transformer(NeuralModel[TransformerWeights]):
    """If its encoder has learnt to segment, that advises the segmenter which it is given."""

    device: str = "auto"
    _runner: _Runner = field(init=False)

    kind = "transformer"
    weights_class = TransformerWeights
    uses_torch: ClassVar[bool] = True

    def __post_init__(self) -> None:
        runner = _Runner(self.network, self.device, self.projective)
        object.__setattr__(self, "_runner", runner)
        if self.network.segments and isinstance(base := self.segmenter.base, LearntSegmenter):
            advised = replace(self.segmenter, base=replace(base, adviser=runner.advice), is_slow=True)
            object.__setattr__(self, "segmenter", advised)

    def on(self, device: str) -> Self:
        return replace(self, device=device)

    def _new_inference(self) -> Inference:
        return self._runner.inference()
