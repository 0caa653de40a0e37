"""The transition-based parser. It builds coarsely labelled trees, alone or as a guide to the graph-based one."""

from collections import Counter
from dataclasses import dataclass, replace

from parsuite.base.arrays import Floats, Ints
from parsuite.corpus.column import Column
from parsuite.learn.grid import Grid
from parsuite.learn.hyperparameters import Hyperparameters
from parsuite.learn.linear_model import LinearModel
from parsuite.learn.stored import State, restore_strings
from parsuite.learn.table import restore_table, table_for
from parsuite.learn.training import fit
from parsuite.parser import templates
from parsuite.parser.transition import beam
from parsuite.parser.transition.transitions import ARCS, STEP
from parsuite.parser.view import View

_WIDTH, _FAST_WIDTH = 8, 2
_WIDEST = 256
_RELATIONS = 21  # the commonest; one more label stands for all the rest


@dataclass(frozen=True, eq=False)
class TransitionParser(LinearModel):
    """Label `i + 1` stands for `relations[i]`, and label 0 for any other."""

    labelling: int  # how many templates, the first ones, tell labels apart
    relations: tuple[str, ...]
    width: int

    @classmethod
    def untrained(cls, view: View, relations: Column) -> "TransitionParser":
        common = tuple(name for name, _ in Counter(_coarse(relations).tolist()).most_common(_RELATIONS))
        labelling = view.choose(templates.LABELLED_STEPS)
        chosen, width = labelling + view.choose(templates.STEPS), _FAST_WIDTH if view.fast else _WIDTH
        return cls(STEP, chosen, table_for(len(relations), chosen, _row_width(common)), len(labelling), common, width)

    def trained(
        self,
        grid: Grid,
        heads: Ints,
        relations: Column,
        weights: Floats,
        params: Hyperparameters,
        *,
        name: str,
        jobs: int | None,
    ) -> "TransitionParser":
        """Every word must have a head."""
        labels = _coarse(relations).codes_in(self.relations) + 1
        inputs = self.compiled, self._batch(grid), self.width, heads, labels
        return replace(
            self, table=fit(self.table, beam.take_steps, inputs, grid.offsets, weights, params, name=name, jobs=jobs)
        )

    def parse(self, grid: Grid) -> beam.Trees:
        return beam.parse(self.table, self.compiled, self._batch(grid), self.width)

    def _batch(self, grid: Grid) -> beam.BeamInput:
        return beam.BeamInput(grid.stack(self.attributes), grid.roots, grid.offsets, self.labelling)

    def state(self) -> State:
        return super().state() | {"labelling": self.labelling, "relations": self.relations, "width": self.width}

    @classmethod
    def restore(cls, state: State) -> "TransitionParser":
        relations = restore_strings(state["relations"])
        if not 1 <= state["width"] <= _WIDEST or not 0 <= state["labelling"] <= len(state["templates"]):
            raise ValueError("the transition-based parser has an impossible size")
        table = restore_table(state["table"], _row_width(relations))
        return cls(
            STEP, restore_strings(state["templates"]), table, int(state["labelling"]), relations, int(state["width"])
        )


def _row_width(relations: tuple[str, ...]) -> int:
    return ARCS + beam.DIRECTIONS + 2 * (len(relations) + 1)


def _coarse(relations: Column) -> Column:
    return relations.map(lambda relation: relation.partition(":")[0] or relation)
