"""The words of a batch as features see them: attributes laid out with room around each sentence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from parsuite.base.arrays import Array, Hashes, Ints, Longs, items_of, offsets_of, owners_of
from parsuite.runtime.kernel import kernel, u64

REACH = 3  # how far a template may look to either side of a word
_OUTSIDE, _ROOT = 0x2545F491, 0x6C8E9CF5


@dataclass(frozen=True)
class Grid:
    """Any hash per word can be an attribute: spelling, a tag, a cluster, or another model's guess.

    In `stack`'s result a sentence takes REACH empty places, one for its root, and one for each word. One
    more comes first, so that templates can also look around the place before a root, which stands for no word.
    """

    offsets: Longs
    attributes: Mapping[str, Hashes]

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, name: str) -> Hashes:
        return self.attributes[name]

    @property
    def word_count(self) -> int:
        return int(self.offsets[-1])

    @cached_property
    def roots(self) -> Ints:
        """The place of each sentence's root. Word `i` of the sentence is `i` places on."""
        return (self.offsets[:-1] + (REACH + 1) * np.arange(len(self)) + REACH + 1).astype(np.int32)

    @cached_property
    def places(self) -> Ints:
        """The place of each word."""
        return (np.arange(self.word_count) + (REACH + 1) * (owners_of(self.offsets) + 1) + 1).astype(np.int32)

    def adding(self, attributes: Mapping[str, Hashes]) -> "Grid":
        grid = Grid(self.offsets, {**self.attributes, **attributes})
        vars(grid).update(roots=self.roots, places=self.places)  # which need not be worked out again
        return grid

    def select(self, sentences: Array) -> "Grid":
        words = items_of(self.offsets, sentences)
        offsets = offsets_of(np.diff(self.offsets)[sentences])
        return Grid(offsets, {name: values[words] for name, values in self.attributes.items()})

    def stack(self, names: Sequence[str]) -> Hashes:
        """Return words[attribute, place]."""
        rows = np.array([self.attributes[name] for name in names], np.uint32).reshape(len(names), self.word_count)
        return _spread(rows, self.offsets)


@kernel
def _spread(rows: Hashes, offsets: Longs) -> Hashes:
    words = np.empty((len(rows), rows.shape[1] + (REACH + 1) * len(offsets)), np.uint32)
    for row in range(len(rows)):
        words[row, 0] = _OUTSIDE
        place = 1
        for sentence in range(len(offsets)):
            for _ in range(REACH):
                words[row, place] = _OUTSIDE
                place += 1
            if sentence + 1 < len(offsets):
                words[row, place] = _ROOT
                place += 1
                for word in range(offsets[sentence], offsets[sentence + 1]):
                    words[row, u64(place)] = rows[row, u64(word)]
                    place += 1
    return words
