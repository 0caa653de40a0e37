"""The outputs for raw text: whether a token, a sentence or a word inside a token ends after a character."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from parsuite.base.arrays import Array
from parsuite.neural.scorer import linear
from parsuite.neural.transformer.raw_windows import RawText, Reading


def boundary_odds(weights: Mapping[str, Tensor], text: RawText, reading: Reading, states: Tensor) -> Tensor:
    """Return odds[character, kind of end], in logs, from the encoder's `states` for the subwords of the `reading`."""
    own, following, rows = (
        torch.from_numpy(indices).to(states.device)
        for indices in (reading.own, reading.next, text.rows[reading.characters])
    )
    as_own, as_next = linear(weights, "output.boundary_subwords", states).float().chunk(2, dim=1)
    hidden = as_own.index_select(0, own) + as_next.index_select(0, following)
    hidden = hidden + functional.embedding(rows, weights["output.boundary_characters"]).sum(dim=1)
    return linear(weights, "output.boundary", functional.gelu(hidden)).float()


def boundary_loss(odds: Tensor, truth: Array) -> Tensor:
    """Return the summed cross entropy. `truth` has -1 where nothing is to be decided."""
    wanted = torch.from_numpy(truth.astype(np.float32)).to(odds.device)
    losses = functional.binary_cross_entropy_with_logits(odds, wanted.clamp(min=0), reduction="none")
    return (losses * (wanted >= 0)).sum()
