"""A transformer as plain data: what is stored of it, and what training and parsing both start from."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace

from parsuite.base.arrays import Array
from parsuite.learn.stored import State, check_weights
from parsuite.neural.inventory import Inventory
from parsuite.neural.outputs import Shapes, initial_outputs, output_shapes
from parsuite.neural.transformer.architecture import ACTIVATIONS, Architecture
from parsuite.neural.transformer.subwords import Subwords

EMBEDDINGS = ("subwords", "positions")


@dataclass(frozen=True, eq=False)
class TransformerWeights:
    """A pretrained encoder has an empty `inventory`, and no output layers.

    `statistics` describes the usual inputs of each of the encoder's linear layers, for rounding them to 8 bits.
    """

    architecture: Architecture
    subwords: Subwords
    inventory: Inventory
    weights: Mapping[str, Array]
    statistics: Mapping[str, Array] = field(default_factory=dict)

    @property
    def parses(self) -> bool:
        return "output.root" in self.weights

    @property
    def segments(self) -> bool:
        return "output.boundary.bias" in self.weights

    @property
    def shapes(self) -> Shapes:
        architecture = self.architecture
        shapes = architecture.shapes() | output_shapes(architecture.output_widths, self.inventory, parses=self.parses)
        return shapes | (architecture.boundary_shapes() if self.segments else {})

    def with_outputs(self, inventory: Inventory, *, parses: bool, segments: bool, seed: int) -> "TransformerWeights":
        """Add output layers for these labels."""
        shapes = output_shapes(self.architecture.output_widths, inventory, parses=parses)
        shapes |= self.architecture.boundary_shapes() if segments else {}
        return replace(
            self, inventory=inventory, weights={**self.weights, **initial_outputs(shapes, self.weights, seed)}
        )

    def state(self) -> State:
        return {
            "architecture": asdict(self.architecture),
            "subwords": self.subwords.state(),
            "inventory": self.inventory.state(),
            "weights": dict(self.weights),
            "statistics": dict(self.statistics),
        }

    @classmethod
    def restore(cls, state: State) -> "TransformerWeights":
        architecture = Architecture(**state["architecture"])
        inventory = Inventory.restore(state["inventory"])
        weights, statistics = (
            {name: check_weights(stored) for name, stored in state[part].items()} for part in ("weights", "statistics")
        )
        network = cls(architecture, Subwords.restore(state["subwords"]), inventory, weights, statistics)
        is_sound = architecture.window > 2 and architecture.width % architecture.attention_heads == 0
        marks = network.subwords.start, network.subwords.end, network.subwords.unknown
        is_sound &= all(0 <= mark < architecture.vocabulary for mark in marks)
        if not is_sound or architecture.layers > len(weights) or architecture.activation not in ACTIVATIONS:
            raise ValueError("the encoder's description is wrong")
        if {name: array.shape for name, array in weights.items()} != network.shapes:
            raise ValueError("the network's weights do not fit its description")
        if any(table.shape != (3, weights[f"{name}.weight"].shape[1]) for name, table in statistics.items()):
            raise ValueError("the statistics of the network's layers do not fit them")
        return network
