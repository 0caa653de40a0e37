"""The pruner, which narrows each word's heads to a few and drafts a tree."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from parsuite.arrays import Array, Floats, Ints
from parsuite.learn.grid import Grid
from parsuite.learn.jackknife import Fold, jackknife
from parsuite.learn.stored import State, restore_strings
from parsuite.learn.table import Table, mean_table, restore_table, table_for
from parsuite.learn.templates import Templates, attributes_in, compile_templates
from parsuite.learn.training import Regime, fit
from parsuite.parser import pruning, templates
from parsuite.parser.parts import ARC
from parsuite.parser.pruning import Candidates
from parsuite.parser.sieve import learn_sieve, restore_sieve
from parsuite.parser.view import View

# The sieve's least rate of arcs, and the least share of its best head's probability that a candidate has.
_USUAL_LIMITS, _FAST_LIMITS = (0.0003, 0.004), (0.003, 0.1)


@dataclass(frozen=True, eq=False)
class Pruner:
    templates: tuple[str, ...]
    table: Table
    sieve: Array
    least_share: float

    @classmethod
    def untrained(cls, view: View, grid: Grid, heads: Ints) -> "Pruner":
        chosen, (least_rate, least_share) = view.choose(templates.PRUNER), _FAST_LIMITS if view.fast else _USUAL_LIMITS
        sieve = learn_sieve(view.text(grid, ()), heads, least_rate)
        return cls(chosen, table_for(grid.word_count, chosen), sieve, least_share)

    @cached_property
    def attributes(self) -> tuple[str, ...]:
        return attributes_in(self.templates)

    @cached_property
    def compiled(self) -> Templates:
        return compile_templates(self.templates, ARC, self.attributes, self.table)

    def prune(self, view: View, grid: Grid) -> Candidates:
        return pruning.prune(self.table, self.compiled, self.sieve, view.text(grid, self.attributes), self.least_share)

    def state(self) -> State:
        return {
            "templates": self.templates,
            "sieve": self.sieve,
            "least_share": self.least_share,
            "table": self.table.state(),
        }

    @classmethod
    def restore(cls, state: State) -> "Pruner":
        if not 0 < state["least_share"] < 1:
            raise ValueError("the pruner's threshold is not between 0 and 1")
        table = restore_table(state["table"])
        return cls(
            restore_strings(state["templates"]), table, restore_sieve(state["sieve"]), float(state["least_share"])
        )


def _train(
    pruner: Pruner, view: View, grid: Grid, heads: Ints, weights: Floats, regime: Regime, *, name: str
) -> Pruner:
    text, compiled = view.text(grid, pruner.attributes), pruner.compiled
    table = fit(
        pruner.table,
        lambda learner, steps: pruning.teach(learner, steps, compiled, pruner.sieve, text, heads),
        grid.offsets,
        weights,
        regime,
        name=name,
    )
    return replace(pruner, table=table)


def train_pruners(
    view: View, grid: Grid, heads: Ints, weights: Floats, regime: Regime, start: Pruner | None, jobs: int | None
) -> tuple[tuple[Pruner, Pruner], Candidates]:
    """Return the pruner, the one that never saw the first fold, and each fold's candidates by its own pruner.

    From those the parser learns how far to trust the pruner. The folds' pruners between them have seen every
    sentence equally often, so their mean is the pruner.
    """

    def prune_fold(fold: Fold) -> tuple[Pruner, Candidates]:
        rest, name = grid.select(fold.sentences), f"Pruner, fold {fold.number}"
        pruner = _train(untrained, view, rest, heads[fold.words], weights[fold.sentences], fold.regime, name=name)
        return pruner, pruner.prune(view, grid.select(fold.held_out))

    untrained = start or Pruner.untrained(view, grid, heads)
    results, order = jackknife(grid, regime, prune_fold, jobs)
    candidates = Candidates(
        *(np.concatenate(arrays)[order] for arrays in zip(*(each for _, each in results), strict=True))
    )
    mean = mean_table([pruner.table for pruner, _ in results])
    return (replace(untrained, table=mean), results[0][0]), candidates
