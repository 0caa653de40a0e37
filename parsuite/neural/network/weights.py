"""A network as plain data: what is stored of it, and what training and parsing both start from."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass

from parsuite.learn.stored import State
from parsuite.neural.integer.rounded import Rounded
from parsuite.neural.inventory import Inventory
from parsuite.neural.network.architecture import Architecture
from parsuite.neural.network.lexicon import TableKeys


@dataclass(frozen=True, eq=False)
class NetworkWeights:
    architecture: Architecture
    lexicon: TableKeys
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
        architecture = Architecture(**state["architecture"])
        lexicon = TableKeys.restore(state["lexicon"])
        weights = {name: Rounded.restore(*stored) for name, stored in state["weights"].items()}
        network = cls(architecture, lexicon, Inventory.restore(state["inventory"]), weights)
        shapes = architecture.shapes(len(lexicon), network.inventory, parses=network.parses)
        if {name: array.values.shape for name, array in weights.items()} != shapes:
            raise ValueError("the network's weights do not fit its description")
        if "deprel" in network.inventory.labels and not network.parses:
            raise ValueError("the network has relations, but no heads")
        return network
