"""The kind `transformer`: a fine-tuned pretrained encoder. PyTorch is loaded only when it first predicts."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

from parsuite.model.kinds.neural import Inference, NeuralModel
from parsuite.neural.extra import require_extra
from parsuite.neural.transformer.weights import TransformerWeights


@dataclass(frozen=True, eq=False)
class Transformer(NeuralModel[TransformerWeights]):
    device: str = "auto"

    kind = "transformer"
    weights_class = TransformerWeights
    uses_torch: ClassVar[bool] = True

    def on(self, device: str) -> Self:
        return replace(self, device=device)

    def _new_inference(self) -> Inference:
        require_extra("A transformer")
        from parsuite.neural.transformer import inference

        return inference.Inference(self.network, self.device, projective=self.projective)
