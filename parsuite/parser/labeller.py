"""The labeller, which names the arcs of a finished tree.

The dependents of each head form a chain, so that labels can exclude each other: one subject, not two.
"""

from dataclasses import dataclass

import numpy as np

from parsuite.arrays import Floats, Ints, Longs, owners_of
from parsuite.corpus.column import Column
from parsuite.learn.chain_model import ChainModel, Chains
from parsuite.learn.grid import Grid
from parsuite.learn.labels import LabelSet
from parsuite.learn.stored import State
from parsuite.learn.templates import PartKind
from parsuite.learn.training import Regime
from parsuite.parser import templates
from parsuite.parser.family import family_attributes
from parsuite.parser.view import View

LABELLED_ARC = PartKind("label", ("head", "dep"), ("direction", "distance"))

_GROUPS = ("dependent", "root")  # so that `root` never labels anything else
_FALLBACK = {"dependent": "dep", "root": "root"}


@dataclass(frozen=True, eq=False)
class Labeller:
    model: ChainModel

    def label(self, view: View, grid: Grid, heads: Ints) -> Column:
        chains, order = _chains(view, grid, heads, Column.blank(len(heads)))
        labels = np.empty_like(heads)
        labels[order] = self.model.predict(chains).labels
        return self.model.labels.decode(labels)[0]

    def state(self) -> State:
        return self.model.state()

    @classmethod
    def restore(cls, state: State) -> "Labeller":
        return cls(ChainModel.restore(LABELLED_ARC, state))


def train_labeller(
    view: View, grid: Grid, heads: Ints, relations: Column, weights: Floats, regime: Regime, *, jobs: int | None
) -> Labeller:
    """Words that lack a head or a relation teach nothing."""
    chains, _ = _chains(view, grid, heads, relations.where(heads >= 0, Column.blank(len(heads))))
    seen = set(chains.groups.take(chains.annotation[0].is_annotated()).distinct())
    unseen = [group for group in _GROUPS if group not in seen]
    groups = Column.join([chains.groups, Column.of(unseen)])
    names = Column.join([chains.annotation[0], Column.of([_FALLBACK[group] for group in unseen])])
    model = ChainModel.untrained(
        LABELLED_ARC, templates.LABELS, LabelSet.observed(groups, [names], _pieces), len(heads)
    )
    return Labeller(model.trained(chains, weights, regime, name="Labeller", jobs=jobs))


def _pieces(label: tuple[str, ...]) -> dict[str, str]:
    """`nmod:poss` shares a piece with `nmod`."""
    relation, _, subtype = label[0].partition(":")
    return {"relation": relation, "subtype": label[0]} if subtype else {"relation": relation}


def _chains(view: View, grid: Grid, heads: Ints, relations: Column) -> tuple[Chains, Longs]:
    """Return the chains, and the word that each item stands for."""
    head_places = grid.roots[owners_of(grid.offsets)] + heads
    order = np.argsort(head_places, kind="stable")
    head_places, places = head_places[order], grid.places[order]
    distances = places - head_places
    parts = np.stack([head_places, places, np.sign(distances), distances.clip(-6, 6)])
    linked = np.diff(head_places, prepend=-1) == 0
    groups = Column(_GROUPS, (heads[order] == 0).astype(np.int32))
    grid = grid.adding(family_attributes(grid, heads, view.is_landmark(grid, "commas")))
    return Chains(grid, parts, linked, groups, [relations.take(order)]), order
