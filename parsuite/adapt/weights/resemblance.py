"""Whether any part of a treebank resembles the target. If none does, weights have nothing to favour."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from parsuite.adapt.weights.weighters import WEIGHTERS, Texts, WeighterOptions
from parsuite.base.arrays import Doubles, Longs, first_to_reach
from parsuite.corpus.column import Column
from parsuite.words.ngrams import NgramModel

_SHARES = (0.01, 0.02, 0.05, 0.1, 0.2)
_FEWEST_WORDS = 500
_ALIKE = 0.7
_LEAST_STRENGTH = 1e-9  # training sees even weights, but selection and quantiles still see an order
_LEAST_GAP = 0.3  # in nats a word. With less, the whole treebank is like the target


class Resemblance(NamedTuple):
    """The `closeness` of that `share` of the treebank is 0 for a random part, and 1 for the target's own text."""

    share: float
    closeness: float

    @property
    def strength(self) -> float:
        """How much of their range the weights should use. Where no part is alike, favouring one only costs accuracy."""
        return min(max(self.closeness / _ALIKE, _LEAST_STRENGTH), 1.0)

    def __str__(self) -> str:
        if self.closeness >= _ALIKE:
            return f"About {100 * self.share:.0f} % of the treebank is like the target, so weights may gain."
        return "No part of the treebank is much more like the target than the rest, so expect no gain from weights."


def resemblance(source: Texts, target: Texts, in_context: Callable[[Doubles], Doubles]) -> Resemblance | None:
    """Choose a part by one half of the target, and see how well its words predict the other half's.

    It is set between a random part and the target's own text, each of the same size. None means too little text.
    """
    known, new = (target.select(half) for half in np.array_split(np.arange(target.size), 2))
    sizes = [
        size for share in _SHARES if _FEWEST_WORDS <= (size := share * int(source.offsets[-1])) <= known.offsets[-1]
    ]
    if not sizes or not new.size:
        return None
    vocabulary = Column.join([source.tokens, target.tokens]).compact().values
    best_first = np.argsort(-in_context(WEIGHTERS["ppl-ratio"](source, known, WeighterOptions())), kind="stable")
    random = np.random.default_rng(0)

    def fit(texts: Texts, order: Longs, words: float) -> float:
        part = texts.select(first_to_reach(order, np.diff(texts.offsets), words))
        return float(NgramModel.of(*part, 1, vocabulary).log_probabilities(*new).sum() / new.offsets[-1])

    def of_size(words: float) -> Resemblance:
        usual, own = (fit(texts, random.permutation(texts.size), words) for texts in (source, known))
        return Resemblance(
            words / int(source.offsets[-1]), (fit(source, best_first, words) - usual) / max(own - usual, _LEAST_GAP)
        )

    return max(map(of_size, sizes), key=lambda found: found.closeness)
