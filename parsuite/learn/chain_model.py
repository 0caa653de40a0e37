"""A trained chain model: templates, labels and weights around the kernels of `chain`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from parsuite.arrays import Bools, Floats, Ints, batch_bounds
from parsuite.corpus.column import Column
from parsuite.learn import chain
from parsuite.learn.grid import Grid
from parsuite.learn.labels import LabelSet
from parsuite.learn.stored import State, restore_strings
from parsuite.learn.table import Table, restore_table, table_for
from parsuite.learn.templates import PartKind, Templates, attributes_in, compile_templates
from parsuite.learn.training import Regime, fit

_STRETCH_WORDS = 256  # long enough for vector loops, short enough for the processor's cache


class Chains(NamedTuple):
    """One item for each word of the grid, in any order within its sentence."""

    grid: Grid
    parts: Ints
    linked: Bools
    groups: Column
    annotation: Sequence[Column]


@dataclass(frozen=True, eq=False)
class ChainModel:
    kind: PartKind
    templates: tuple[str, ...]
    labels: LabelSet
    table: Table

    @classmethod
    def untrained(cls, kind: PartKind, templates: tuple[str, ...], labels: LabelSet, words: int) -> "ChainModel":
        return cls(kind, templates, labels, table_for(words, templates, labels.row_width))

    def widened(self, labels: LabelSet) -> "ChainModel":
        """Make room for further labels. All weights keep their meaning."""
        return replace(self, labels=labels, table=self.table.widened(labels.row_width))

    def trained(self, chains: Chains, weights: Floats, regime: Regime, *, name: str, jobs: int | None) -> "ChainModel":
        items, templates, labels = self._items(chains), self.compiled, self.labels.arrays
        table = fit(
            self.table,
            lambda learner, steps: chain.teach(learner, steps, templates, labels, items),
            items.offsets,
            weights,
            regime,
            name=name,
            jobs=jobs,
        )
        return replace(self, table=table)

    def predict(self, chains: Chains) -> chain.Guess:
        """Label the items, keeping to whatever annotation they have."""
        offsets = chains.grid.offsets
        stretches = offsets[[0, *(end for _, end in batch_bounds(offsets, _STRETCH_WORDS))]]
        return chain.predict(self.table, self.compiled, self.labels.arrays, self._items(chains), stretches)

    @cached_property
    def attributes(self) -> tuple[str, ...]:
        return attributes_in(self.templates)

    @cached_property
    def compiled(self) -> Templates:
        return compile_templates(self.templates, self.kind, self.attributes, self.table)

    def _items(self, chains: Chains) -> chain.Items:
        groups = chains.groups.codes_in(self.labels.groups)
        truth = self.labels.encode(chains.annotation)
        truth[groups < 0] = chain.NONE  # a group that training never showed borrows the first one's labels
        words = chains.grid.stack(self.attributes)
        return chain.Items(words, chains.parts, chains.grid.offsets, groups.clip(0), chains.linked, truth)

    def state(self) -> State:
        return {
            "templates": self.templates,
            "labels": self.labels.state(),
            "table": self.table.state(),
        }

    @classmethod
    def restore(cls, kind: PartKind, state: State) -> "ChainModel":
        labels = LabelSet.restore(state["labels"])
        table = restore_table(state["table"], labels.row_width)
        return cls(kind, restore_strings(state["templates"]), labels, table)
