"""The whole parser: prune, search, label."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from parsuite.arrays import Floats, Hashes, Ints
from parsuite.corpus.column import Column
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.trees import has_crossing_arcs, with_single_roots
from parsuite.learn.grid import Grid
from parsuite.learn.stored import State
from parsuite.learn.training import Regime
from parsuite.parser.graph_parser import GraphParser
from parsuite.parser.labeller import Labeller, train_labeller
from parsuite.parser.pieces import heads_in_pieces, joined_heads, piece_offsets
from parsuite.parser.pruner import Pruner, jackknife_candidates, train_pruner
from parsuite.parser.view import View
from parsuite.progress import in_threads


class ParserRegimes(NamedTuple):
    pruner: Regime
    search: Regime
    labeller: Regime


@dataclass(frozen=True, eq=False)
class Parser:
    """`labeller` is None when the treebank had heads but no relations."""

    view: View
    pruner: Pruner
    search: GraphParser
    labeller: Labeller | None

    def parse(self, grid: Grid, tags: Mapping[str, Column], doubt: Hashes) -> tuple[Ints, Column | None]:
        grid = self.view.describe(grid, tags, doubt)
        pieces = _in_pieces(self.view, grid)
        heads = self.search.parse(self.view, pieces, self.pruner.prune(self.view, pieces))
        heads = joined_heads(heads, grid.offsets, pieces.offsets)
        return heads, self.labeller.label(self.view, grid, heads) if self.labeller else None

    def state(self) -> State:
        parts = {"view": self.view, "pruner": self.pruner, "search": self.search, "labeller": self.labeller}
        return {name: part and part.state() for name, part in parts.items()}  # type: ignore[attr-defined]

    @classmethod
    def restore(cls, state: State) -> "Parser":
        labeller = Labeller.restore(state["labeller"]) if state["labeller"] else None
        return cls(
            View.restore(state["view"]), Pruner.restore(state["pruner"]), GraphParser.restore(state["search"]), labeller
        )


def train_parser(
    treebank: Sentences,
    grid: Grid,
    tags: Mapping[str, Column],
    doubt: Hashes,
    weights: Floats,
    regimes: ParserRegimes,
    *,
    order: int,
    jobs: int | None,
) -> Parser:
    """`tags` should be predicted ones. Words without a head teach nothing, but serve as context."""
    treebank = with_single_roots(treebank)
    view = View.of(grid, treebank["form"], tags, treebank.heads)
    grid = view.describe(grid, tags, doubt)
    pieces = _in_pieces(view, grid)
    heads = heads_in_pieces(treebank.heads, grid.offsets, pieces.offsets)
    piece_weights = weights[np.searchsorted(grid.offsets, pieces.offsets[:-1], side="right") - 1]

    def labeller() -> Labeller | None:
        if not (treebank.is_annotated("head") & treebank.is_annotated("deprel")).any():
            return None
        return train_labeller(view, grid, treebank.heads, treebank["deprel"], weights, regimes.labeller, jobs=1)

    def pruner() -> Pruner:
        return train_pruner(view, pieces, heads, piece_weights, regimes.pruner, name="Pruner")

    independent: list[Callable[[], Any]] = [labeller, pruner]
    trained_labeller, trained_pruner = in_threads(lambda train: train(), independent, jobs)
    candidates = jackknife_candidates(view, pieces, heads, piece_weights, regimes.pruner, jobs)
    search = GraphParser.untrained(order, projective=not has_crossing_arcs(treebank).any(), words=grid.word_count)
    search = search.trained(view, pieces, candidates, heads, piece_weights, regimes.search, jobs=jobs)
    return Parser(view, trained_pruner, search, trained_labeller)


def _in_pieces(view: View, grid: Grid) -> Grid:
    return replace(grid, offsets=piece_offsets(grid.offsets, view.is_landmark(grid, "commas")))
