"""A trained chain model: templates, labels and weights around the kernels of `chain`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Bools, Floats, Ints, batch_bounds
from parsuite.corpus.column import Column
from parsuite.learn import chain
from parsuite.learn.grid import Grid
from parsuite.learn.hyperparameters import Hyperparameters
from parsuite.learn.labels import LabelSet
from parsuite.learn.linear_model import LinearModel
from parsuite.learn.stored import State, restore_strings
from parsuite.learn.table import restore_table, table_for
from parsuite.learn.templates import PartKind
from parsuite.learn.training import fit

_STRETCH_WORDS = 256  # long enough for vector loops, short enough for the processor's cache


class Chains(NamedTuple):
    """One item for each word of the grid, in any order within its sentence."""

    grid: Grid
    parts: Ints
    linked: Bools
    groups: Column
    annotation: Sequence[Column]


@dataclass(frozen=True, eq=False)
class ChainModel(LinearModel):
    labels: LabelSet

    @classmethod
    def untrained(cls, kind: PartKind, templates: tuple[str, ...], labels: LabelSet, words: int) -> "ChainModel":
        return cls(kind, templates, table_for(words, templates, labels.row_width), labels)

    def widened(self, labels: LabelSet) -> "ChainModel":
        """Make room for further labels. All weights keep their meaning."""
        return replace(self, labels=labels, table=self.table.widened(labels.row_width))

    def trained(
        self, chains: Chains, weights: Floats, params: Hyperparameters, *, name: str, jobs: int | None
    ) -> "ChainModel":
        items = self._items(chains)
        inputs = self.compiled, self.labels.arrays, items
        return replace(
            self, table=fit(self.table, chain.take_steps, inputs, items.offsets, weights, params, name=name, jobs=jobs)
        )

    def predict(self, chains: Chains) -> chain.Guess:
        """Label the items, keeping to whatever annotation they have."""
        offsets = chains.grid.offsets
        stretches = offsets[[0, *(end for _, end in batch_bounds(offsets, _STRETCH_WORDS))]]
        return chain.predict(self.table, self.compiled, self.labels.arrays, self._items(chains), stretches)

    def _items(self, chains: Chains) -> chain.Items:
        groups = chains.groups.compute(lambda group: self.labels.group_numbers.get(group, -1), np.int32)
        truth = self.labels.encode(chains.annotation)
        truth[groups < 0] = chain.NONE  # a group that training never showed borrows the first one's labels
        words = chains.grid.stack(self.attributes)
        return chain.Items(words, chains.parts, chains.grid.offsets, np.maximum(groups, 0), chains.linked, truth)

    def state(self) -> State:
        return super().state() | {"labels": self.labels.state()}

    @classmethod
    def restore(cls, kind: PartKind, state: State) -> "ChainModel":
        labels = LabelSet.restore(state["labels"])
        table = restore_table(state["table"], labels.row_width)
        return cls(kind, restore_strings(state["templates"]), table, labels)
