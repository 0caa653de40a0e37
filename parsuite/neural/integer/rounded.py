"""Weights in 8 bits."""

from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Array, Floats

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
