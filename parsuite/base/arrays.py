"""Names for the kinds of array that pass between modules, and small operations on them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Bools = NDArray[np.bool_]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Hashes = NDArray[np.uint32]
Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Interval = tuple[float, float]


def offsets_of(lengths: Array | list[int]) -> Longs:
    """Return where each run starts, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    offsets[1:] = lengths
    return np.add.accumulate(offsets, out=offsets)


def lengths_of(offsets: Longs) -> Longs:
    """np.diff costs more for each call, which matters for one short sentence."""
    return offsets[1:] - offsets[:-1]


def owners_of(offsets: Longs) -> Longs:
    """Return, for each item, the number of the run that holds it."""
    return np.arange(len(offsets) - 1).repeat(lengths_of(offsets))


def items_of(offsets: Longs, runs: Array) -> Longs:
    """Return the items of the given runs, in that order."""
    return spanned(offsets[runs], offsets[runs + 1])


def spanned(starts: Longs, ends: Longs) -> Longs:
    """Return the numbers from each start up to its end, one span after another."""
    offsets = offsets_of(lengths := ends - starts)
    return (starts - offsets[:-1]).repeat(lengths) + np.arange(offsets[-1])


def batch_bounds(offsets: Longs, items: int) -> list[tuple[int, int]]:
    """Divide the runs into batches of about so many items. Return each batch's first run, and the end of its last."""
    if len(offsets) > 1 and offsets[-2] < items:
        return [(0, len(offsets) - 1)]
    firsts = run_starts(offsets[:-1] // items).tolist()
    return list(pairwise([*firsts, len(offsets) - 1]))


# On one short sentence, most of the time of np.roll and np.isin goes to starting them. These start sooner.
def previous(values: Array) -> Array:
    """Return the item before each, with the last before the first."""
    return np.concatenate((values[-1:], values[:-1]))


def following(values: Array) -> Array:
    """Return the item after each, with the first after the last."""
    return np.concatenate((values[1:], values[:1]))


def is_among(values: Array, few: Array) -> Bools:
    ordered = np.sort(few)
    return ordered.searchsorted(values, "left") < ordered.searchsorted(values, "right")


def places_in(ordered: Array, values: Array) -> Longs:
    """Return where each value stands in a sorted array, or -1 if it is not there."""
    if not len(ordered):
        return np.full(values.shape, -1)
    places = np.minimum(ordered.searchsorted(values), len(ordered) - 1)
    return np.where(ordered[places] == values, places, -1)


def shared_length(first: Sequence[object], second: Sequence[object]) -> int:
    """Return how many items two sequences start with alike."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((at for at, (one, other) in pairs if one != other), min(len(first), len(second)))


def first_to_reach(order: Longs, sizes: Array, total: float) -> Longs:
    """Return the start of the `order` whose items' sizes add up to the `total`, or else all of it."""
    return order[: np.searchsorted(np.cumsum(sizes[order]), total) + 1]


def run_starts(numbers: Array) -> Longs:
    """Return where each run of equal numbers starts. None may be negative."""
    return np.flatnonzero(np.diff(numbers, prepend=-1))
