"""The names and shapes of a transformer's weights. Nothing here needs PyTorch, so a file can be checked without it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from parsuite.neural.inventory import Inventory

ACTIVATIONS = ("gelu", "gelu_new", "relu")
ARC_WIDTH = LABEL_WIDTH = 256
REACH = 12  # heads further off than this are scored alike for their distance
DISTANCES = 2 * REACH + 1

Shapes = dict[str, tuple[int, ...]]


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

    @property
    def training_bytes(self) -> int:
        """Estimate the memory for fine-tuning. A trained weight has a gradient, two moments and copies for saving."""
        sizes = {name: math.prod(shape) for name, shape in self.shapes().items()}
        return 8 * sizes.pop("subwords") + 40 * sum(sizes.values())

    def shapes(self) -> Shapes:
        width = self.width
        shapes: Shapes = {"subwords": (self.vocabulary, width), "positions": (self.window, width)}
        shapes |= _norm("input_norm", width)
        for layer in range(self.layers):
            shapes |= _linear(f"layer.{layer}.attention_in", width, 3 * width)
            shapes |= _linear(f"layer.{layer}.attention_out", width, width)
            shapes |= _norm(f"layer.{layer}.attention_norm", width)
            shapes |= _linear(f"layer.{layer}.inner", width, self.inner_width)
            shapes |= _linear(f"layer.{layer}.outer", self.inner_width, width)
            shapes |= _norm(f"layer.{layer}.output_norm", width)
        return shapes


def output_shapes(width: int, inventory: Inventory, *, parses: bool) -> Shapes:
    """Return the shapes of the layers that score tags, arcs and relations from word vectors of this width."""
    shapes: Shapes = {}
    for name in inventory.tag_columns:
        shapes |= _linear(f"output.{name}", width, len(inventory.labels[name]))
    if "feats" in inventory.labels:
        shapes |= _linear("output.features", width, inventory.features.shape[1])
    if parses:
        shapes["output.root"] = (1, width)
        shapes |= _linear("output.arc_dependent", width, ARC_WIDTH)
        shapes |= _linear("output.arc_head", width, ARC_WIDTH)
        shapes |= _linear("output.arc", ARC_WIDTH, ARC_WIDTH + DISTANCES)
    if "deprel" in inventory.labels:
        shapes |= _linear("output.label_dependent", width, 2 * LABEL_WIDTH)
        shapes |= _linear("output.label_head", width, 2 * LABEL_WIDTH)
        shapes["output.label_distance"] = (DISTANCES, LABEL_WIDTH)
        shapes |= _linear("output.deprel", 2 * LABEL_WIDTH, len(inventory.labels["deprel"]))
    return shapes


def _linear(name: str, inputs: int, outputs: int) -> Mapping[str, tuple[int, ...]]:
    return {f"{name}.weight": (outputs, inputs), f"{name}.bias": (outputs,)}


def _norm(name: str, width: int) -> Mapping[str, tuple[int, ...]]:
    return {f"{name}.weight": (width,), f"{name}.bias": (width,)}
