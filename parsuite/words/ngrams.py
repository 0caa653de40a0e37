"""An n-gram language model with interpolated Kneser-Ney smoothing (Chen and Goodman 1999)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Array, Doubles, Longs, owners_of, places_in
from parsuite.corpus.column import Column

_START, _END, _UNKNOWN, _FIRST_WORD = range(4)
_DISCOUNT = 0.75


class _Order(NamedTuple):
    """The n-grams of one length. A key joins a word to the number of the shorter gram that precedes it."""

    keys: Longs
    counts: Longs
    context_totals: Array  # by the number of the context
    context_types: Longs


@dataclass(frozen=True, eq=False)
class NgramModel:
    """Words that the training text lacks share the probability of one unknown word."""

    vocabulary: tuple[str, ...]
    orders: tuple[_Order, ...]

    @classmethod
    def of(cls, words: Column, offsets: Longs, order: int = 3, vocabulary: tuple[str, ...] = ()) -> "NgramModel":
        """Two models are comparable only if they share a `vocabulary`, which must hold all the words."""
        vocabulary = vocabulary or words.compact().values
        stream, predicted = _padded(words.codes_in(vocabulary), offsets, order)
        size = len(vocabulary) + _FIRST_WORD
        grams, keys = [np.zeros_like(stream)], []
        for _ in range(order):
            distinct, numbers = np.unique(np.roll(grams[-1], 1) * size + stream, return_inverse=True)
            keys.append(distinct)
            grams.append(numbers)
        orders = []
        for length in range(1, order + 1):
            # Below the top order a gram counts once for each word that it follows.
            once = np.unique(grams[length + 1][predicted], return_index=True)[1] if length < order else slice(None)
            counts = np.bincount(grams[length][predicted][once], minlength=len(keys[length - 1]))
            contexts, known = keys[length - 1] // size, int(grams[length - 1].max()) + 1
            types = np.bincount(contexts[counts > 0], minlength=known)
            orders.append(_Order(keys[length - 1], counts, np.bincount(contexts, counts, known), types))
        return cls(vocabulary, tuple(orders))

    def log_probabilities(self, words: Column, offsets: Longs) -> Doubles:
        """Return the natural logarithm of each sentence's probability, its end included."""
        stream, predicted = _padded(words.codes_in(self.vocabulary), offsets, len(self.orders))
        size = len(self.vocabulary) + _FIRST_WORD
        probabilities = np.full(len(stream), 1 / (size - 1))  # anything but the start can follow
        grams = np.zeros_like(stream)
        for keys, counts, context_totals, context_types in self.orders:
            contexts = np.roll(grams, 1)
            grams = places_in(keys, contexts * size + stream)
            totals = np.where(contexts >= 0, context_totals[contexts], 0)
            own = np.where(grams >= 0, counts[grams] - _DISCOUNT, 0).clip(0)
            smoothed = own + _DISCOUNT * context_types[contexts] * probabilities
            np.divide(smoothed, totals, out=probabilities, where=totals > 0)
        sentences = owners_of(offsets + np.arange(len(offsets)))
        return np.bincount(sentences, np.log(probabilities[predicted]), len(offsets) - 1).astype(np.float64)

    def perplexities(self, words: Column, offsets: Longs) -> Doubles:
        """Return each sentence's perplexity per word, counting its end as a word."""
        return np.exp(-self.log_probabilities(words, offsets) / (np.diff(offsets) + 1))


def _padded(codes: Array, offsets: Longs, order: int) -> tuple[Longs, Longs]:
    """Return the words with start and end marks, and the places of all but the start marks."""
    sentences = np.arange(len(offsets) - 1)
    stream = np.full(len(codes) + order * len(sentences), _START, np.int64)
    stream[np.arange(len(codes)) + order * owners_of(offsets) + order - 1] = np.where(
        codes < 0, _UNKNOWN, codes + _FIRST_WORD
    )
    stream[offsets[1:] + order * sentences + order - 1] = _END
    return stream, np.flatnonzero(stream != _START)
