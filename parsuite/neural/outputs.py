"""The output layers that both neural kinds have: their names, shapes and first weights. Nothing here needs PyTorch."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Array, Floats
from parsuite.neural.inventory import Inventory

REACH = 12  # heads further off than this are scored alike for their distance
DISTANCES = 2 * REACH + 1
BOUNDARIES = ("token", "sentence", "inner word")

_STARTING_AT_ZERO = (
    "upos",
    "xpos",
    "feats",
    "features",
    "deprel",
    "arc",
    "label_distance",
    "boundary",
    "boundary_characters",
)

Shapes = dict[str, tuple[int, ...]]


class OutputWidths(NamedTuple):
    """Those of a word's vector, and of the vectors from which its arcs and its relation are scored."""

    word: int
    arc: int
    label: int


class Boundaries(NamedTuple):
    """Raw text to learn from. `truth[character, boundary]` is 1 if that ends after it, 0 if not, or -1 if not at issue.

    The `share` is how much of it to read, beside the words that are parsed.
    """

    text: str
    truth: Array
    share: float


def output_shapes(widths: OutputWidths, inventory: Inventory, *, parses: bool) -> Shapes:
    word, arc, label = widths
    shapes: Shapes = {}
    for name in inventory.tag_columns:
        shapes |= linear_shapes(f"output.{name}", word, len(inventory.labels[name]))
    if "feats" in inventory.labels:
        shapes |= linear_shapes("output.features", word, inventory.features.shape[1])
    if parses:
        shapes["output.root"] = (1, word)
        shapes |= linear_shapes("output.arc_dependent", word, arc)
        shapes |= linear_shapes("output.arc_head", word, arc)
        shapes |= linear_shapes("output.arc", arc, arc + DISTANCES)
    if "deprel" in inventory.labels:
        shapes |= linear_shapes("output.label_dependent", word, 2 * label)
        shapes |= linear_shapes("output.label_head", word, 2 * label)
        shapes["output.label_distance"] = (DISTANCES, label)
        shapes |= linear_shapes("output.deprel", 2 * label, len(inventory.labels["deprel"]))
    return shapes


def linear_shapes(name: str, inputs: int, outputs: int) -> Shapes:
    return {f"{name}.weight": (outputs, inputs), f"{name}.bias": (outputs,)}


def initial_outputs(shapes: Shapes, trained: Mapping[str, Array], seed: int) -> dict[str, Floats]:
    """Layers that are `trained` already keep their weights, and gain rows for new labels."""
    random = np.random.default_rng(seed)
    weights = {}
    for name, shape in shapes.items():
        is_zero = name.endswith(".bias") or name.split(".")[1] in _STARTING_AT_ZERO
        fresh = np.zeros(shape) if is_zero else random.normal(0, shape[1] ** -0.5, shape)
        if name in trained:
            fresh[: len(trained[name])] = trained[name]
        weights[name] = fresh.astype(np.float32)
    return weights
