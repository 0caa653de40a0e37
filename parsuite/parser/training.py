"""Training each kind of parser."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from parsuite.arrays import Bools, Floats, Ints
from parsuite.corpus.column import Column
from parsuite.corpus.sentences import NO_HEAD, Sentences
from parsuite.corpus.trees import has_crossing_arcs, with_single_roots
from parsuite.learn.grid import Grid
from parsuite.learn.table import Table
from parsuite.learn.training import Regime, fit_with_understudy
from parsuite.parser.beam import Trees
from parsuite.parser.graph_parser import STACKED, GraphParser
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


class _Lesson(NamedTuple):
    """The treebank with its long sentences in pieces."""

    grid: Grid
    heads: Ints
    relations: Column
    weights: Floats
    held_out: Bools


Pair = tuple[Parser, Parser]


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
    fast: bool,
    jobs: int | None,
) -> Pair:
    """Return the parser, and an understudy that never saw the `held_out` sentences, which are of the first fold.

    The tags should be predicted ones. Words without a head teach nothing, but serve as context.
    """
    treebank = with_single_roots(treebank)
    weights = weights * np.logical_or.reduceat(treebank.is_annotated("head"), treebank.offsets[:-1])
    first = start or Parser(View.of(treebank, grid, tagging, fast=fast))
    view, relations = first.view, treebank["deprel"]
    pieces = in_pieces(view, view.describe(grid, tagging))
    heads = heads_in_pieces(treebank.heads, grid.offsets, pieces.offsets)
    owners = np.searchsorted(grid.offsets, pieces.offsets[:-1], side="right") - 1
    lesson = _Lesson(pieces, heads, relations, weights[owners], held_out[owners])
    if kind == "transition":
        pair, guide = _train_transitions(first, lesson, regimes, jobs), None
    else:
        search = first.search or GraphParser.untrained(
            view, kind, projective=not has_crossing_arcs(treebank).any(), words=len(heads)
        )
        pair, guide = _train_graph(replace(first, search=search), lesson, regimes, kind in STACKED, jobs)
    if (start and not start.labeller) or not (treebank.is_annotated("head") & relations.is_annotated()).any():
        return pair
    advised = joined_heads(guide.heads, grid.offsets, pieces.offsets) if guide else None
    grid = replace(pieces, offsets=grid.offsets).adding(advice(guide) if guide else {})
    labellers = train_labeller(
        view, grid, treebank.heads, advised, relations, weights, held_out, regimes.labeller, first.labeller, jobs=jobs
    )
    return replace(pair[0], labeller=labellers[0]), replace(pair[1], labeller=labellers[1])


def _train_graph(
    first: Parser, lesson: _Lesson, regimes: ParserRegimes, stacked: bool, jobs: int | None
) -> tuple[Pair, Trees | None]:
    """Also return the guide's jackknifed trees, if there is a guide."""
    assert first.search
    view, (grid, heads, relations, weights, held_out) = first.view, lesson
    pruners, candidates = train_pruners(view, grid, heads, weights, regimes.pruner, first.pruner, jobs)
    guides: Sequence[TransitionParser | None] = (None, None)
    trees = None
    if stacked:
        untrained, whole = (
            first.transitions or TransitionParser.untrained(view, relations),
            _completed(heads, candidates.draft, grid),
        )
        guides, trees = jackknife_guides(untrained, grid, whole, relations, weights, regimes.transitions, jobs)
        grid, candidates = grid.adding(advice(trees)), guided(candidates, trees.heads)
    searches = first.search.trained(view, grid, candidates, heads, weights, held_out, regimes.search, jobs=jobs)
    parser, understudy = (Parser(view, guides[at], pruners[at], searches[at], first.labeller) for at in range(2))
    return (parser, understudy), trees


def _train_transitions(first: Parser, lesson: _Lesson, regimes: ParserRegimes, jobs: int | None) -> Pair:
    grid, heads, relations, weights, held_out = lesson
    untrained = first.transitions or TransitionParser.untrained(first.view, relations)
    if NO_HEAD in heads:
        heads = _completed(
            heads, train_pruners(first.view, grid, heads, weights, regimes.pruner, None, jobs)[1].draft, grid
        )

    def train(weights: Floats, regime: Regime, jobs: int) -> Table:
        return untrained.trained(grid, heads, relations, weights, regime, name="Parser", jobs=jobs).table

    tables = fit_with_understudy(train, weights, held_out, regimes.transitions, jobs)
    parser, understudy = (replace(first, transitions=replace(untrained, table=table)) for table in tables)
    return parser, understudy


def _completed(heads: Ints, draft: Ints, pieces: Grid) -> Ints:
    """An oracle needs whole trees, so the pruner's draft fills the gaps in the annotation."""
    strengths = np.outer([len(heads), 1], np.ones(len(heads)))
    return voted_heads(np.stack([heads, draft]), strengths, pieces.offsets, np.zeros(len(heads), np.bool_))
