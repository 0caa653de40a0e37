"""The transition-based parser. It builds coarsely labelled trees, alone or as a guide to the graph-based one."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

from parsuite.arrays import Floats, Ints
from parsuite.corpus.column import Column
from parsuite.learn.grid import Grid
from parsuite.learn.stored import State, restore_strings
from parsuite.learn.table import Table, restore_table, table_for
from parsuite.learn.templates import Templates, attributes_in, compile_templates
from parsuite.learn.training import Regime, fit
from parsuite.parser import beam, templates
from parsuite.parser.transitions import ARCS, STEP
from parsuite.parser.view import View

_WIDTH, _FAST_WIDTH = 8, 2
_WIDEST = 256
_RELATIONS = 21  # the commonest; one more label stands for all the rest


@dataclass(frozen=True, eq=False)
class TransitionParser:
    """Label `i + 1` stands for `relations[i]`, and label 0 for any other."""

    templates: tuple[str, ...]
    labelling: int  # how many of them, the first ones, tell labels apart
    relations: tuple[str, ...]
    width: int
    table: Table

    @classmethod
    def untrained(cls, view: View, relations: Column) -> "TransitionParser":
        common = tuple(name for name, _ in Counter(_coarse(relations).tolist()).most_common(_RELATIONS))
        labelling = view.choose(templates.LABELLED_STEPS)
        chosen, width = labelling + view.choose(templates.STEPS), _FAST_WIDTH if view.fast else _WIDTH
        return cls(chosen, len(labelling), common, width, table_for(len(relations), chosen, _row_width(common)))

    def trained(
        self,
        grid: Grid,
        heads: Ints,
        relations: Column,
        weights: Floats,
        regime: Regime,
        *,
        name: str,
        jobs: int | None,
    ) -> "TransitionParser":
        """Every word must have a head."""
        batch, compiled, labels = self._batch(grid), self.compiled, _coarse(relations).codes_in(self.relations) + 1
        table = fit(
            self.table,
            lambda learner, steps: beam.teach(learner, steps, compiled, batch, self.width, heads, labels),
            grid.offsets,
            weights,
            regime,
            name=name,
            jobs=jobs,
        )
        return replace(self, table=table)

    def parse(self, grid: Grid) -> beam.Trees:
        return beam.parse(self.table, self.compiled, self._batch(grid), self.width)

    @cached_property
    def attributes(self) -> tuple[str, ...]:
        return attributes_in(self.templates)

    @cached_property
    def compiled(self) -> Templates:
        return compile_templates(self.templates, STEP, self.attributes, self.table)

    def _batch(self, grid: Grid) -> beam.Batch:
        return beam.Batch(grid.stack(self.attributes), grid.roots, grid.offsets, self.labelling)

    def state(self) -> State:
        design = {name: getattr(self, name) for name in ("templates", "labelling", "relations", "width")}
        return design | {"table": self.table.state()}

    @classmethod
    def restore(cls, state: State) -> "TransitionParser":
        relations = restore_strings(state["relations"])
        if not 1 <= state["width"] <= _WIDEST or not 0 <= state["labelling"] <= len(state["templates"]):
            raise ValueError("the transition-based parser has an impossible size")
        table = restore_table(state["table"], _row_width(relations))
        return cls(restore_strings(state["templates"]), int(state["labelling"]), relations, int(state["width"]), table)


def _row_width(relations: tuple[str, ...]) -> int:
    return ARCS + beam.DIRECTIONS + 2 * (len(relations) + 1)


def _coarse(relations: Column) -> Column:
    return relations.map(lambda relation: relation.partition(":")[0] or relation)
