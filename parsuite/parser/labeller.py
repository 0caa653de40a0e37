"""The labeller, which names the arcs of a finished tree.

The dependents of each head form a chain, so that labels can exclude each other: one subject, not two.
"""

from dataclasses import dataclass, replace

import numpy as np

from parsuite.base.arrays import Bools, Floats, Ints, Longs, owners_of
from parsuite.corpus.column import Column
from parsuite.learn.chain_model import ChainModel, Chains
from parsuite.learn.grid import Grid
from parsuite.learn.hyperparameters import Hyperparameters
from parsuite.learn.labels import LabelSet
from parsuite.learn.stored import State
from parsuite.learn.table import WeightTable
from parsuite.learn.templates import PartKind
from parsuite.learn.training import fit_with_held_out_model
from parsuite.parser import templates
from parsuite.parser.family import family_attributes
from parsuite.parser.view import View

LABELLED_ARC = PartKind("label", ("head", "dep"), ("direction", "distance"))

_GROUPS = ("dependent", "root")  # so that `root` never labels anything else
_FALLBACKS = {"dependent": ("dep",), "root": ("root",)}


@dataclass(frozen=True, eq=False)
class Labeller:
    model: ChainModel

    def label(self, view: View, grid: Grid, heads: Ints, guide: Ints | None) -> tuple[Column, Floats]:
        """Return the labels, and by how much each beat the next best."""
        chains, order = _chains(view, grid, heads, guide, Column.blank(len(heads)))
        guess, labels, margins = self.model.predict(chains), np.empty_like(heads), np.empty(len(heads), np.float32)
        labels[order], margins[order] = guess.labels, guess.margins[:, 0]
        return self.model.labels.decode(labels)[0], margins

    def state(self) -> State:
        return self.model.state()

    @classmethod
    def restore(cls, state: State) -> "Labeller":
        return cls(ChainModel.restore(LABELLED_ARC, state))


def train_labeller(
    view: View,
    grid: Grid,
    heads: Ints,
    guide: Ints | None,
    relations: Column,
    weights: Floats,
    held_out: Bools,
    params: Hyperparameters,
    start: Labeller | None,
    *,
    jobs: int | None,
) -> tuple[Labeller, Labeller]:
    """Return the labeller and its held-out model. Words that lack a head or a relation teach nothing."""
    chains, _ = _chains(view, grid, heads, guide, relations.where(heads >= 0, Column.blank(len(heads))))
    labels = LabelSet.observed(
        chains.groups, chains.annotation, _pieces, _FALLBACKS, start.model.labels if start else None
    )
    chosen = view.choose(templates.LABELS, stacked=guide is not None)
    model = start.model.widened(labels) if start else ChainModel.untrained(LABELLED_ARC, chosen, labels, len(heads))

    def train(weights: Floats, params: Hyperparameters, jobs: int) -> WeightTable:
        return model.trained(chains, weights, params, name="Labeller", jobs=jobs).table

    table, held_out_model = fit_with_held_out_model(train, weights, held_out, params, jobs)
    return Labeller(replace(model, table=table)), Labeller(replace(model, table=held_out_model))


def _pieces(label: tuple[str, ...]) -> dict[str, str]:
    """`nmod:poss` shares a piece with `nmod`."""
    relation, _, subtype = label[0].partition(":")
    return {"relation": relation, "subtype": label[0]} if subtype else {"relation": relation}


def _chains(view: View, grid: Grid, heads: Ints, guide: Ints | None, relations: Column) -> tuple[Chains, Longs]:
    """Return the chains, and the word that each item stands for."""
    head_places = grid.roots[owners_of(grid.offsets)] + heads
    order = np.argsort(head_places, kind="stable")
    head_places, places = head_places[order], grid.places[order]
    distances = places - head_places
    parts = np.stack([head_places, places, np.sign(distances), distances.clip(-6, 6)])
    linked = np.diff(head_places, prepend=-1) == 0
    groups = Column(_GROUPS, (heads[order] == 0).astype(np.int32))
    grid = grid.adding(family_attributes(grid, heads, view.is_landmark(grid, "commas")))
    if guide is not None and "guess" in grid.attributes:  # the guide's label, where it was for this arc
        grid = grid.adding({"advice": grid["guess"] * (guide == heads)})
    return Chains(grid, parts, linked, groups, [relations.take(order)]), order
