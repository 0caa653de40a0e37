"""The names and shapes of a network's weights."""

from dataclasses import astuple, dataclass

from parsuite.neural.inventory import Inventory
from parsuite.neural.outputs import OutputWidths, Shapes, output_shapes

DIRECTIONS = ("forward", "backward")
GATES = 4  # of an LSTM, in PyTorch's order: input, forget, cell and output

_WIDEST = 2_048  # so that no sum of integers can overflow
_MOST_LAYERS = 8


@dataclass(frozen=True, kw_only=True)
class Architecture:
    """A word's rows of the table are summed, and pass through `layers` of bidirectional LSTMs.

    Each layer's input, and the last one's output, is scaled to a root mean square of 1. A layer after the first adds
    its output to what it was given.
    """

    layers: int
    input_width: int
    state_width: int  # of one direction
    arc_width: int
    label_width: int

    def __post_init__(self) -> None:
        if not all(type(size) is int and 0 < size <= _WIDEST for size in astuple(self)) or self.layers > _MOST_LAYERS:
            raise ValueError("the network's description is wrong")

    @property
    def output_widths(self) -> OutputWidths:
        return OutputWidths(2 * self.state_width, self.arc_width, self.label_width)

    @property
    def lstm_names(self) -> list[str]:
        return [f"lstm.{layer}.{direction}" for layer in range(self.layers) for direction in DIRECTIONS]

    def lstm_shapes(self) -> Shapes:
        shapes: Shapes = {}
        gates = GATES * self.state_width
        for at, name in enumerate(self.lstm_names):
            inputs = self.input_width if at < len(DIRECTIONS) else 2 * self.state_width
            shapes |= {f"{name}.input": (gates, inputs), f"{name}.state": (gates, self.state_width)}
            shapes[f"{name}.bias"] = (gates,)
        return shapes

    def shapes(self, rows: int, inventory: Inventory, *, parses: bool) -> Shapes:
        """Single features have no weights of their own here: after training, theirs are added to those of FEATS."""
        outputs = output_shapes(self.output_widths, inventory, parses=parses)
        outputs = {name: shape for name, shape in outputs.items() if not name.startswith("output.features.")}
        return {"table": (rows, self.input_width)} | self.lstm_shapes() | outputs


USUAL = Architecture(layers=2, input_width=128, state_width=192, arc_width=128, label_width=64)
FAST = Architecture(layers=2, input_width=96, state_width=96, arc_width=64, label_width=32)
