"""The table that holds a model's weights.

A feature is an index into it. A model with labels reads a row of weights that starts there. Rows overlap,
which costs little because most of a row stays zero. The first `row_width` weights are never learnt, so a
feature is masked by pointing it at index 0.

Waiting for weights is most of a model's time, so a trained table has one byte for each, and stays in the
processor's cache. Only a learner's own copy holds floats.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Array, Floats
from parsuite.learn.stored import State
from parsuite.runtime.intrinsics import LANES

MASKED = 0

_MOST_UNITS = 127
_MOST_BITS = 30
_LARGEST_UNIT = 1e3


class WeightTable(NamedTuple):
    weights: Array  # row_width + 2 ** bits + row_width + LANES of them, each so many times the `unit`
    unit: float
    bits: int
    row_width: int

    def floats(self) -> Floats:
        return self.weights * np.float32(self.unit)

    def holding(self, weights: Floats) -> "WeightTable":
        """Round the weights to bytes."""
        unit = np.float32(max(weights.max(), -weights.min()) / _MOST_UNITS or 1)
        return self._replace(weights=np.rint(weights / unit).astype(np.int8), unit=float(unit))

    def widened(self, row_width: int) -> "WeightTable":
        return self._replace(weights=np.pad(self.weights, row_width - self.row_width), row_width=row_width)

    def state(self) -> State:
        return {"weights": self.weights, "unit": self.unit}


def new_table(bits: int, row_width: int = 1) -> WeightTable:
    return WeightTable(np.zeros(2**bits + 2 * row_width + LANES, np.int8), 1.0, bits, row_width)


def restore_table(state: State, row_width: int = 1) -> WeightTable:
    """Refuse a size at which a kernel could read outside the table."""
    weights, unit = state["weights"], float(state["unit"])
    size = weights.size - 2 * row_width - LANES
    if weights.dtype != np.int8 or weights.ndim != 1 or not 2 <= size <= 2**_MOST_BITS or size & (size - 1):
        raise ValueError("a table of weights has the wrong type or size")
    if not 0 < unit < _LARGEST_UNIT:
        raise ValueError("a table of weights has an impossible unit")
    return WeightTable(weights.copy(), unit, size.bit_length() - 1, row_width)


def table_for(items: int, templates: Sequence[str], row_width: int = 1) -> WeightTable:
    """Size a table by what it will learn, so that a small treebank gives a small model."""
    places = items * (len(templates) // 3 + min(row_width // 100, 8))
    return new_table(int(np.clip(places.bit_length(), 17, 24)), row_width)


def mean_table(tables: Sequence[WeightTable]) -> WeightTable:
    return tables[0].holding(np.asarray(sum(table.floats() for table in tables)) / len(tables))
