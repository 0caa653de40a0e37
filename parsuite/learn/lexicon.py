"""What is known of each hashed word: the tags that the treebank gives it, or a grade such as its log count."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from parsuite.base.arrays import Array, Bools, Hashes, Longs
from parsuite.corpus.column import Column
from parsuite.learn.stored import State, restore_hashes
from parsuite.runtime.kernel import kernel, u64
from parsuite.words.spelling import hash_text

NO_KEY = 0  # among hashes, it has no grade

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
        readings, usual = self._entries.take(_places_in(self._keys, forms), axis=1)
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


@dataclass(frozen=True, eq=False)
class Grades:
    """A small number for each of the sorted `keys`. Any other key has the grade 0."""

    keys: Hashes = field(default_factory=lambda: np.zeros(0, np.uint32))
    grades: Array = field(default_factory=lambda: np.zeros(0, np.uint8))

    def __len__(self) -> int:
        return len(self.keys)

    def look_up(self, keys: Hashes) -> Hashes:
        known, grades = self._tables
        return grades.take(_places_in(known, keys.ravel())).reshape(keys.shape)

    @cached_property
    def _tables(self) -> tuple[Hashes, Hashes]:
        """The last grade is that of any other key."""
        return self.keys.copy(), np.append(self.grades * (self.keys != NO_KEY), 0).astype(np.uint32)

    def merged(self, other: "Grades") -> "Grades":
        """Its own keys keep their grades, on which trained weights rely."""
        keys, firsts = np.unique(np.append(self.keys, other.keys), return_index=True)
        return Grades(keys, np.append(self.grades, other.grades)[firsts])

    def state(self) -> State:
        return {"keys": self.keys, "grades": self.grades}

    @classmethod
    def restore(cls, state: State | None) -> "Grades":
        if state is None:
            return cls()
        keys = restore_hashes(state["keys"])
        if state["grades"].dtype != np.uint8 or state["grades"].shape != keys.shape:
            raise ValueError("a list of words does not fit its grades")
        return cls(keys, state["grades"])


@kernel
def _places_in(ordered: Hashes, keys: Hashes) -> Longs:
    """Return where each key stands, or -1. The search has no branch that the processor could guess wrong."""
    places = np.empty(len(keys), np.int64)
    for at in range(len(keys)):
        place = 0
        size = min(len(ordered), 1) if keys[at] == NO_KEY else len(ordered)  # many are that, and it would be the first
        while size > 1:
            half = size >> 1
            place += half * (ordered[u64(place + half)] <= keys[at])
            size -= half
        places[at] = place if size and ordered[place] == keys[at] else -1
    return places


def held_out_entries(forms: Hashes, tags: Column, folds: Longs, known: Lexicon | None) -> dict[str, Hashes]:
    """Look each word up in the lexicon of the other folds, so that training meets unknown words too."""
    entries = {name: np.empty_like(forms) for name in ("readings", "usual")}
    for fold in np.unique(folds):
        inside = folds == fold
        for name, values in Lexicon.of(forms, tags, ~inside, known).look_up(forms[inside]).items():
            entries[name][inside] = values
    return entries
