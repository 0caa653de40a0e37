"""The whole parser: attach the words in one way or two, then label the arcs."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from parsuite.base.arrays import Floats, Ints
from parsuite.corpus.column import Column
from parsuite.learn.grid import Grid
from parsuite.learn.stored import State
from parsuite.parser.graph.parser import GraphParser
from parsuite.parser.graph.pruner import Pruner
from parsuite.parser.guide import guide_features, guided
from parsuite.parser.labeller import Labeller
from parsuite.parser.pieces import joined_heads, piece_offsets
from parsuite.parser.transition.parser import TransitionParser
from parsuite.parser.view import View
from parsuite.tagger.tagger import Tagging

_PARTS: dict[str, Any] = {
    "view": View,
    "transitions": TransitionParser,
    "pruner": Pruner,
    "search": GraphParser,
    "labeller": Labeller,
}


class Parse(NamedTuple):
    heads: Ints
    relations: Column | None
    evidence: list[Floats]  # of how sure each arc is


@dataclass(frozen=True, eq=False)
class Parser:
    """It has `transitions`, or a `pruner` with a `search`, or both: then the first guides the second.

    `labeller` is None when the treebank had heads but no relations.
    """

    view: View
    transitions: TransitionParser | None = None
    pruner: Pruner | None = None
    search: GraphParser | None = None
    labeller: Labeller | None = None

    def parse(self, grid: Grid, tagging: Tagging, *, evidence: bool = False) -> Parse:
        pieces = in_pieces(self.view, self.view.describe(grid, tagging))
        reasons: list[Floats] = []
        guide = None
        if self.transitions:
            guide = self.transitions.parse(pieces)
            heads, reasons, pieces = guide.heads, list(guide.evidence), pieces.adding(guide_features(guide))
        if self.pruner and self.search:
            candidates = self.pruner.prune(self.view, pieces)
            heads, further = self.search.parse(
                self.view, pieces, guided(candidates, heads) if guide else candidates, evidence=evidence
            )
            reasons += list(further)
        heads = joined_heads(heads, grid.offsets, pieces.offsets)
        if not self.labeller:
            return Parse(heads, None, reasons)
        guide_heads = joined_heads(guide.heads, grid.offsets, pieces.offsets) if guide else None
        relations, margins = self.labeller.label(self.view, replace(pieces, offsets=grid.offsets), heads, guide_heads)
        return Parse(heads, relations, [*reasons, margins])

    def state(self) -> State:
        return {name: part.state() for name in _PARTS if (part := getattr(self, name))}

    @classmethod
    def restore(cls, state: State) -> "Parser":
        parser = cls(**{name: _PARTS[name].restore(each) for name, each in state.items()})
        if not parser.transitions and not (parser.pruner and parser.search):
            raise ValueError("the parser lacks a part")
        return parser


def in_pieces(view: View, grid: Grid) -> Grid:
    return replace(grid, offsets=piece_offsets(grid.offsets, view.is_landmark(grid, "commas")))
