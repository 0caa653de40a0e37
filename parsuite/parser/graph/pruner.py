"""The pruner, which narrows each word's heads to a few and drafts a tree."""

from dataclasses import dataclass, replace

import numpy as np

from parsuite.base.arrays import Array, Floats, Ints
from parsuite.learn.grid import Grid
from parsuite.learn.hyperparameters import Hyperparameters
from parsuite.learn.jackknife import Fold, jackknife
from parsuite.learn.linear_model import LinearModel
from parsuite.learn.stored import State, restore_strings
from parsuite.learn.table import mean_table, restore_table, table_for
from parsuite.learn.training import fit
from parsuite.parser import templates
from parsuite.parser.graph import pruner_kernels
from parsuite.parser.graph.arc_filter import learn_arc_filter, restore_arc_filter
from parsuite.parser.graph.parts import ARC
from parsuite.parser.graph.pruner_kernels import Candidates
from parsuite.parser.view import View

# The arc filter's least rate of arcs, and the least share of its best head's probability that a candidate has.
_USUAL_LIMITS, _FAST_LIMITS = (0.0003, 0.004), (0.003, 0.1)


@dataclass(frozen=True, eq=False)
class Pruner(LinearModel):
    arc_filter: Array
    least_share: float

    @classmethod
    def untrained(cls, view: View, grid: Grid, heads: Ints) -> "Pruner":
        chosen, (least_rate, least_share) = view.choose(templates.PRUNER), _FAST_LIMITS if view.fast else _USUAL_LIMITS
        arc_filter = learn_arc_filter(view.text(grid, ()), heads, least_rate)
        return cls(ARC, chosen, table_for(grid.word_count, chosen), arc_filter, least_share)

    def prune(self, view: View, grid: Grid) -> Candidates:
        text = view.text(grid, self.attributes)
        return pruner_kernels.prune(self.table, self.compiled, self.arc_filter, text, self.least_share)

    def state(self) -> State:
        return super().state() | {"sieve": self.arc_filter, "least_share": self.least_share}

    @classmethod
    def restore(cls, state: State) -> "Pruner":
        if not 0 < state["least_share"] < 1:
            raise ValueError("the pruner's threshold is not between 0 and 1")
        table, arc_filter = restore_table(state["table"]), restore_arc_filter(state["sieve"])
        return cls(ARC, restore_strings(state["templates"]), table, arc_filter, float(state["least_share"]))


def train_pruners(
    view: View,
    grid: Grid,
    heads: Ints,
    weights: Floats,
    params: Hyperparameters,
    start: Pruner | None,
    jobs: int | None,
) -> tuple[tuple[Pruner, Pruner], Candidates]:
    """Return the pruner, the one that never saw the first fold, and each fold's candidates by its own pruner.

    From those the parser learns how far to trust the pruner. The folds' pruners between them have seen every
    sentence equally often, so their mean is the pruner.
    """

    def prune_fold(fold: Fold) -> tuple[Pruner, Candidates]:
        rest, name = grid.select(fold.sentences), f"Pruner, fold {fold.number}"
        inputs = untrained.compiled, untrained.arc_filter, view.text(rest, untrained.attributes), heads[fold.words]
        own = weights[fold.sentences]
        table = fit(untrained.table, pruner_kernels.take_steps, inputs, rest.offsets, own, fold.params, name=name)
        pruner = replace(untrained, table=table)
        return pruner, pruner.prune(view, grid.select(fold.held_out))

    untrained = start or Pruner.untrained(view, grid, heads)
    results, order = jackknife(grid, params, prune_fold, jobs)
    candidates = Candidates(
        *(np.concatenate(arrays)[order] for arrays in zip(*(each for _, each in results), strict=True))
    )
    mean = mean_table([pruner.table for pruner, _ in results])
    return (replace(untrained, table=mean), results[0][0]), candidates
