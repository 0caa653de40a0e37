"""The whole parser: prune, search, label."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from parsuite.arrays import Bools, Floats, Ints
from parsuite.corpus.column import Column
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.trees import has_crossing_arcs, with_single_roots
from parsuite.learn.grid import Grid
from parsuite.learn.stored import State
from parsuite.learn.training import Regime
from parsuite.parser.graph_parser import GraphParser
from parsuite.parser.labeller import Labeller, train_labeller
from parsuite.parser.pieces import heads_in_pieces, joined_heads, piece_offsets
from parsuite.parser.pruner import Pruner, train_pruners
from parsuite.parser.view import View
from parsuite.tagger.tagger import Tagging


class ParserRegimes(NamedTuple):
    pruner: Regime
    search: Regime
    labeller: Regime


class Parse(NamedTuple):
    heads: Ints
    relations: Column | None
    evidence: list[Floats]  # of how sure each arc is


@dataclass(frozen=True, eq=False)
class Parser:
    """`labeller` is None when the treebank had heads but no relations."""

    view: View
    pruner: Pruner
    search: GraphParser
    labeller: Labeller | None

    def parse(self, grid: Grid, tagging: Tagging, *, evidence: bool = False) -> Parse:
        grid = self.view.describe(grid, tagging)
        pieces = _in_pieces(self.view, grid)
        heads, reasons = self.search.parse(self.view, pieces, self.pruner.prune(self.view, pieces), evidence=evidence)
        heads = joined_heads(heads, grid.offsets, pieces.offsets)
        if not self.labeller:
            return Parse(heads, None, list(reasons))
        relations, margins = self.labeller.label(self.view, grid, heads)
        return Parse(heads, relations, [*reasons, margins])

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
    tagging: Tagging,
    weights: Floats,
    held_out: Bools,
    regimes: ParserRegimes,
    start: Parser | None,
    *,
    order: int,
    jobs: int | None,
) -> tuple[Parser, Parser]:
    """Return the parser, and an understudy that never saw the `held_out` sentences, which are of the first fold.

    The tags should be predicted ones. Words without a head teach nothing, but serve as context.
    """
    treebank = with_single_roots(treebank)
    view = start.view if start else View.of(treebank, grid, tagging)
    grid = view.describe(grid, tagging)
    pieces = _in_pieces(view, grid)
    heads = heads_in_pieces(treebank.heads, grid.offsets, pieces.offsets)
    owners = np.searchsorted(grid.offsets, pieces.offsets[:-1], side="right") - 1
    pruners, candidates = train_pruners(
        view, pieces, heads, weights[owners], regimes.pruner, start.pruner if start else None, jobs
    )
    projective = not has_crossing_arcs(treebank).any()
    search = start.search if start else GraphParser.untrained(view, order, projective=projective, words=grid.word_count)
    searches = search.trained(
        view, pieces, candidates, heads, weights[owners], held_out[owners], regimes.search, jobs=jobs
    )
    labellers = (start.labeller if start else None,) * 2
    if (not start or start.labeller) and (treebank.is_annotated("head") & treebank.is_annotated("deprel")).any():
        relations = treebank["deprel"]
        labellers = train_labeller(
            view, grid, treebank.heads, relations, weights, held_out, regimes.labeller, labellers[0], jobs=jobs
        )
    parser, understudy = (Parser(view, *parts) for parts in zip(pruners, searches, labellers, strict=True))
    return parser, understudy


def _in_pieces(view: View, grid: Grid) -> Grid:
    return replace(grid, offsets=piece_offsets(grid.offsets, view.is_landmark(grid, "commas")))
