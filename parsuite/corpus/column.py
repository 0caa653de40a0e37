"""A column of strings, stored as codes into its distinct values."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import count, repeat
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from parsuite.base.arrays import Array, Bools, Ints

BLANK = "_"


@dataclass(frozen=True, eq=False)
class Column:
    """Work on a column is done once per distinct value. `values` may hold some that no code uses."""

    values: tuple[str, ...]
    codes: Ints

    @classmethod
    def of(cls, cells: Sequence[str]) -> "Column":
        builder = ColumnBuilder()
        builder.extend(cells)
        return builder.finish()

    @classmethod
    def blank(cls, length: int) -> "Column":
        return cls((BLANK,), np.zeros(length, np.int32))

    @classmethod
    def join(cls, columns: Iterable["Column"]) -> "Column":
        columns = list(columns)
        merged = cls.of([value for column in columns for value in column.values])
        start = 0
        pieces = [np.zeros(0, np.int32)]
        for column in columns:
            pieces.append(merged.codes[start:][column.codes])
            start += len(column.values)
        return cls(merged.values, np.concatenate(pieces))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, index: int) -> str:
        return self.values[self.codes[index]]

    def tolist(self) -> list[str]:
        if len(self.codes) < len(self.values):
            return list(map(self.values.__getitem__, self.codes.tolist()))
        return np.fromiter(self.values, object, len(self.values))[self.codes].tolist()

    def take(self, indices: Array | slice) -> "Column":
        return Column(self.values, self.codes[indices])

    def compact(self) -> "Column":
        """Drop the unused values."""
        (used,) = np.bincount(self.codes).nonzero()
        if len(used) == len(self.values):
            return self
        new_codes = np.empty(len(self.values), np.int32)
        new_codes[used] = np.arange(len(used))
        return Column(tuple(map(self.values.__getitem__, used.tolist())), new_codes[self.codes])

    def map(self, change: Callable[[str], str]) -> "Column":
        changed = Column.of([change(value) for value in self.values])
        return changed.take(self.codes)

    def compute(self, function: Callable[[str], Any], dtype: DTypeLike) -> Array:
        """Return `function` of every cell as an array."""
        if len(self.codes) < len(self.values):
            return np.fromiter(map(function, self.tolist()), dtype, len(self.codes))
        return np.fromiter(map(function, self.values), dtype, len(self.values))[self.codes]

    def codes_in(self, values: Sequence[str]) -> Ints:
        """Return each cell's index in `values`, or -1."""
        index = {value: code for code, value in enumerate(values)}
        used = self.compact() if len(self.codes) < len(self.values) else self
        return np.fromiter(map(index.get, used.values, repeat(-1)), np.int32, len(used.values))[used.codes]

    def equals(self, other: "Column") -> Bools:
        codes = Column.join([self, other]).codes
        return codes[: len(self)] == codes[len(self) :]

    def is_annotated(self) -> Bools:
        return self.compute(BLANK.__ne__, np.bool_)

    def where(self, keep: Bools, other: "Column") -> "Column":
        """Return this column where `keep` holds, and `other` elsewhere."""
        return Column.join([self, other]).take(np.arange(len(self)) + len(self) * ~keep)

    def replaced(self, places: Sequence[int], cells: Sequence[str]) -> "Column":
        order = np.arange(len(self))
        order[places] = len(self) + np.arange(len(cells))
        return Column.join([self, Column.of(cells)]).take(order)

    def distinct(self) -> list[str]:
        """Return the annotated values in use, sorted."""
        return sorted(set(self.compact().values) - {BLANK})


class ColumnBuilder:
    """Codes cells as they come, so that their strings need not be kept."""

    def __init__(self) -> None:
        self._code_of: defaultdict[str, int] = defaultdict(count().__next__)
        self._codes = [np.zeros(0, np.int32)]

    def extend(self, cells: Sequence[str]) -> None:
        self._codes.append(np.fromiter(map(self._code_of.__getitem__, cells), np.int32, len(cells)))

    def finish(self) -> Column:
        return Column(tuple(self._code_of), np.concatenate(self._codes))
