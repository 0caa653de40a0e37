"""The form in which a trained part is saved: JSON values, with arrays among them."""

from typing import Any

import numpy as np

from parsuite.base.arrays import Array, Floats

State = dict[str, Any]


def store_weights(weights: Floats) -> Array:
    return weights.astype(np.float16)


def restore_weights(stored: Array) -> Floats:
    return check_weights(stored).astype(np.float32)


def check_weights(stored: Array) -> Array:
    if stored.dtype != np.float16 or (stored.view(np.uint16) & 0x7C00).max(initial=0) == 0x7C00:
        raise ValueError("a table holds something other than finite weights")
    return stored


def restore_hashes(stored: Array) -> Array:
    if stored.dtype != np.uint32 or stored.ndim != 1:
        raise ValueError("a list of hashes has the wrong type")
    return stored


def restore_strings(stored: object) -> tuple[str, ...]:
    if not isinstance(stored, list | tuple) or not all(stored):
        raise ValueError("a list of names has the wrong type, or an empty name")
    restore_text("".join(stored))
    return tuple(stored)


def restore_text(stored: object) -> str:
    """Accept what may be part of a cell."""
    if not isinstance(stored, str) or "\t" in stored or "\n" in stored or "\r" in stored:
        raise ValueError("a piece of text has the wrong type, or holds a tab or a line break")
    return stored.encode().decode()  # half a surrogate pair could not be written
