"""Attributes that describe a word by its place in a tree.

They let one arc's features see far more of a draft tree than the search could: which preposition a noun
has, or what stands just outside its phrase.
"""

import numpy as np

from parsuite.base.arrays import Bools, Hashes, Ints, Longs
from parsuite.learn.grid import Grid
from parsuite.runtime.kernel import kernel, u32

# Dependents, punctuation aside: the first two and the last of those on the left, and the first and last on
# the right. Then the ends of the word's phrase, the words just outside it, and the word's head.
RELATIVES = ("first", "second", "inner", "next", "last", "opening", "closing", "before", "after", "parent")
_FIRST, _SECOND, _INNER, _NEXT, _LAST, _OPENING, _CLOSING, _BEFORE, _AFTER, _PARENT = range(len(RELATIVES))
_NOBODY = -1


def family_attributes(grid: Grid, heads: Ints, is_punctuation: Bools) -> dict[str, Hashes]:
    """Return the `key` of each relative, and `children`, a hash of the set of the dependents' tags."""
    relatives, children = _find_relatives(heads, grid.offsets, is_punctuation, grid["upos"])
    keys = np.append(grid["key"], u32(0))
    return {**dict(zip(RELATIVES, keys[relatives], strict=True)), "children": children}


@kernel
def _find_relatives(heads: Ints, offsets: Longs, is_punctuation: Bools, tags: Hashes) -> tuple[Longs, Hashes]:
    found = np.full((len(RELATIVES), len(heads)), _NOBODY, np.int64)
    children = np.zeros(len(heads), np.uint32)
    for sentence in range(len(offsets) - 1):
        start, end = offsets[sentence], offsets[sentence + 1]
        for word in range(start, end):
            above = word
            while above >= start:
                if found[_OPENING, above] == _NOBODY:
                    found[_OPENING, above], found[_BEFORE, above] = (word, word - 1 if word > start else _NOBODY)
                found[_CLOSING, above], found[_AFTER, above] = word, word + 1 if word + 1 < end else _NOBODY
                above = start + heads[above] - 1
            if heads[word] <= 0:
                continue
            head = found[_PARENT, word] = start + heads[word] - 1
            if is_punctuation[word]:
                continue
            children[head] |= 1 << (tags[word] % 16 + (16 if word > head else 0))
            if word > head:
                found[_LAST, head] = word
                if found[_NEXT, head] == _NOBODY:
                    found[_NEXT, head] = word
            else:
                found[_INNER, head] = word
                if found[_SECOND, head] == _NOBODY:
                    found[_FIRST if found[_FIRST, head] == _NOBODY else _SECOND, head] = word
    return found, children
