"""Training each kind of parser."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from parsuite.arrays import Bools, Floats, Ints
from parsuite.corpus.column import Column
from parsuite.corpus.sentences import NO_HEAD, Sentences
from parsuite.corpus.trees import has_crossing_arcs, with_single_roots
from parsuite.learn.features import Table
from parsuite.learn.grid import Grid
from parsuite.learn.training import Regime, fit_with_understudy
from parsuite.parser.graph_parser import GraphParser
from parsuite.parser.guide import advice, guided, jackknife_guides
from parsuite.parser.labeller import train_labeller
from parsuite.parser.parser import Parser, in_pieces
from parsuite.parser.pieces import heads_in_pieces, joined_heads
from parsuite.parser.pruner import train_pruners
from parsuite.parser.transition_parser import TransitionParser
from parsuite.parser.view import View
from parsuite.parser.voting import voted_heads
from parsuite.tagger.tagger import Tagging


class ParserRegimes(NamedTuple):
    pruner: Regime
    search: Regime
    transitions: Regime
    labeller: Regime


def train_parser(
    treebank: Sentences,
    grid: Grid,
    tagging: Tagging,
    weights: Floats,
    held_out: Bools,
    regimes: ParserRegimes,
    start: Parser | None,
    *,
    kind: str,
    jobs: int | None,
) -> tuple[Parser, Parser]:
    """Return the parser, and an understudy that never saw the `held_out` sentences, which are of the first fold.

    The tags should be predicted ones. Words without a head teach nothing, but serve as context.
    """
    treebank = with_single_roots(treebank)
    first = start or Parser(View.of(treebank, grid, tagging))
    view, relations = first.view, treebank["deprel"]
    pieces = in_pieces(view, view.describe(grid, tagging))
    heads = heads_in_pieces(treebank.heads, grid.offsets, pieces.offsets)
    owners = np.searchsorted(grid.offsets, pieces.offsets[:-1], side="right") - 1
    parts: dict[str, Sequence[object]] = {}  # each with its understudy
    whole, guide = heads, None
    if kind != "transition" or NO_HEAD in heads:
        pruners, candidates = train_pruners(view, pieces, heads, weights[owners], regimes.pruner, first.pruner, jobs)
        whole = _completed(heads, candidates.draft, pieces) if NO_HEAD in heads else heads
    if kind == "transition":
        untrained = first.transitions or TransitionParser.untrained(view, relations)
        parts["transitions"] = _train_transitions(
            untrained, pieces, whole, relations, weights[owners], held_out[owners], regimes.transitions, jobs
        )
    else:
        if kind == "stacked":
            untrained = first.transitions or TransitionParser.untrained(view, relations)
            parts["transitions"], trees = jackknife_guides(
                untrained, pieces, whole, relations, weights[owners], regimes.transitions, jobs
            )
            pieces, candidates = pieces.adding(advice(trees)), guided(candidates, trees.heads)
            guide = joined_heads(trees.heads, grid.offsets, pieces.offsets)
        search = first.search or GraphParser.untrained(
            view, kind, projective=not has_crossing_arcs(treebank).any(), words=len(heads)
        )
        parts["pruner"] = pruners
        parts["search"] = search.trained(
            view, pieces, candidates, heads, weights[owners], held_out[owners], regimes.search, jobs=jobs
        )
    if (not start or start.labeller) and (treebank.is_annotated("head") & relations.is_annotated()).any():
        grid = replace(pieces, offsets=grid.offsets)
        parts["labeller"] = train_labeller(
            view, grid, treebank.heads, guide, relations, weights, held_out, regimes.labeller, first.labeller, jobs=jobs
        )
    parser, understudy = (replace(first, **{name: pair[which] for name, pair in parts.items()}) for which in range(2))  # type: ignore[arg-type]
    return parser, understudy


def _completed(heads: Ints, draft: Ints, pieces: Grid) -> Ints:
    """An oracle needs whole trees, so the pruner's draft fills the gaps in the annotation."""
    strengths = np.outer([len(heads), 1], np.ones(len(heads)))
    return voted_heads(np.stack([heads, draft]), strengths, pieces.offsets, np.zeros(len(heads), np.bool_))


def _train_transitions(
    untrained: TransitionParser,
    grid: Grid,
    heads: Ints,
    relations: Column,
    weights: Floats,
    held_out: Bools,
    regime: Regime,
    jobs: int | None,
) -> list[TransitionParser]:
    def train(weights: Floats, regime: Regime, jobs: int) -> Table:
        return untrained.trained(grid, heads, relations, weights, regime, name="Parser", jobs=jobs).table

    return [replace(untrained, table=table) for table in fit_with_understudy(train, weights, held_out, regime, jobs)]
