"""The network's forward pass in PyTorch, for training. `lstm.py` has the same in 8 bits."""

from collections.abc import Callable, Mapping

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from parsuite.base.arrays import Ints, Longs, owners_of
from parsuite.neural.network.architecture import DIRECTIONS, Architecture


def summed_rows(table: Tensor, rows: Ints) -> Tensor:
    """Return each word's sum of its rows[word, attribute]. The table's gradient is sparse, and has each row once."""
    used, places = np.unique(rows, return_inverse=True)
    vectors = functional.embedding(torch.from_numpy(used).long(), table, sparse=True)
    return functional.embedding_bag(torch.from_numpy(places.reshape(rows.shape)), vectors, mode="sum")


def word_vectors(
    architecture: Architecture,
    weights: Mapping[str, Tensor],
    inputs: Tensor,
    offsets: Longs,
    dropout: Callable[[Tensor], Tensor] = lambda states: states,
) -> Tensor:
    """Return vectors[word, width] for inputs[word, width]. `dropout` is given states[place, sentence, width]."""
    lengths = np.diff(offsets)
    owners = owners_of(offsets)
    places = np.arange(lengths.max())[:, None]
    sentences = np.arange(len(lengths))
    states = functional.embedding(torch.from_numpy(offsets[:-1] + np.minimum(places, lengths - 1)), inputs)
    # Each sentence is reversed within its own length, so that both directions meet the padding last.
    mirror = torch.from_numpy(np.where(places < lengths, lengths - 1 - places, places) * len(lengths) + sentences)

    def reverse(padded: Tensor) -> Tensor:
        return functional.embedding(mirror, padded.flatten(0, 1))

    for layer in range(architecture.layers):
        given = dropout(_normalised(states))
        forward, backward = (f"lstm.{layer}.{direction}" for direction in DIRECTIONS)
        outputs = torch.cat([_lstm(weights, forward, given), reverse(_lstm(weights, backward, reverse(given)))], dim=2)
        states = states + outputs if layer else outputs
    unpadded = (np.arange(len(inputs)) - offsets[owners]) * len(lengths) + owners
    return functional.embedding(torch.from_numpy(unpadded), dropout(_normalised(states)).flatten(0, 1))


def _normalised(states: Tensor) -> Tensor:
    return functional.rms_norm(states.float(), states.shape[-1:], eps=1e-8)


def _lstm(weights: Mapping[str, Tensor], name: str, inputs: Tensor) -> Tensor:
    from_input, from_state, bias = (weights[f"{name}.{part}"] for part in ("input", "state", "bias"))
    start = torch.zeros(1, inputs.shape[1], from_state.shape[1])
    return torch.lstm(
        inputs,
        (start, start),
        [from_input, from_state, bias, torch.zeros_like(bias)],
        has_biases=True,
        num_layers=1,
        dropout=0.0,
        train=torch.is_grad_enabled(),
        bidirectional=False,
        batch_first=False,
    )[0]
