"""Weights in 8 bits."""

from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Array, Floats

_LARGEST_VALUE = 127
_LARGEST_SCALE = 1e3  # far above a trained network's, and low enough for every score to stay finite


class Rounded(NamedTuple):
    """Numbers in 8 bits. Each row is its integer `values` times its own scale, and each number of a bias is a row."""

    values: Array
    scales: Floats

    @classmethod
    def of(cls, floats: Floats) -> "Rounded":
        rows = floats.reshape(len(floats), -1) if len(floats) else floats.reshape(0, 1)
        return cls.by(floats, (np.abs(rows).max(axis=1) / _LARGEST_VALUE).astype(np.float32))

    @classmethod
    def by(cls, floats: Floats, scales: Floats) -> "Rounded":
        values = np.rint(floats.T / scales.clip(np.finfo(np.float32).tiny)).T
        return cls(np.ascontiguousarray(values, np.int8), scales)

    def floats(self) -> Floats:
        return (self.values.T * self.scales).T

    @classmethod
    def restore(cls, values: Array, scales: Array) -> "Rounded":
        has_types = values.dtype == np.int8 and scales.dtype == np.float32
        if not has_types or scales.shape != values.shape[:1] or not (np.abs(scales) <= _LARGEST_SCALE).all():
            raise ValueError("a table holds something other than 8-bit weights with their scales")
        return cls(values, scales)
