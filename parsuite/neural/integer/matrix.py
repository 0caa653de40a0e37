"""A linear layer's weights, laid out in the order in which a tile reads them."""

from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Array, Floats, Ints
from parsuite.neural.integer.paths import GROUP, PATHS, chosen_path
from parsuite.neural.integer.rounded import Rounded
from parsuite.neural.integer.tile import RUN, STEP

ZERO = 64  # the byte that stands for 0: inputs have no sign, as AVX2 needs
BLOCK = 64  # outputs are made up to a multiple of this, which every path's panel divides

_CACHE_LINE = 64  # bytes
_RUN_LIMIT = (2**15 - 1) // ZERO  # for the sizes of the weights whose products go into one 16-bit sum
_COARSER = 1.02


class Matrix(NamedTuple):
    """`packed[panel, group]` has, for each of the outputs that a tile fills, the weights of one group of inputs.

    `run_starts[panel, run]` has the starts of the 16-bit sums. It is empty unless the path and the weights allow those.
    """

    path: int
    packed: Array
    run_starts: Array
    starts: Ints  # of the whole sums
    scales: Floats
    biases: Floats


def pack(weights: Rounded, biases: Floats, *, input_bits: int = 7, path_name: str | None = None) -> Matrix:
    """Either the inputs or the weights must have 7 bits. The sums start so that an input of ZERO adds nothing.

    So a 16-bit sum may wrap on its way, as long as it ends within its range.
    """
    name = path_name or chosen_path()
    path = PATHS[name]
    more_outputs = -weights.values.shape[0] % BLOCK
    values = np.pad(weights.values, ((0, more_outputs), (0, -weights.values.shape[1] % STEP)))
    panels = values.shape[0] // path.columns
    groups = values.shape[1] // GROUP
    by_group = values.reshape(panels, path.columns, groups, GROUP).swapaxes(1, 2)
    packed = aligned(by_group).reshape(panels, groups, path.columns * GROUP)
    starts = -ZERO * values.sum(axis=1, dtype=np.int32)
    run_starts = np.zeros((0, 0, 0), np.int16)
    if path.add_pairs and input_bits == 7 and values.size and _run_sizes(values).max() <= _RUN_LIMIT:
        by_run = (-ZERO * _run_totals(values.astype(np.int32))).reshape(panels, path.columns, -1, 2).swapaxes(1, 2)
        run_starts = aligned(by_run.astype(np.int16)).reshape(panels, -1, 2 * path.columns)
        starts[:] = 0
    scales, biases = (np.pad(row, (0, more_outputs)).astype(np.float32) for row in (weights.scales, biases))
    return Matrix(list(PATHS).index(name), packed, run_starts, starts, scales, biases)


def rounded_for_runs(weights: Floats) -> Rounded:
    """Round a matrix just coarsely enough for 16-bit sums, which leaves each row between 6 and 7 bits."""
    scales = np.maximum(Rounded.of(weights).scales, _run_totals(np.abs(weights)).max(axis=(1, 2)) / _RUN_LIMIT)
    while (too_large := _run_sizes((rounded := Rounded.by(weights, scales)).values) > _RUN_LIMIT).any():
        scales[too_large] *= _COARSER
    return rounded


def _run_sizes(values: Array) -> Ints:
    return _run_totals(np.abs(values, dtype=np.int32)).max(axis=(1, 2))


def _run_totals(weights: Array) -> Array:
    """Return totals[output, run, half] of the weights whose products go into each 16-bit sum."""
    padded = np.pad(weights, ((0, 0), (0, -weights.shape[1] % (RUN * GROUP))))
    return np.einsum("orghw->orh", padded.reshape(len(weights), -1, RUN, 2, 2))


def aligned(array: Array) -> Array:
    """Return a copy that starts at a cache line, so that no load of a whole register needs two lines."""
    room = np.empty(array.nbytes + _CACHE_LINE, np.uint8)
    start = -room.ctypes.data % _CACHE_LINE
    copy = room[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy
