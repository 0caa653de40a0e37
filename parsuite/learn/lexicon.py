"""The tags that the treebank gives each hashed word."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from parsuite.base.arrays import Bools, Hashes, Longs
from parsuite.corpus.column import Column
from parsuite.learn.grades import search_keys
from parsuite.learn.stored import State, restore_hashes
from parsuite.words.spelling import hash_text

_RARE_SHARE = 0.05  # a tag below this share of a word's uses is more likely a slip than a reading
_UNKNOWN = 0


@dataclass(frozen=True, eq=False)
class Lexicon:
    """For each hashed form, in order: a hash of its set of tags, and of its commonest tag."""

    forms: Hashes
    readings: Hashes
    usual: Hashes

    @classmethod
    def of(cls, forms: Hashes, tags: Column, among: Bools, start: "Lexicon | None" = None) -> "Lexicon":
        """Words that `start` has keep their entries, on which trained weights rely."""
        if start:
            return start.merged(cls.of(forms, tags, among))
        among = among & tags.is_annotated()
        tag_hashes = tags.compute(hash_text, np.uint64)
        pairs, counts = np.unique(forms[among].astype(np.uint64) << 32 | tag_hashes[among], return_counts=True)
        known, starts, owners = np.unique((pairs >> 32).astype(np.uint32), return_index=True, return_inverse=True)
        if not len(known):
            return cls(known, known, known)
        pair_tags = pairs.astype(np.uint32)
        common = counts >= _RARE_SHARE * np.add.reduceat(counts, starts)[owners]
        readings = np.add.reduceat(pair_tags * common, starts, dtype=np.uint32)
        return cls(known, readings, pair_tags[np.lexsort((-counts, owners))[starts]])

    def merged(self, other: "Lexicon") -> "Lexicon":
        forms, firsts = np.unique(np.append(self.forms, other.forms), return_index=True)
        return Lexicon(
            forms, np.append(self.readings, other.readings)[firsts], np.append(self.usual, other.usual)[firsts]
        )

    def knows(self, forms: Hashes) -> Bools:
        return np.isin(forms, self.forms)

    def look_up(self, forms: Hashes) -> dict[str, Hashes]:
        readings, usual = self._entries.take(search_keys(self._keys, forms), axis=1)
        return {"readings": readings, "usual": usual}

    @cached_property
    def _entries(self) -> Hashes:
        """The last is that of an unknown word."""
        return np.pad([self.readings, self.usual], ((0, 0), (0, 1)), constant_values=_UNKNOWN)

    @cached_property
    def _keys(self) -> Hashes:
        return self.forms.copy()  # Numba would compile anew for a read-only array

    def state(self) -> State:
        return {"forms": self.forms, "readings": self.readings, "usual": self.usual}

    @classmethod
    def restore(cls, state: State) -> "Lexicon":
        forms, readings, usual = (restore_hashes(state[name]) for name in ("forms", "readings", "usual"))
        if not len(forms) == len(readings) == len(usual):
            raise ValueError("the lexicon's lists differ in length")
        return cls(forms, readings, usual)


def held_out_entries(forms: Hashes, tags: Column, folds: Longs, known: Lexicon | None) -> dict[str, Hashes]:
    """Look each word up in the lexicon of the other folds, so that training meets unknown words too."""
    entries = {name: np.empty_like(forms) for name in ("readings", "usual")}
    for fold in np.unique(folds):
        inside = folds == fold
        for name, values in Lexicon.of(forms, tags, ~inside, known).look_up(forms[inside]).items():
            entries[name][inside] = values
    return entries
