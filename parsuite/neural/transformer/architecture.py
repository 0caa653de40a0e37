"""The names and shapes of a transformer's weights. Nothing here needs PyTorch, so a file can be checked without it."""

import math
from dataclasses import dataclass

from parsuite.neural.outputs import BOUNDARIES, OutputWidths, Shapes, linear_shapes
from parsuite.neural.transformer.raw_windows import CHARACTER_ROWS

ACTIVATIONS = ("gelu", "gelu_new", "relu")

_ARC_WIDTH = _LABEL_WIDTH = 256
_BOUNDARY_WIDTH = 128


@dataclass(frozen=True, kw_only=True)
class Architecture:
    """An encoder of BERT's design, which RoBERTa, XLM-R and DistilBERT share. It reads `window` subwords at once."""

    layers: int
    width: int
    attention_heads: int
    inner_width: int
    window: int
    vocabulary: int
    activation: str
    norm_epsilon: float
    embedding_width: int | None = None  # if it is narrower than the layers, as in the small ELECTRA

    @property
    def output_widths(self) -> OutputWidths:
        return OutputWidths(self.width, _ARC_WIDTH, _LABEL_WIDTH)

    @property
    def training_bytes(self) -> int:
        """Estimate the memory for fine-tuning. A trained weight has a gradient, two moments and copies for saving."""
        sizes = {name: math.prod(shape) for name, shape in self.shapes().items()}
        return 8 * sizes.pop("subwords") + 40 * sum(sizes.values())

    def boundary_shapes(self) -> Shapes:
        return {
            **linear_shapes("output.boundary_subwords", self.width, 2 * _BOUNDARY_WIDTH),
            "output.boundary_characters": (CHARACTER_ROWS, _BOUNDARY_WIDTH),
            **linear_shapes("output.boundary", _BOUNDARY_WIDTH, len(BOUNDARIES)),
        }

    def shapes(self) -> Shapes:
        width = self.width
        narrow = self.embedding_width or width
        shapes: Shapes = {"subwords": (self.vocabulary, narrow), "positions": (self.window, narrow)}
        shapes |= _norm("input_norm", narrow)
        if self.embedding_width:
            shapes |= linear_shapes("input_projection", narrow, width)
        for layer in range(self.layers):
            shapes |= linear_shapes(f"layer.{layer}.attention_in", width, 3 * width)
            shapes |= linear_shapes(f"layer.{layer}.attention_out", width, width)
            shapes |= _norm(f"layer.{layer}.attention_norm", width)
            shapes |= linear_shapes(f"layer.{layer}.inner", width, self.inner_width)
            shapes |= linear_shapes(f"layer.{layer}.outer", self.inner_width, width)
            shapes |= _norm(f"layer.{layer}.output_norm", width)
        return shapes


def _norm(name: str, width: int) -> Shapes:
    return {f"{name}.weight": (width,), f"{name}.bias": (width,)}
