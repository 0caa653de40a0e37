"""The pruner, which narrows each word's heads to a few and drafts a tree."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from parsuite.arrays import Floats, Ints
from parsuite.learn.features import Table, new_table, table_bits, table_of
from parsuite.learn.grid import Grid
from parsuite.learn.jackknife import Fold, jackknife
from parsuite.learn.stored import State, restore_strings, restore_weights, store_weights
from parsuite.learn.templates import Templates, attributes_in, compile_templates
from parsuite.learn.training import Regime, fit, mean_table
from parsuite.parser import pruning, templates
from parsuite.parser.parts import ARC
from parsuite.parser.pruning import Candidates
from parsuite.parser.view import View

_LEAST_SHARE = 0.003


@dataclass(frozen=True, eq=False)
class Pruner:
    templates: tuple[str, ...]
    table: Table
    least_share: float

    @cached_property
    def attributes(self) -> tuple[str, ...]:
        return attributes_in(self.templates)

    @cached_property
    def compiled(self) -> Templates:
        return compile_templates(self.templates, ARC, self.attributes)

    def prune(self, view: View, grid: Grid) -> Candidates:
        return pruning.prune(self.table, self.compiled, view.text(grid, self.attributes), self.least_share)

    def state(self) -> State:
        weights = store_weights(self.table.weights)
        return {"templates": self.templates, "least_share": self.least_share, "weights": weights}

    @classmethod
    def restore(cls, state: State) -> "Pruner":
        if not 0 < state["least_share"] < 1:
            raise ValueError("the pruner's threshold is not between 0 and 1")
        table = table_of(restore_weights(state["weights"]))
        return cls(restore_strings(state["templates"]), table, float(state["least_share"]))


def _train(
    pruner: Pruner, view: View, grid: Grid, heads: Ints, weights: Floats, regime: Regime, *, name: str
) -> Pruner:
    text, compiled = view.text(grid, pruner.attributes), pruner.compiled
    table = fit(
        pruner.table,
        lambda learner, steps: pruning.teach(learner, steps, compiled, text, heads),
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

    chosen = view.choose(templates.PRUNER, features=templates.PRUNER_FEATURES, classes=templates.PRUNER_CLASSES)
    untrained = start or Pruner(chosen, new_table(table_bits(grid.word_count, 8)), _LEAST_SHARE)
    results, order = jackknife(grid, regime, prune_fold, jobs)
    candidates = Candidates(
        *(np.concatenate(arrays)[order] for arrays in zip(*(each for _, each in results), strict=True))
    )
    mean = mean_table([pruner.table for pruner, _ in results])
    return (replace(untrained, table=mean), results[0][0]), candidates
