"""From the rows of a network's table to a vector for each word in its sentence. `twin.py` has the same in PyTorch."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Floats, Ints, Longs
from parsuite.neural.integer.matrix import Matrix, pack
from parsuite.neural.integer.products import Activations, multiply, normalise, room_for, room_to_round, round_row, tanh
from parsuite.neural.integer.rounded import Rounded
from parsuite.neural.integer.tile import ROWS
from parsuite.neural.network.architecture import GATES
from parsuite.runtime.kernel import f32, i64, inner_kernel, kernel, u64

_GATE_FACTORS = (0.5, 0.5, 1.0, 0.5)  # sigmoid(x) is (1 + tanh(x / 2)) / 2, so that every gate takes a tanh
_GROUP_SENTENCES = 32  # enough to fill the tiles, and few enough for their states to stay in the processor's cache


class Lstm(NamedTuple):
    """One direction of one layer."""

    width: int
    from_input: Matrix
    from_state: Matrix


class Batch(NamedTuple):
    """Sentences, the longest first. `forms` has each word's number among the `rows`."""

    rows: Ints  # of the table, as [form, attribute], the commonest form first
    common: int  # so many forms have their first product worked out only once
    forms: Longs
    offsets: Longs


def pack_lstm(weights: Mapping[str, Rounded], name: str) -> Lstm:
    from_input, from_state, bias = (weights[f"{name}.{part}"] for part in ("input", "state", "bias"))
    width = len(bias.values) // GATES
    factors = np.repeat(np.array(_GATE_FACTORS, np.float32), width)
    return Lstm(
        width,
        pack(Rounded(from_input.values, from_input.scales * factors), bias.floats() * factors),
        pack(Rounded(from_state.values, from_state.scales * factors), np.zeros_like(factors)),
    )


@kernel
def word_vectors(table: Rounded, lstms: tuple[Lstm, ...], root: Floats, batch: Batch) -> Activations:
    """Return the root's vector, and then each word's.

    One kernel does a whole batch, as a thread that returned sooner would wait for the GIL each time.
    """
    width = 2 * lstms[0].width
    vectors = room_to_round(1 + len(batch.forms), width)
    round_row(root, i64(0), width, vectors)
    forms = _summed_rows(table, batch.rows)
    # The products of the common forms, for one direction and for the other, and then room for those of a group's words.
    room = 2 * batch.common
    most_words = batch.offsets[min(_GROUP_SENTENCES, len(batch.offsets) - 1)]
    products = room_for(lstms[0].from_input, room + most_words + ROWS)
    for direction in range(2):
        multiply(lstms[direction].from_input, forms, np.arange(batch.common), products[direction * batch.common :])
    rows = np.empty(most_words, np.int64)  # of the products
    wanted = np.empty(most_words, np.int64)
    for first in range(0, len(batch.offsets) - 1, _GROUP_SENTENCES):
        offsets = batch.offsets[first : first + _GROUP_SENTENCES + 1]
        start = offsets[0]
        words = Activations(vectors.values[1 + start :], vectors.scales[1 + start :])
        states = np.zeros((offsets[-1] - start, width), np.float32)
        for number in range(len(lstms)):
            direction = number % 2
            count = 0
            for word in range(len(states)):
                form = batch.forms[start + word]
                if number < 2 and form < batch.common:
                    rows[word] = direction * batch.common + form
                else:
                    rows[word] = room + count
                    wanted[count] = form if number < 2 else word
                    count += 1
            multiply(lstms[number].from_input, forms if number < 2 else words, wanted[:count], products[room:])
            _add_states(lstms[number], products, rows, offsets, direction == 1, states)
            if direction == 1:
                normalise(states, words)
    return vectors


@inner_kernel
def _summed_rows(table: Rounded, rows: Ints) -> Activations:
    """Return the first layer's input for each form."""
    values, scales = table
    sums = np.zeros((len(rows), values.shape[1]), np.float32)
    for form in range(len(rows)):
        for attribute in range(rows.shape[1]):
            row = rows[form, attribute]
            scale = scales[row]
            for at in range(values.shape[1]):
                sums[form, at] += f32(values[row, at]) * scale
    inputs = room_to_round(len(sums), sums.shape[1])
    normalise(sums, inputs)
    return inputs


@inner_kernel
def _add_states(lstm: Lstm, products: Floats, rows: Longs, offsets: Longs, is_backward: bool, sums: Floats) -> None:
    """All sentences take a step together, so that it is a product of matrices."""
    count = len(offsets) - 1
    width = u64(lstm.width)
    sentences = np.arange(count)
    cells = np.zeros((count, lstm.width), np.float32)
    states = np.zeros((count, lstm.width), np.float32)
    rounded = room_to_round(count, lstm.width)
    recurrent = np.zeros((count + ROWS, len(lstm.from_state.scales)), np.float32)
    first_column = u64(is_backward * lstm.width)
    for step in range(offsets[1] - offsets[0]):
        while offsets[count] - offsets[count - 1] <= step:
            count -= 1
        if step:
            multiply(lstm.from_state, rounded, sentences[:count], recurrent)
        for sentence in range(count):
            word = (offsets[sentence + 1] - 1 - step if is_backward else offsets[sentence] + step) - offsets[0]
            _update(products, rows[word], recurrent, cells, states, sentence)
            round_row(states, sentence, lstm.width, rounded)
            for at in range(width):
                sums[word, first_column + at] += states[sentence, at]


@inner_kernel
def _update(products: Floats, row: int, recurrent: Floats, cells: Floats, states: Floats, sentence: int) -> None:
    """The state has a loop of its own, as its tanh would have to wait for the cell's."""
    width = u64(cells.shape[1])
    half = f32(0.5)
    forget = width
    cell = u64(2) * width
    output = u64(3) * width
    for at in range(width):
        let_in = half + half * tanh(products[row, at] + recurrent[sentence, at])
        kept = half + half * tanh(products[row, forget + at] + recurrent[sentence, forget + at])
        offered = tanh(products[row, cell + at] + recurrent[sentence, cell + at])
        cells[sentence, at] = kept * cells[sentence, at] + let_in * offered
    for at in range(width):
        let_out = half + half * tanh(products[row, output + at] + recurrent[sentence, output + at])
        states[sentence, at] = let_out * tanh(cells[sentence, at])
