"""The encoder's forward pass (Devlin et al. 2019), over windows that are packed without padding.

It is written out here, and not taken from `transformers`, so that a saved model outlives that package's versions,
and so that no time goes to padding.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import groupby

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from parsuite.base.arrays import Longs, batch_bounds, owners_of
from parsuite.corpus.column import Column
from parsuite.neural.transformer.weights import EMBEDDINGS, TransformerWeights

SUBWORDS_PER_PASS = 512  # more would not stay in the processor's cache
_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "gelu": functional.gelu,
    "gelu_new": partial(functional.gelu, approximate="tanh"),
    "relu": functional.relu,
}

Linear = Callable[[str, Tensor], Tensor]


@dataclass(frozen=True, eq=False)
class Encoder:
    """The embeddings are never trained, and stay in the CPU's memory. `linear` applies a layer by its name."""

    network: TransformerWeights
    weights: Mapping[str, Tensor]
    linear: Linear

    def word_vectors(self, forms: Column, sentences: Longs) -> Tensor:
        """Return vectors[word, width]."""
        ids, offsets, firsts, lasts = self.network.subwords.windows(forms, sentences, self.network.architecture.window)
        passes = (offsets[start : end + 1] for start, end in batch_bounds(offsets, SUBWORDS_PER_PASS))
        states = torch.cat([self.subword_vectors(ids[bounds[0] : bounds[-1]], bounds - bounds[0]) for bounds in passes])
        return words_among(states, firsts, lasts)

    def subword_vectors(self, ids: Longs, offsets: Longs) -> Tensor:
        """Return vectors[subword, width]. It is fastest if the windows are in order of length."""
        architecture = self.network.architecture
        subwords, positions = (self.network.weights[name] for name in EMBEDDINGS)
        embedded = subwords[ids].astype(np.float32) + positions[np.arange(len(ids)) - offsets[owners_of(offsets)]]
        states = self._norm("input_norm", torch.from_numpy(embedded).to(self.weights["input_norm.bias"].device))
        if architecture.embedding_width:
            states = self.linear("input_projection", states)
        attend = self._attention(offsets, states.device)
        for number in range(architecture.layers):
            layer = f"layer.{number}."
            attended = attend(self.linear(layer + "attention_in", states))
            states = self._norm(layer + "attention_norm", states + self.linear(layer + "attention_out", attended))
            inner = _ACTIVATIONS[architecture.activation](self.linear(layer + "inner", states))
            states = self._norm(layer + "output_norm", states + self.linear(layer + "outer", inner))
        return states

    def _attention(self, offsets: Longs, device: torch.device) -> Callable[[Tensor], Tensor]:
        """On a CPU the time goes to arithmetic, and on a GPU to starting each operation."""
        heads = self.network.architecture.attention_heads
        if device.type == "cpu":
            return partial(attention_by_length, offsets=offsets, heads=heads)
        return partial(masked_attention, windows=torch.from_numpy(owners_of(offsets)).to(device), heads=heads)

    def _norm(self, name: str, states: Tensor) -> Tensor:
        scale, shift = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return functional.layer_norm(states, scale.shape, scale, shift, self.network.architecture.norm_epsilon)


def attention_by_length(projected: Tensor, offsets: Longs, heads: int) -> Tensor:
    """Neighbouring windows of the same length go together, so that none needs a mask."""
    groups = [(length, len(list(run))) for length, run in groupby(np.diff(offsets).tolist())]
    parts = projected.float().split([length * count for length, count in groups])
    attended = []
    # In bfloat16, PyTorch would compile a product for each new shape, which takes longer than the product.
    with torch.autocast("cpu", enabled=False):
        for part, (length, count) in zip(parts, groups, strict=True):
            queries, keys, values = part.view(count, length, 3, heads, -1).permute(2, 0, 3, 1, 4)
            # On short sentences this is faster than PyTorch's fused attention.
            mixed = (queries @ keys.mT * queries.shape[-1] ** -0.5).softmax(dim=-1) @ values
            attended.append(mixed.transpose(1, 2).reshape(len(part), -1))
    return torch.cat(attended)


def masked_attention(projected: Tensor, windows: Tensor, heads: int) -> Tensor:
    """All windows go at once. `windows` has the number of each subword's."""
    queries, keys, values = projected.view(1, len(projected), 3, heads, -1).permute(2, 0, 3, 1, 4)
    mixed = functional.scaled_dot_product_attention(queries, keys, values, windows[:, None] == windows)
    return mixed.transpose(1, 2).reshape(len(projected), -1)


def words_among(states: Tensor, firsts: Longs, lasts: Longs) -> Tensor:
    """A word's vector is the mean of those of its first and last subword, where its affixes are."""
    first, last = (states.index_select(0, torch.from_numpy(places).to(states.device)) for places in (firsts, lasts))
    return (first + last) / 2
