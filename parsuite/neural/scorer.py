"""Scores for tags, arcs and relations, from a vector for each word. Arcs are biaffine (Dozat and Manning 2017)."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from parsuite.base.arrays import Array, Longs, owners_of
from parsuite.neural.inventory import Inventory
from parsuite.neural.outputs import DISTANCES, REACH

_IMPOSSIBLE = -1e4


def linear(weights: Mapping[str, Tensor], name: str, inputs: Tensor) -> Tensor:
    return functional.linear(inputs, weights[f"{name}.weight"], weights[f"{name}.bias"])


@dataclass(frozen=True, eq=False)
class Scorer:
    weights: Mapping[str, Tensor]
    inventory: Inventory
    activation: Callable[[Tensor], Tensor] = functional.gelu

    def tags(self, name: str, words: Tensor) -> Tensor:
        """Return scores[word, label]. A FEATS label also gets those of its features, which rare labels share."""
        scores = self._linear(name, words)
        if name == "feats":
            return scores + self._linear("features", words) @ self._tensor(self.inventory.features).T
        return scores

    def arcs(self, words: Tensor, offsets: Longs) -> Tensor:
        """Return scores[word, head], where head 0 is the root. Heads past the end of a word's sentence score lowest."""
        lengths = np.diff(offsets)
        owners = owners_of(offsets)
        places = np.arange(lengths.max() + 1)
        own_places = np.arange(len(words)) - offsets[owners] + 1
        # Each sentence is padded to the longest. These are indices into the root and the words after it.
        padded = self._tensor(np.where((places > 0) & (places <= lengths[:, None]), offsets[:-1, None] + places, 0))
        dependents = self._linear("arc", self.activation(self._linear("arc_dependent", words)))
        queries, by_distance = dependents.split([dependents.shape[1] - DISTANCES, DISTANCES], dim=1)
        heads = self.activation(self._linear("arc_head", self._after_root(words)))
        products = functional.embedding((padded - 1).clamp(min=0), queries) @ functional.embedding(padded, heads).mT
        scores = products.flatten(0, 1).index_select(0, self._tensor(owners * len(places) + own_places))
        distances = self._tensor(_distance_classes(places, own_places[:, None]))
        scores = scores.float() / queries.shape[1] ** 0.5 + by_distance.float().gather(1, distances)
        impossible = (places == own_places[:, None]) | (places > lengths[owners, None])
        return scores.masked_fill(self._tensor(impossible), _IMPOSSIBLE)

    def relations(self, words: Tensor, heads: Longs) -> Tensor:
        """Return scores[word, label], where `heads` are indices into `words`, with -1 for the root."""
        as_head = self._after_root(words).index_select(0, self._tensor(heads + 1))
        own_sum, own_product = self._linear("label_dependent", words).chunk(2, dim=1)
        head_sum, head_product = self._linear("label_head", as_head).chunk(2, dim=1)
        classes = self._tensor(_distance_classes(heads + 1, np.arange(len(heads)) + 1))
        summed = own_sum + head_sum + self.weights["output.label_distance"].index_select(0, classes)
        return self._linear("deprel", torch.cat([self.activation(summed), own_product * head_product.tanh()], dim=1))

    def _after_root(self, words: Tensor) -> Tensor:
        return torch.cat([self.weights["output.root"], words])

    def _linear(self, name: str, inputs: Tensor) -> Tensor:
        return linear(self.weights, f"output.{name}", inputs)

    def _tensor(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(next(iter(self.weights.values())).device)


def _distance_classes(heads: Longs, dependents: Longs) -> Longs:
    """Number the heads by how far they lie from their words. The root has the number of no distance."""
    return ((heads - dependents) * (heads > 0)).clip(-REACH, REACH) + REACH
