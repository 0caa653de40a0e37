"""How far a network's scores are from the annotation, or from a teacher's labels."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from parsuite.base.arrays import Array, Floats, Longs, items_of, offsets_of
from parsuite.corpus.sentences import Sentences
from parsuite.neural.inventory import Inventory, gold_labels
from parsuite.neural.scorer import Scorer

_TAG_SHARE = 0.5  # what a tag column's loss counts beside that of heads or relations
_IMITATION_WEIGHT = 4


class Loss:
    """Cross entropy over whatever is annotated. Each sentence's counts by its weight."""

    def __init__(self, sentences: Sentences, weights: Floats, inventory: Inventory, *, parses: bool) -> None:
        labels = gold_labels(sentences)
        self._gold = {name: labels[name].codes_in(label) for name, label in inventory.labels.items()}
        self._sentences = sentences
        self._word_weights = np.repeat(weights, sentences.lengths)
        self._parses = parses

    def __call__(self, scorer: Scorer, words: Tensor, batch: Longs) -> Tensor:
        """Return the sum over a `batch` of the sentences, whose vectors are `words`."""
        items = items_of(self._sentences.offsets, batch)
        lengths = self._sentences.lengths[batch]
        offsets = offsets_of(lengths)
        heads = self._sentences.heads[items]
        losses = [
            _TAG_SHARE * _cross_entropy(scorer.tags(name, words), self._gold[name][items])
            for name in scorer.inventory.tag_columns
        ]
        if self._parses:
            losses.append(_cross_entropy(scorer.arcs(words, offsets), heads))
        if "deprel" in self._gold:
            head_indices = np.where(heads > 0, np.repeat(offsets[:-1], lengths) + heads - 1, -1)
            losses.append(_cross_entropy(scorer.relations(words, head_indices), self._gold["deprel"][items]))
        return (torch.stack(losses) * torch.from_numpy(self._word_weights[items]).to(words.device)).sum()


class Imitation:
    """The squared distance from a teacher's `vectors` of the last words, which tell more than its labels do."""

    def __init__(self, sentences: Sentences, weights: Floats, vectors: Array) -> None:
        self._offsets = sentences.offsets
        self._first = sentences.word_count - len(vectors)
        self._vectors = vectors
        self._word_weights = _IMITATION_WEIGHT * np.repeat(weights, sentences.lengths)

    def __call__(self, guesses: Tensor, batch: Longs) -> Tensor:
        """Return the sum over a `batch` of the sentences, given a guess at each word's vector."""
        items = items_of(self._offsets, batch)
        wanted = torch.from_numpy(self._vectors[np.maximum(items - self._first, 0)]).float()
        weights = torch.from_numpy(self._word_weights[items] * (items >= self._first))
        return ((guesses.float() - wanted).square().mean(dim=1) * weights).sum()


def _cross_entropy(scores: Tensor, gold: Array) -> Tensor:
    """A word that is not annotated has -1 in `gold`, and no loss."""
    wanted = torch.from_numpy(gold).to(scores.device).long()
    return functional.cross_entropy(scores.float(), wanted, ignore_index=-1, reduction="none")
