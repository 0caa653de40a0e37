"""From the rows of a network's table to a vector for each word in its sentence. `twin.py` has the same in PyTorch."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Array, Floats, Ints, Longs
from parsuite.neural.integer.products import Activations, Matrix, linear, normalised, pack, rounded, tanh
from parsuite.neural.integer.rounded import Rounded
from parsuite.neural.network.architecture import GATES
from parsuite.runtime.kernel import f32, inner_kernel, u64

_GATE_FACTORS = (0.5, 0.5, 1.0, 0.5)  # sigmoid(x) is (1 + tanh(x / 2)) / 2, so that every gate takes a tanh


class Lstm(NamedTuple):
    """One direction of one layer."""

    width: int
    from_input: Matrix
    from_state: Matrix


def pack_lstm(weights: Mapping[str, Rounded], name: str) -> Lstm:
    from_input, from_state, bias = (weights[f"{name}.{part}"] for part in ("input", "state", "bias"))
    width = len(bias.values) // GATES
    factors = np.repeat(np.array(_GATE_FACTORS, np.float32), width)
    return Lstm(
        width,
        pack(Rounded(from_input.values, from_input.scales * factors), bias.floats() * factors),
        pack(Rounded(from_state.values, from_state.scales * factors), np.zeros_like(factors)),
    )


@inner_kernel
def summed_rows(values: Array, scales: Floats, rows: Ints) -> Activations:
    """Return the first layer's input for each form, given its rows[form, attribute] of the table."""
    sums = np.zeros((len(rows), values.shape[1]), np.float32)
    for form in range(len(rows)):
        for attribute in range(rows.shape[1]):
            row = rows[form, attribute]
            scale = scales[row]
            for at in range(values.shape[1]):
                sums[form, at] += f32(values[row, at]) * scale
    return normalised(sums)


@inner_kernel
def word_vectors(lstms: tuple[Lstm, ...], inputs: Activations, rows: Longs, offsets: Longs) -> Activations:
    """`rows` has each word's row of the inputs. The longest sentence must come first, and the shortest last."""
    states = np.zeros((len(rows), 2 * lstms[0].width), np.float32)
    for number, lstm in enumerate(lstms):
        is_backward = number % 2 == 1
        _add_states(lstm, inputs, rows, offsets, is_backward, states)
        if is_backward:
            inputs = normalised(states)
            rows = np.arange(len(rows))
    return inputs


@inner_kernel
def _add_states(lstm: Lstm, inputs: Activations, rows: Longs, offsets: Longs, is_backward: bool, sums: Floats) -> None:
    """All sentences take a step together, so that it is a product of matrices."""
    count = len(offsets) - 1
    sentences = np.arange(count)
    words = np.empty(count, np.int64)
    word_rows = np.empty(count, np.int64)
    cells = np.zeros((count, lstm.width), np.float32)
    states = np.zeros((count, lstm.width), np.float32)
    first_column = u64(is_backward * lstm.width)
    for step in range(offsets[1] - offsets[0]):
        while offsets[count] - offsets[count - 1] <= step:
            count -= 1
        for sentence in range(count):
            words[sentence] = offsets[sentence + 1] - 1 - step if is_backward else offsets[sentence] + step
            word_rows[sentence] = rows[words[sentence]]
        gates = linear(lstm.from_input, inputs, word_rows[:count])
        recurrent = linear(lstm.from_state, rounded(states[:count], lstm.width), sentences[: count if step else 0])
        _update(gates, recurrent, cells, states)
        for sentence in range(count):
            word = words[sentence]
            for at in range(u64(lstm.width)):
                sums[word, first_column + at] += states[sentence, at]


@inner_kernel
def _update(gates: Floats, recurrent: Floats, cells: Floats, states: Floats) -> None:
    """`recurrent` is empty at the first step. The loops are kept short, as the compiler then works on many lanes."""
    width = u64(cells.shape[1])
    half = f32(0.5)
    forget = width
    cell = u64(2) * width
    output = u64(3) * width
    for row in range(len(gates)):
        if len(recurrent):
            for at in range(gates.shape[1]):
                gates[row, at] += recurrent[row, at]
        for at in range(gates.shape[1]):
            gates[row, at] = tanh(gates[row, at])
        for at in range(width):
            kept = (half + half * gates[row, forget + at]) * cells[row, at]
            cells[row, at] = kept + (half + half * gates[row, at]) * gates[row, cell + at]
        for at in range(width):
            states[row, at] = (half + half * gates[row, output + at]) * tanh(cells[row, at])
