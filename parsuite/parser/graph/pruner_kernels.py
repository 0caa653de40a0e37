"""Kernels of the pruner: a softmax over each word's possible heads, which keeps the likely few."""

from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Array, Floats, Ints
from parsuite.learn.features import hash_features, score_parts
from parsuite.learn.online import NEGLIGIBLE, Learner, Steps, adagrad, corrupt
from parsuite.learn.table import WeightTable
from parsuite.learn.templates import Templates
from parsuite.parser.graph.arc_filter import filtered_arcs
from parsuite.parser.graph.parts import ParserInput, arc_parts
from parsuite.parser.trees.eisner import best_projective_tree
from parsuite.runtime.kernel import f32, inner_kernel, kernel, u32

MAX_HEADS = 10

_FILTERED_OUT = -30.0  # a log probability; the draft takes such an arc only to be a tree


class Candidates(NamedTuple):
    """Each word's possible heads, in order. They include `draft`, so they always hold a projective tree."""

    counts: Ints  # [word]
    heads: Ints  # [word, candidate]
    log_probabilities: Floats  # [word, candidate]
    draft: Ints  # [word]: its head in the pruner's own best tree
    guide: Ints  # [word]: its head in the guide's tree, or without a guide in the draft


@kernel
def prune(
    table: WeightTable, templates: Templates, arc_filter: Array, text: ParserInput, least_share: float
) -> Candidates:
    """Keep the heads that are at least `least_share` as likely as a word's best."""
    words = text.offsets[-1]
    drafts = np.zeros(words, np.int32)
    kept = Candidates(
        np.zeros(words, np.int32),
        np.zeros((words, MAX_HEADS + 1), np.int32),
        np.zeros((words, MAX_HEADS + 1), np.float32),
        drafts,
        drafts,
    )
    for sentence in range(len(text.roots)):
        heads, dependents = filtered_arcs(arc_filter, text, sentence)
        scores = score_parts(table, hash_features(templates, text.words, arc_parts(text, sentence, heads, dependents)))
        starts = _log_softmax(scores, dependents)
        square = np.full((len(starts), len(starts)), _FILTERED_OUT, np.float32)
        for arc in range(len(heads)):
            square[u32(dependents[arc]), u32(heads[arc])] = scores[arc]
        draft = best_projective_tree(square)
        for dependent in range(1, len(square)):
            word = text.offsets[sentence] + dependent - 1
            floor, count = _floor(scores, starts[dependent - 1], starts[dependent], np.log(least_share)), 0
            for head in range(len(square)):
                likely = square[dependent, head] >= floor and count + (head <= draft[dependent]) <= MAX_HEADS
                if head == draft[dependent] or (likely and head != dependent):
                    kept.heads[word, count], kept.log_probabilities[word, count] = head, square[dependent, head]
                    count += 1
            kept.counts[word], kept.draft[word] = count, draft[dependent]
    return kept


@inner_kernel
def _floor(scores: Floats, start: int, end: int, log_share: float) -> float:
    """Return the lowest score to keep, raised until few enough heads reach it."""
    best = scores[start]
    for arc in range(u32(start), u32(end)):
        best = scores[arc] if scores[arc] > best else best
    for _ in range(20 * (end - start > MAX_HEADS)):
        count = 0
        for arc in range(u32(start), u32(end)):
            count += scores[arc] >= best + log_share
        if count <= MAX_HEADS:
            break
        log_share *= 0.9
    return best + log_share


@kernel
def take_steps(
    learner: Learner, steps: Steps, templates: Templates, arc_filter: Array, text: ParserInput, gold: Ints
) -> None:
    """AdaGrad on the log-likelihood of those annotated heads that pass the arc filter."""
    for at, sentence in enumerate(steps.sentences):
        heads, dependents = filtered_arcs(arc_filter, text, sentence)
        features = hash_features(templates, text.words, arc_parts(text, sentence, heads, dependents))
        scores = score_parts(learner.table, corrupt(learner, templates, features, steps.first + at))
        starts, remaining = _log_softmax(scores, dependents), f32(1 - (steps.first + at) / steps.total)
        for word in range(len(starts) - 1):
            right, passed = gold[text.offsets[sentence] + word], False
            for arc in range(starts[word], starts[word + 1]):
                passed |= heads[arc] == right
            for arc in range(starts[word], starts[word + passed]):
                error = f32(heads[arc] == right) - np.exp(scores[arc])
                if abs(error) >= NEGLIGIBLE:
                    adagrad(learner, features, arc, 0, error * steps.weights[at], remaining)


@inner_kernel
def _log_softmax(scores: Floats, dependents: Ints) -> Ints:
    """Turn the scores into log P(head | dependent). Return where each word's arcs start, and where the last end."""
    starts = np.zeros(dependents[-1] + 1, np.int32)
    for arc, dependent in enumerate(dependents):
        starts[u32(dependent)] = arc + 1
    for word in range(len(starts) - 1):
        start, end = u32(starts[word]), u32(starts[word + 1])
        best, total = scores[start], f32(0)
        for arc in range(start, end):
            best = scores[arc] if scores[arc] > best else best
        for arc in range(start, end):
            if scores[arc] > best - 12:
                total += np.exp(scores[arc] - best)
        norm = best + np.log(total)
        for arc in range(start, end):
            scores[arc] -= norm
    return starts
