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
from parsuite.learn.training import Regime, fit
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


def train_pruner(view: View, grid: Grid, heads: Ints, weights: Floats, regime: Regime, *, name: str) -> Pruner:
    pruner = Pruner(templates.PRUNER, new_table(table_bits(grid.word_count, 8)), _LEAST_SHARE)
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


def jackknife_candidates(
    view: View, grid: Grid, heads: Ints, weights: Floats, regime: Regime, jobs: int | None
) -> Candidates:
    """Prune each fold with a pruner trained on the others, so that the parser learns how far to trust it."""

    def prune_fold(fold: Fold) -> Candidates:
        rest, name = grid.select(fold.sentences), f"Pruner, fold {fold.number}"
        pruner = train_pruner(view, rest, heads[fold.words], weights[fold.sentences], fold.regime, name=name)
        return pruner.prune(view, grid.select(fold.held_out))

    results, order = jackknife(grid, regime, prune_fold, jobs)
    return Candidates(*(np.concatenate(arrays)[order] for arrays in zip(*results, strict=True)))
