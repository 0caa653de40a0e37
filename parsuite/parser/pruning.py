"""Kernels of the pruner: a softmax over each word's possible heads, which keeps the likely few."""

from typing import NamedTuple

import numpy as np

from parsuite.arrays import Floats, Hashes, Ints
from parsuite.kernel import f32, kernel
from parsuite.learn.features import Table, hash_features, score_parts
from parsuite.learn.online import NEGLIGIBLE, Learner, Steps, adagrad, corrupt
from parsuite.learn.templates import Templates
from parsuite.parser.eisner import best_projective_tree
from parsuite.parser.parts import Text, arc_parts

MAX_HEADS = 10


class Candidates(NamedTuple):
    """Each word's possible heads, in order. They include `draft`, so they always hold a projective tree."""

    counts: Ints  # [word]
    heads: Ints  # [word, candidate]
    log_probabilities: Floats  # [word, candidate]
    draft: Ints  # [word]: its head in the pruner's own best tree
    guide: Ints  # [word]: its head in the guide's tree, or without a guide in the draft


@kernel
def prune(table: Table, templates: Templates, text: Text, least_share: float) -> Candidates:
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
        scores = _log_softmax(table.weights, _all_arc_features(table, templates, text, sentence))
        draft = best_projective_tree(scores)
        for dependent in range(1, len(scores)):
            word = text.offsets[sentence] + dependent - 1
            floor, count = _floor(scores[dependent], np.log(least_share)), 0
            for head in range(len(scores)):
                likely = scores[dependent, head] >= floor and count + (head <= draft[dependent]) <= MAX_HEADS
                if head == draft[dependent] or (likely and head != dependent):
                    kept.heads[word, count], kept.log_probabilities[word, count] = (head, scores[dependent, head])
                    count += 1
            kept.counts[word], kept.draft[word] = count, draft[dependent]
    return kept


@kernel
def _floor(scores: Floats, log_share: float) -> float:
    """Return the lowest score to keep, raised until few enough heads reach it."""
    best = -np.inf
    for score in scores:
        best = max(best, score)
    for _ in range(20):
        count = 0
        for score in scores:
            count += score >= best + log_share
        if count <= MAX_HEADS:
            break
        log_share *= 0.9
    return best + log_share


@kernel
def teach(learner: Learner, steps: Steps, templates: Templates, text: Text, gold: Ints) -> None:
    """AdaGrad on the log-likelihood of the annotated heads."""
    for at, sentence in enumerate(steps.sentences):
        features = corrupt(
            learner, templates, _all_arc_features(learner.table, templates, text, sentence), steps.first + at
        )
        scores = _log_softmax(learner.table.weights, features)
        remaining, arc = f32(1 - (steps.first + at) / steps.total), -1
        for dependent in range(1, len(scores)):
            right = gold[text.offsets[sentence] + dependent - 1]
            for head in range(len(scores)):
                if head == dependent:
                    continue
                arc += 1
                error = f32(head == right) - np.exp(scores[dependent, head])
                if right >= 0 and abs(error) >= NEGLIGIBLE:
                    adagrad(learner, features, arc, error * steps.weights[at], remaining)


@kernel
def _all_arc_features(table: Table, templates: Templates, text: Text, sentence: int) -> Hashes:
    length = text.offsets[sentence + 1] - text.offsets[sentence]
    heads, dependents = np.empty(length * length, np.int32), np.empty(length * length, np.int32)
    for word in range(length):
        for other in range(length):
            heads[word * length + other] = other + (other > word)
            dependents[word * length + other] = word + 1
    return hash_features(table, templates, text.words, arc_parts(text, sentence, heads, dependents))


@kernel
def _log_softmax(weights: Floats, features: Hashes) -> Floats:
    """Return log P(head | dependent) as [dependent, head]."""
    flat = score_parts(weights, features)
    length = round(np.sqrt(len(flat)))
    scores = np.full((length + 1, length + 1), -1e9, np.float32)
    for word in range(length):
        row = flat[word * length : (word + 1) * length]
        best, total = row[0], f32(0)
        for score in row:
            best = max(best, score)
        for score in row:
            if score > best - 12:
                total += np.exp(score - best)
        norm = best + np.log(total)
        for other in range(length):
            scores[word + 1, other + (other > word)] = row[other] - norm
    return scores
