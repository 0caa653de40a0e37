"""Kernels that parse over the pruner's candidates, and learn from the result."""

from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Floats, Hashes, Ints
from parsuite.learn.features import hash_features, score_parts
from parsuite.learn.online import (
    Changes,
    Learner,
    Steps,
    add_noise,
    corrupt,
    error_bonus,
    no_changes,
    note_part,
    remove_noise,
    update,
)
from parsuite.learn.table import WeightTable
from parsuite.learn.templates import Templates
from parsuite.parser.graph.graph import Graph, PartValues, build_graph, count_parts, no_parts
from parsuite.parser.graph.parts import GUIDED_ROW, ODDS_ROW, ParserInput, arc_parts, grand_parts, sibling_parts
from parsuite.parser.graph.pruner_kernels import Candidates
from parsuite.parser.graph.rearrange import dominates, rearrange, worth_of_arcs
from parsuite.parser.graph.second_order import best_second_order_tree
from parsuite.parser.trees.spanning import best_spanning_tree
from parsuite.runtime.kernel import f64, i64, inner_kernel, kernel

SPANNING, PROJECTIVE, REARRANGED = range(3)

_ODDS_BINS = np.log(np.array([0.99, 0.95, 0.85, 0.7, 0.5, 0.3, 0.15, 0.06, 0.02, 0.006]))
_UNREACHABLE = -1
_CERTAIN = 1000.0


class SearchSpace(NamedTuple):
    """The templates for each kind of part, and the search: SPANNING, PROJECTIVE or REARRANGED."""

    arcs: Templates
    siblings: Templates
    grands: Templates
    crossings: Templates
    search: int


class _Features(NamedTuple):
    arcs: Hashes
    siblings: Hashes
    grands: Hashes
    crossings: Hashes


@kernel
def parse(
    table: WeightTable, space: SearchSpace, text: ParserInput, candidates: Candidates, explain: bool
) -> tuple[Ints, Floats]:
    """Return the head of each word and, with `explain`, the evidence for it."""
    heads = np.empty(text.offsets[-1], np.int32)
    evidence = np.full((3, len(heads) * explain), np.inf, np.float32)
    for sentence in range(len(text.roots)):
        graph, features = _describe(space, text, candidates, sentence)
        scores = _score(table, features)
        tree = _best_tree(space.search, graph, scores)
        for word in range(1, len(tree)):
            heads[text.offsets[sentence] + word - 1] = graph.heads[tree[word]]
        if explain:
            worth = scores.arcs if space.search == SPANNING else worth_of_arcs(graph, scores, tree)
            _note_evidence(graph, worth, tree, candidates, evidence, text.offsets[sentence] - 1)
    return heads, evidence


@inner_kernel
def _note_evidence(
    graph: Graph, worth: Floats, tree: Ints, candidates: Candidates, evidence: Floats, before: int
) -> None:
    """Note the pruner's score for each arc, and its margins over the heads outside and inside its own phrase."""
    for word in range(1, len(tree)):
        first = graph.incoming[word]
        evidence[0, before + word] = candidates.log_probabilities[before + word, tree[word] - first]
        for arc in range(first, graph.incoming[word + 1]):
            if arc != tree[word]:
                kind = 1 + dominates(graph.heads, tree, word, graph.heads[arc])
                evidence[kind, before + word] = min(evidence[kind, before + word], worth[tree[word]] - worth[arc])


@kernel
def take_steps(
    learner: Learner, steps: Steps, space: SearchSpace, text: ParserInput, candidates: Candidates, gold: Ints
) -> None:
    """Learn from cost-augmented guesses.

    A word whose head is not annotated, or was pruned, gets the model's best head that fits the other words.
    """
    for at, sentence in enumerate(steps.sentences):
        graph, features = _describe(space, text, candidates, sentence)
        for kind, templates in enumerate((space.arcs, space.siblings, space.grands, space.crossings)):
            add_noise(learner, corrupt(learner, templates, features[kind], steps.first + at), steps.first + at)
        scores = _score(learner.table, features)
        for some in features:
            remove_noise(learner, some)
        wanted = _arcs_to(graph, gold[text.offsets[sentence] : text.offsets[sentence + 1]])
        guess = _best_tree(space.search, graph, _with_bonus(scores, wanted, -error_bonus(learner)))
        if _missed(guess, wanted) == 0:
            continue
        target = wanted
        if _UNREACHABLE in wanted:
            target = _best_tree(space.search, graph, _with_bonus(scores, wanted, _CERTAIN))
        counts, changes = no_parts(graph), no_changes()
        count_parts(graph, target, counts, 1.0)
        count_parts(graph, guess, counts, -1.0)
        for kind in range(len(counts)):
            _note_counts(changes, features[kind], counts[kind])
        update(learner, changes, float(_missed(guess, wanted) - _missed(target, wanted)), steps, at)


@inner_kernel
def _describe(space: SearchSpace, text: ParserInput, candidates: Candidates, sentence: int) -> tuple[Graph, _Features]:
    start, end, count = text.offsets[sentence], text.offsets[sentence + 1], 0
    for word in range(start, end):
        count += candidates.counts[word]
    heads, dependents, odds = np.empty(count, np.int32), np.empty(count, np.int32), np.empty(count, np.int32)
    arc = 0
    for word in range(start, end):
        for candidate in range(candidates.counts[word]):
            heads[arc], dependents[arc] = candidates.heads[word, candidate], word - start + 1
            odds[arc] = heads[arc] == candidates.draft[word]
            for edge in _ODDS_BINS:
                odds[arc] += 2 * (candidates.log_probabilities[word, candidate] < edge)
            arc += 1
    graph = build_graph(heads, dependents, end - start + 1)
    arcs, guide = arc_parts(text, sentence, heads, dependents), candidates.guide[start:end]
    for arc in range(count):
        arcs[ODDS_ROW, arc] = odds[arc]
        arcs[GUIDED_ROW, arc] = _kinship(guide, i64(heads[arc]), i64(dependents[arc]))
    siblings = grands = np.empty((0, 0), np.int32)
    if space.search != SPANNING:
        siblings, grands = sibling_parts(text, sentence, graph), grand_parts(text, sentence, graph)
    return graph, _Features(
        hash_features(space.arcs, text.words, arcs),
        hash_features(space.siblings, text.words, siblings),
        hash_features(space.grands, text.words, grands),
        hash_features(space.crossings, text.words, arcs),
    )


@inner_kernel
def _kinship(tree: Ints, head: int, dependent: int) -> int:
    """Whether a tree has `head` as the word's parent (1), child (2), grandparent (3) or sibling (4)."""
    parent, above = tree[dependent - 1], tree[head - 1] if head else -1
    if parent == head or above == dependent:
        return 1 if parent == head else 2
    return 3 if parent and tree[parent - 1] == head else 4 * (above == parent)


@inner_kernel
def _score(table: WeightTable, features: _Features) -> PartValues:
    return PartValues(
        score_parts(table, features.arcs),
        score_parts(table, features.siblings),
        score_parts(table, features.grands),
        score_parts(table, features.crossings),
    )


@inner_kernel
def _best_tree(search: int, graph: Graph, scores: PartValues) -> Ints:
    if search == SPANNING:
        size = len(graph.incoming) - 1
        square = np.full((size, size), -np.inf)
        for arc in range(len(graph.heads)):
            square[graph.dependents[arc], graph.heads[arc]] = scores.arcs[arc]
        return _arcs_to(graph, best_spanning_tree(square)[1:])
    tree = best_second_order_tree(graph, scores)
    if search == REARRANGED:
        rearrange(graph, scores, tree)
    return tree


@inner_kernel
def _arcs_to(graph: Graph, heads: Ints) -> Ints:
    """Return the arc that gives each word its head, or _UNREACHABLE."""
    arcs = np.full(len(heads) + 1, _UNREACHABLE, np.int32)
    arcs[0] = 0
    for arc in range(len(graph.heads)):
        if graph.heads[arc] == heads[graph.dependents[arc] - 1]:
            arcs[graph.dependents[arc]] = arc
    return arcs


@inner_kernel
def _with_bonus(scores: PartValues, arcs: Ints, bonus: float) -> PartValues:
    raised = scores.arcs.copy()
    for arc in arcs[1:]:
        if arc != _UNREACHABLE:
            raised[arc] += bonus
    return PartValues(raised, scores.siblings, scores.grands, scores.crossings)


@inner_kernel
def _missed(tree: Ints, wanted: Ints) -> int:
    missed = 0
    for word in range(1, len(tree)):
        missed += wanted[word] != _UNREACHABLE and tree[word] != wanted[word]
    return missed


@inner_kernel
def _note_counts(changes: Changes, features: Hashes, counts: Floats) -> None:
    for part in range(features.shape[1]):
        if counts[part]:
            note_part(changes, features, part, i64(0), f64(counts[part]))
