"""Which rows of a network's table make up a word. Models depend on the attributes here, and on their keys."""

from dataclasses import dataclass

import numpy as np

from parsuite.base.arrays import Hashes, Ints, places_in
from parsuite.corpus.column import Column
from parsuite.learn.stored import restore_hashes
from parsuite.words.spelling import spelling_attributes

ATTRIBUTES = ("form", "shape", "suffix1", "suffix2", "suffix3", "suffix4", "prefix1", "prefix2", "prefix3")
FORM = 0  # its place among them

_SLOTS = 16  # at least as many as attributes
_FEWEST_USES = 2
_MOST_KEYS = 120_000  # of those that are counted


@dataclass(frozen=True, eq=False)
class TableKeys:
    """The table starts with a row for each attribute's unknown values. Then each of the sorted `keys` has one."""

    keys: Hashes

    @classmethod
    def of(cls, forms: Column, most_keys: int = _MOST_KEYS) -> "TableKeys":
        """Rare values are left out, so that the rows for unknown ones are trained."""
        keys, places = np.unique(keys_of(forms.values), return_inverse=True)
        counts = np.bincount(forms.codes, minlength=len(forms.values))
        uses = np.bincount(places.ravel(), np.repeat(counts, len(ATTRIBUTES)))
        commonest = np.argsort(-uses, kind="stable")[:most_keys]
        return cls(np.sort(keys[commonest[uses[commonest] >= _FEWEST_USES]]))

    def __len__(self) -> int:
        return len(ATTRIBUTES) + len(self.keys)

    def rows(self, keys: Hashes) -> Ints:
        """Return each key's row."""
        places = places_in(self.keys, keys)
        return np.where(places >= 0, len(ATTRIBUTES) + places, keys % _SLOTS).astype(np.int32)

    def including(self, keys: Hashes) -> "TableKeys":
        return TableKeys(np.union1d(self.keys, keys))

    def rows_in(self, other: "TableKeys") -> Ints:
        """Return, for each of its rows, the one that stands for the same in the other."""
        return np.append(np.arange(len(ATTRIBUTES), dtype=np.int32), other.rows(self.keys))

    @classmethod
    def restore(cls, stored: Hashes) -> "TableKeys":
        keys = restore_hashes(stored)
        if (keys[1:] <= keys[:-1]).any() or (keys % _SLOTS >= len(ATTRIBUTES)).any():
            raise ValueError("the keys of the network's table are wrong")
        return cls(keys)


def keys_of(words: tuple[str, ...]) -> Hashes:
    """Return keys[word, attribute]: the value's hash, with the attribute's number in its lowest bits."""
    spelling = spelling_attributes(Column(words, np.arange(len(words), dtype=np.int32)))
    hashes = np.column_stack([spelling[name] for name in ATTRIBUTES])
    return hashes - hashes % _SLOTS + np.arange(len(ATTRIBUTES), dtype=np.uint32)
