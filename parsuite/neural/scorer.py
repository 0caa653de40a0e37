"""Scores for tags, arcs and relations, from a vector for each word. Arcs are biaffine (Dozat and Manning 2017)."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from parsuite.arrays import Array, Longs
from parsuite.neural.architecture import ARC_WIDTH, DISTANCES, LABEL_WIDTH, REACH
from parsuite.neural.encoder import linear
from parsuite.neural.inventory import Inventory


@dataclass(frozen=True, eq=False)
class Scorer:
    weights: Mapping[str, Tensor]
    inventory: Inventory

    def tags(self, name: str, words: Tensor) -> Tensor:
        """Return scores[word, label]. A FEATS label also gets those of its features, which rare labels share."""
        scores = self._linear(name, words)
        if name == "feats":
            return scores + self._linear("features", words) @ self._tensor(self.inventory.features).T
        return scores

    def arcs(self, words: Tensor, offsets: Longs) -> Iterator[Tensor]:
        """Yield each sentence's scores[word, head], where head 0 is the root."""
        lengths = np.diff(offsets).tolist()
        dependents = self._linear("arc", functional.gelu(self._linear("arc_dependent", words)))
        root, *heads = functional.gelu(self._linear("arc_head", self._after_root(words))).split([1, *lengths])
        for own, candidates in zip(dependents.split(lengths), heads, strict=True):
            queries, by_distance = own.split([ARC_WIDTH, DISTANCES], dim=1)
            places = np.arange(len(own) + 1)
            distances = self._tensor(_distance_classes(places, places[1:, None]))
            scores = queries @ torch.cat([root, candidates]).T / ARC_WIDTH**0.5 + by_distance.gather(1, distances)
            yield scores.masked_fill(self._tensor(places == places[1:, None]), -1e4)

    def relations(self, words: Tensor, heads: Longs) -> Tensor:
        """Return scores[word, label], where `heads` are indices into `words`, with -1 for the root."""
        as_head = self._after_root(words).index_select(0, self._tensor(heads + 1))
        own_sum, own_product = self._linear("label_dependent", words).split(LABEL_WIDTH, dim=1)
        head_sum, head_product = self._linear("label_head", as_head).split(LABEL_WIDTH, dim=1)
        classes = self._tensor(_distance_classes(heads + 1, np.arange(len(heads)) + 1))
        summed = own_sum + head_sum + self.weights["output.label_distance"].index_select(0, classes)
        return self._linear("deprel", torch.cat([functional.gelu(summed), own_product * head_product.tanh()], dim=1))

    def _after_root(self, words: Tensor) -> Tensor:
        return torch.cat([self.weights["output.root"], words])

    def _linear(self, name: str, inputs: Tensor) -> Tensor:
        return linear(self.weights, f"output.{name}", inputs)

    def _tensor(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(next(iter(self.weights.values())).device)


def _distance_classes(heads: Longs, dependents: Longs) -> Longs:
    """Number the heads by how far they lie from their words. The root has the number of no distance."""
    return ((heads - dependents) * (heads > 0)).clip(-REACH, REACH) + REACH
