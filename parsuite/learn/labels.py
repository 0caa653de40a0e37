"""A set of labels, each a value for one or more columns, in groups and split into pieces."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from parsuite.arrays import Ints, offsets_of
from parsuite.corpus.column import BLANK, Column
from parsuite.learn.chain import NONE, Labels


class Label(NamedTuple):
    group: str
    values: tuple[str, ...]
    pieces: Mapping[str, str]  # by slot


class LabelSet:
    """Labels are numbered by group, and within a group in the order given."""

    def __init__(self, labels: Iterable[Label]) -> None:
        self.labels = sorted(labels, key=lambda label: label.group)
        self.groups = sorted({label.group for label in self.labels})
        self.columns = [Column.of(values) for values in zip(*(each.values for each in self.labels), strict=True)]
        if not self.columns:
            raise ValueError("a set of labels is empty")

    @classmethod
    def observed(
        cls, groups: Column, columns: Sequence[Column], pieces_of: Callable[[tuple[str, ...]], Mapping[str, str]]
    ) -> "LabelSet":
        """Collect the labels in annotated columns.

        A partial label counts only if it has the first column, and no fuller one covers it.
        """
        rows = np.unique(np.stack([column.codes for column in (groups, *columns)]), axis=1)
        cells = [column.values for column in (groups, *columns)]
        seen = {tuple(values[code] for values, code in zip(cells, row, strict=True)) for row in rows.T.tolist()}
        covered = {
            (*row[:index], BLANK, *row[index + 1 :])
            for row in seen
            for index in range(1, len(row))
            if row[index] != BLANK
        }
        kept = [row for row in sorted(seen - covered) if row[1] != BLANK]
        return cls(Label(row[0], row[1:], pieces_of(row[1:])) for row in kept)

    @cached_property
    def arrays(self) -> Labels:
        slots = sorted({slot for label in self.labels for slot in label.pieces})
        pieces = np.full((len(self.labels), len(slots)), NONE, np.int32)
        numbers: dict[tuple[str, str, str], int] = {}
        for row, label in zip(pieces, self.labels, strict=True):
            for slot, piece in sorted(label.pieces.items()):
                row[slots.index(slot)] = numbers.setdefault((label.group, slot, piece), len(numbers))
        return Labels(
            self._starts([label.group for label in self.labels]),
            self._starts([group for group, _, _ in numbers]),
            pieces,
            np.stack([column.codes for column in self.columns], axis=1),
        )

    @property
    def row_width(self) -> int:
        return max(1, int(self.arrays.piece_starts[-1]))

    def encode(self, columns: Sequence[Column]) -> Ints:
        """Return truth[item, column]: NONE where a cell is blank or holds no known value."""
        codes = [
            np.where(column.is_annotated(), column.codes_in(known.values), NONE)
            for column, known in zip(columns, self.columns, strict=True)
        ]
        return np.stack(codes, axis=1).astype(np.int32)

    def decode(self, labels: Ints) -> list[Column]:
        return [column.take(labels) for column in self.columns]

    def _starts(self, groups: list[str]) -> Ints:
        sizes = np.bincount(Column.of(groups).codes_in(self.groups), minlength=len(self.groups))
        return offsets_of(sizes).astype(np.int32)
