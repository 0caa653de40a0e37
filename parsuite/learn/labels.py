"""A set of labels, each a value for one or more columns, in groups and split into pieces."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Ints, offsets_of
from parsuite.corpus.column import BLANK, Column
from parsuite.learn.chain import NONE, Labels
from parsuite.learn.stored import State, restore_strings

SHARED = "*"  # starts the name of a slot whose pieces are the same in every group


class Label(NamedTuple):
    group: str
    values: tuple[str, ...]
    pieces: Mapping[str, str]  # by slot
    generation: int = 0  # later training adds labels, whose pieces are numbered after all earlier ones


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
        cls,
        groups: Column,
        columns: Sequence[Column],
        pieces_of: Callable[[tuple[str, ...]], Mapping[str, str]],
        fallbacks: Mapping[str, tuple[str, ...]],
        known: "LabelSet | None" = None,
    ) -> "LabelSet":
        """Collect the labels in annotated columns, beside the `known` ones. A group without any gets its fallback.

        A partial label counts only if it has the first column, and no fuller one covers it.
        """
        old = known.labels if known else []
        rows = np.unique(np.stack([column.codes for column in (groups, *columns)]), axis=1)
        cells = [column.values for column in (groups, *columns)]
        seen = {tuple(values[code] for values, code in zip(cells, row, strict=True)) for row in rows.T.tolist()}
        seen |= {(label.group, *label.values) for label in old}
        covered = {
            (*row[:index], BLANK, *row[index + 1 :])
            for row in seen
            for index in range(1, len(row))
            if row[index] != BLANK
        }
        kept = [row for row in sorted(seen - covered) if row[1] != BLANK]
        filled = {row[0] for row in kept} | {label.group for label in old}
        kept += [(group, *values) for group, values in fallbacks.items() if group not in filled]
        present, generation = {label[:2] for label in old}, max((label.generation + 1 for label in old), default=0)
        new = (
            Label(row[0], row[1:], pieces_of(row[1:]), generation) for row in kept if (row[0], row[1:]) not in present
        )
        return cls([*old, *new])

    @cached_property
    def arrays(self) -> Labels:
        slots = {slot: at for at, slot in enumerate(sorted({slot for label in self.labels for slot in label.pieces}))}
        pieces = np.full((len(self.labels), max(1, len(slots))), NONE, np.int32)
        numbers: dict[tuple[str, str, str], int] = {}
        for row, label in sorted(zip(pieces, self.labels, strict=True), key=lambda pair: pair[1].generation):
            for slot, piece in sorted(label.pieces.items()):
                owner = "" if slot.startswith(SHARED) else label.group
                row[slots[slot]] = numbers.setdefault((owner, slot, piece), len(numbers))
        sizes = np.bincount(Column.of([label.group for label in self.labels]).codes_in(self.groups))
        starts = offsets_of(sizes).astype(np.int32)
        ends = np.maximum.reduceat(pieces.max(axis=1), starts[:-1]) + 1
        firsts = np.minimum.reduceat(np.where(pieces == NONE, len(numbers), pieces).min(axis=1), starts[:-1])
        within = np.where(pieces == NONE, 0, pieces + 1 - np.repeat(firsts, sizes)[:, None])
        listed = -np.sort(-within.T.copy(), axis=0)[: max(1, (pieces != NONE).sum(axis=1).max())]
        values = np.stack([column.codes for column in self.columns], axis=1)
        return Labels(starts, np.stack([np.minimum(firsts, ends), ends], axis=1), pieces, listed, values)

    @cached_property
    def group_numbers(self) -> dict[str, int]:
        return {group: number for number, group in enumerate(self.groups)}

    @cached_property
    def joined(self) -> Column:
        """Each label's values as one string."""
        return Column.of([" ".join(label.values) for label in self.labels])

    @property
    def row_width(self) -> int:
        return max(1, int(self.arrays.piece_ranges.max()))

    def state(self) -> list[State]:
        return [label._asdict() for label in self.labels]

    @classmethod
    def restore(cls, state: list[State]) -> "LabelSet":
        return cls(
            Label(each["group"], restore_strings(each["values"]), each["pieces"], each["generation"]) for each in state
        )

    def encode(self, columns: Sequence[Column]) -> Ints:
        """Return truth[item, column]: NONE where a cell is blank or holds no known value."""
        truth = np.full((len(columns[0]), len(self.columns)), NONE, np.int32)
        for codes, column, known in zip(truth.T, columns, self.columns, strict=True):
            if column.values != (BLANK,):
                codes[:] = np.where(column.is_annotated(), column.codes_in(known.values), NONE)
        return truth

    def decode(self, labels: Ints) -> list[Column]:
        return [column.take(labels) for column in self.columns]
