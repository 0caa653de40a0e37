"""Training each kind of parser."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Bools, Floats, Ints
from parsuite.corpus.column import Column
from parsuite.corpus.sentences import NO_HEAD, Sentences
from parsuite.corpus.trees import has_crossing_arcs, with_single_roots
from parsuite.learn.grid import Grid
from parsuite.learn.hyperparameters import Hyperparameters
from parsuite.learn.table import WeightTable
from parsuite.learn.training import fit_with_held_out_model
from parsuite.parser.graph.parser import STACKED, GraphParser
from parsuite.parser.graph.pruner import train_pruners
from parsuite.parser.guide import guide_features, guided, jackknife_guides
from parsuite.parser.labeller import train_labeller
from parsuite.parser.parser import Parser, in_pieces
from parsuite.parser.pieces import heads_in_pieces, joined_heads
from parsuite.parser.transition.beam import Trees
from parsuite.parser.transition.parser import TransitionParser
from parsuite.parser.trees.voting import voted_heads
from parsuite.parser.view import View
from parsuite.tagger.tagger import Tagging


class ParserHyperparameters(NamedTuple):
    pruner: Hyperparameters
    search: Hyperparameters
    transitions: Hyperparameters
    labeller: Hyperparameters


class _TrainingSet(NamedTuple):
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
    params: ParserHyperparameters,
    start: Parser | None,
    *,
    kind: str,
    fast: bool,
    jobs: int | None,
) -> Pair:
    """Return the parser, and a held-out model that never saw the `held_out` sentences, which are of the first fold.

    The tags should be predicted ones. Words without a head teach nothing, but serve as context.
    """
    treebank = with_single_roots(treebank)
    weights = weights * np.logical_or.reduceat(treebank.is_annotated("head"), treebank.offsets[:-1])
    first = start or Parser(View.of(treebank, grid, tagging, fast=fast))
    view, relations = first.view, treebank["deprel"]
    pieces = in_pieces(view, view.describe(grid, tagging))
    heads = heads_in_pieces(treebank.heads, grid.offsets, pieces.offsets)
    owners = np.searchsorted(grid.offsets, pieces.offsets[:-1], side="right") - 1
    training_set = _TrainingSet(pieces, heads, relations, weights[owners], held_out[owners])
    if kind == "transition":
        pair, guide = _train_transitions(first, training_set, params, jobs), None
    else:
        search = first.search or GraphParser.untrained(
            view, kind, projective=not has_crossing_arcs(treebank).any(), words=len(heads)
        )
        pair, guide = _train_graph(replace(first, search=search), training_set, params, kind in STACKED, jobs)
    if (start and not start.labeller) or not (treebank.is_annotated("head") & relations.is_annotated()).any():
        return pair
    guide_heads = joined_heads(guide.heads, grid.offsets, pieces.offsets) if guide else None
    grid = replace(pieces, offsets=grid.offsets).adding(guide_features(guide) if guide else {})
    trees = view, grid, treebank.heads, guide_heads, relations
    labellers = train_labeller(*trees, weights, held_out, params.labeller, first.labeller, jobs=jobs)
    return replace(pair[0], labeller=labellers[0]), replace(pair[1], labeller=labellers[1])


def _train_graph(
    first: Parser, training_set: _TrainingSet, params: ParserHyperparameters, stacked: bool, jobs: int | None
) -> tuple[Pair, Trees | None]:
    """Also return the guide's jackknifed trees, if there is a guide."""
    assert first.search
    view, (grid, heads, relations, weights, held_out) = first.view, training_set
    pruners, candidates = train_pruners(view, grid, heads, weights, params.pruner, first.pruner, jobs)
    guides: Sequence[TransitionParser | None] = (None, None)
    trees = None
    if stacked:
        untrained = first.transitions or TransitionParser.untrained(view, relations)
        whole = _completed(heads, candidates.draft, grid)
        guides, trees = jackknife_guides(untrained, grid, whole, relations, weights, params.transitions, jobs)
        grid, candidates = grid.adding(guide_features(trees)), guided(candidates, trees.heads)
    searches = first.search.trained(view, grid, candidates, heads, weights, held_out, params.search, jobs=jobs)
    parser, held_out_model = (Parser(view, guides[at], pruners[at], searches[at], first.labeller) for at in range(2))
    return (parser, held_out_model), trees


def _train_transitions(
    first: Parser, training_set: _TrainingSet, params: ParserHyperparameters, jobs: int | None
) -> Pair:
    grid, heads, relations, weights, held_out = training_set
    untrained = first.transitions or TransitionParser.untrained(first.view, relations)
    if NO_HEAD in heads:
        heads = _completed(
            heads, train_pruners(first.view, grid, heads, weights, params.pruner, None, jobs)[1].draft, grid
        )

    def train(weights: Floats, params: Hyperparameters, jobs: int) -> WeightTable:
        return untrained.trained(grid, heads, relations, weights, params, name="Parser", jobs=jobs).table

    tables = fit_with_held_out_model(train, weights, held_out, params.transitions, jobs)
    parser, held_out_model = (replace(first, transitions=replace(untrained, table=table)) for table in tables)
    return parser, held_out_model


def _completed(heads: Ints, draft: Ints, pieces: Grid) -> Ints:
    """An oracle needs whole trees, so the pruner's draft fills the gaps in the annotation."""
    strengths = np.outer([len(heads), 1], np.ones(len(heads)))
    return voted_heads(np.stack([heads, draft]), strengths, pieces.offsets, np.zeros(len(heads), np.bool_))
