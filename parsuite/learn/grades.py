"""A small number for each hashed word, such as its log count."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from parsuite.base.arrays import Array, Hashes, Longs
from parsuite.learn.stored import State, restore_hashes
from parsuite.runtime.kernel import kernel, u64

NO_KEY = 0  # among hashes, it has no grade


@dataclass(frozen=True, eq=False)
class Grades:
    """A small number for each of the sorted `keys`. Any other key has the grade 0."""

    keys: Hashes = field(default_factory=lambda: np.zeros(0, np.uint32))
    grades: Array = field(default_factory=lambda: np.zeros(0, np.uint8))

    def __len__(self) -> int:
        return len(self.keys)

    def look_up(self, keys: Hashes) -> Hashes:
        known, grades = self._tables
        return grades.take(search_keys(known, keys.ravel())).reshape(keys.shape)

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
def search_keys(ordered: Hashes, keys: Hashes) -> Longs:
    """Return where each key stands, or -1. The search has no branch that the processor could guess wrong."""
    places = np.empty(len(keys), np.int64)
    for at in range(len(keys)):
        place = 0
        size = min(len(ordered), 1) if keys[at] == NO_KEY else len(ordered)  # it is common, and sorts first
        while size > 1:
            half = size >> 1
            place += half * (ordered[u64(place + half)] <= keys[at])
            size -= half
        places[at] = place if size and ordered[place] == keys[at] else -1
    return places
