"""A network as plain data: what is stored of it, and what training and parsing both start from."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import NamedTuple

import numpy as np

from parsuite.arrays import Array, Floats
from parsuite.learn.stored import State
from parsuite.neural.inventory import Inventory
from parsuite.neural.network.architecture import Architecture
from parsuite.neural.network.lexicon import Lexicon

_LARGEST_STEP = 127
_LARGEST_UNIT = 1e3  # far above a trained network's, and low enough for every score to stay finite


class Rounded(NamedTuple):
    """Numbers in 8 bits. Each row is its `steps` times its own unit, and each number of a bias is a row."""

    steps: Array
    units: Floats

    @classmethod
    def of(cls, values: Floats) -> "Rounded":
        rows = values.reshape(len(values), -1) if len(values) else values.reshape(0, 1)
        units = (np.abs(rows).max(axis=1) / _LARGEST_STEP).astype(np.float32)
        steps = np.rint(rows / units.clip(np.finfo(np.float32).tiny)[:, None])
        return cls(steps.astype(np.int8).reshape(values.shape), units)

    def values(self) -> Floats:
        return (self.steps.T * self.units).T

    @classmethod
    def restore(cls, steps: Array, units: Array) -> "Rounded":
        has_types = steps.dtype == np.int8 and units.dtype == np.float32
        if not has_types or units.shape != steps.shape[:1] or not (np.abs(units) <= _LARGEST_UNIT).all():
            raise ValueError("a table holds something other than 8-bit weights with their units")
        return cls(steps, units)


@dataclass(frozen=True, eq=False)
class NetworkWeights:
    architecture: Architecture
    lexicon: Lexicon
    inventory: Inventory
    weights: Mapping[str, Rounded]

    @property
    def parses(self) -> bool:
        return "output.root" in self.weights

    def state(self) -> State:
        return {
            "architecture": asdict(self.architecture),
            "lexicon": self.lexicon.keys,
            "inventory": self.inventory.state(),
            "weights": dict(self.weights),
        }

    @classmethod
    def restore(cls, state: State) -> "NetworkWeights":
        """The kernels check no index, so every size is checked here."""
        architecture, lexicon = Architecture(**state["architecture"]), Lexicon.restore(state["lexicon"])
        weights = {name: Rounded.restore(*each) for name, each in state["weights"].items()}
        network = cls(architecture, lexicon, Inventory.restore(state["inventory"]), weights)
        shapes = architecture.shapes(len(lexicon), network.inventory, parses=network.parses)
        if {name: each.steps.shape for name, each in weights.items()} != shapes:
            raise ValueError("the network's weights do not fit its description")
        if "deprel" in network.inventory.labels and not network.parses:
            raise ValueError("the network has relations, but no heads")
        return network
