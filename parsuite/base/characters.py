"""Text as an array of characters, and tables that say something of each."""

import sys
from collections.abc import Callable

import numpy as np

from parsuite.base.arrays import Hashes


def code_points(text: str) -> Hashes:
    """The array is writable, as Numba would compile anew for one that is not."""
    return np.frombuffer(bytearray(text, "utf-32-le"), np.uint32)


class CharacterTable:
    """It has a number for each character, and fills itself as characters turn up. Threads can share it."""

    def __init__(self, number_of: Callable[[str], int]) -> None:
        self._number_of = number_of
        self._numbers = np.zeros(sys.maxunicode + 1, np.uint32)  # each plus 1, or 0 until it is known

    def __getitem__(self, codes: Hashes) -> Hashes:
        numbers = self._numbers.take(codes)
        if not numbers.all():
            new = np.unique(codes[numbers == 0])
            self._numbers[new] = [self._number_of(chr(code)) + 1 for code in new.tolist()]
            numbers = self._numbers.take(codes)
        numbers -= np.uint32(1)
        return numbers
