"""Kernels of the structured perceptron over chains of labelled items, decoded with Viterbi.

The tagger's items are the words in order. The labeller's are the dependents of each head in order.

A label's score is the sum over its *pieces*, so that a rare label learns from those that resemble it.
Two things keep large label sets fast: an item chooses only among the labels of its *group*, and only its
best few labels enter the Viterbi search.
"""

from typing import NamedTuple

import numpy as np

from parsuite.arrays import Bools, Floats, Hashes, Ints, Longs
from parsuite.kernel import f32, i64, kernel, u32, u64
from parsuite.learn.features import Table, hash_features
from parsuite.learn.online import Changes, Learner, Steps, corrupt, no_changes, note_part, update
from parsuite.learn.templates import Templates

NONE = -1
CANDIDATES = 5
_FORBIDDEN = -1e6


class Labels(NamedTuple):
    label_starts: Ints  # [group]; a group's labels are consecutive
    piece_starts: Ints  # [group]; and so are its pieces
    pieces: Ints  # [label, slot], or NONE; neighbours' pieces in the same slot form the transitions
    values: Ints  # [label, column]


class Items(NamedTuple):
    words: Hashes  # [attribute, place]
    parts: Ints  # [row, item]
    offsets: Longs  # [sentence]
    groups: Ints  # [item]
    linked: Bools  # [item]: whether it continues the chain of the item before
    truth: Ints  # [item, column]: the annotated value, or NONE


class Lattice(NamedTuple):
    labels: Ints  # [item, candidate], best first, then NONE
    scores: Floats


class Guess(NamedTuple):
    labels: Ints
    rivals: Ints  # the next best label that differs in the first column, or NONE
    margins: Floats  # how much worse the rival is


@kernel
def predict(table: Table, templates: Templates, labels: Labels, items: Items, stretch: Longs) -> Guess:
    """Return the best labels that agree with `items.truth`. Work goes from one `stretch` mark to the next."""
    count = len(items.groups)
    guess = Guess(np.empty(count, np.int32), np.empty(count, np.int32), np.empty(count, np.float32))
    for mark in range(len(stretch) - 1):
        some = _cut(items, stretch[mark], stretch[mark + 1])
        features = hash_features(table, templates, some.words, some.parts)
        lattice = shortlist(labels, some, score_pieces(table.weights, features, labels, some.groups), _FORBIDDEN)
        path = viterbi(table, labels, lattice, some.linked)
        _note_rivals(table, labels, lattice, some.linked, path, guess, stretch[mark])
    return guess


@kernel
def teach(learner: Learner, steps: Steps, templates: Templates, labels: Labels, items: Items) -> None:
    """Learn from cost-augmented guesses. Where annotation is missing, the model's own best stands in."""
    table = learner.table
    for at, sentence in enumerate(steps.sentences):
        some = _cut(items, items.offsets[sentence], items.offsets[sentence + 1])
        features = corrupt(learner, hash_features(table, templates, some.words, some.parts), steps.first + at)
        scores = score_pieces(table.weights, features, labels, some.groups)
        guess = viterbi(table, labels, shortlist(labels, some, scores, 1.0), some.linked)
        loss = 0.0
        for item, label in enumerate(guess):
            loss += _mismatch(labels.values, label, some.truth, item)
        if loss > 0:
            gold = viterbi(table, labels, shortlist(labels, some, scores, _FORBIDDEN), some.linked)
            changes = no_changes()
            _note_differences(changes, table, labels, features, some.linked, gold, guess, 1.0)
            _note_differences(changes, table, labels, features, some.linked, guess, gold, -1.0)
            update(learner, changes, loss, steps, at)


@kernel
def _cut(items: Items, start: int, end: int) -> Items:
    parts = np.empty((len(items.parts), end - start), np.int32)
    for row in range(len(parts)):
        for item in range(end - start):
            parts[row, item] = items.parts[row, start + item]
    groups, linked, truth = items.groups[start:end], items.linked[start:end], items.truth[start:end]
    return Items(items.words, parts, items.offsets, groups, linked, truth)


@kernel
def score_pieces(weights: Floats, features: Hashes, labels: Labels, groups: Ints) -> Floats:
    """Return scores[item, piece], with pieces counted from the first of the item's group."""
    starts, widest = labels.piece_starts, 0
    for group in groups:
        widest = max(widest, starts[group + 1] - starts[group])
    scores = np.zeros((len(groups), widest), np.float32)
    for item in range(len(groups)):
        group = groups[item]
        if labels.label_starts[group + 1] - labels.label_starts[group] > 1:
            first, width = u64(starts[group]), u64(starts[group + 1] - starts[group])
            for template in range(len(features)):
                row = features[template, item] + first
                for piece in range(width):
                    scores[item, piece] += weights[row + piece]
    return scores


@kernel
def _mismatch(values: Ints, label: int, truth: Ints, item: int) -> float:
    wrong = 0
    for column in range(truth.shape[1]):
        wrong += truth[item, column] != NONE and truth[item, column] != values[label, column]
    return wrong / truth.shape[1]


@kernel
def shortlist(labels: Labels, items: Items, piece_scores: Floats, cost: float) -> Lattice:
    """Keep each item's best labels, after adding `cost` to those that contradict the annotation."""
    count, pieces, values, truth = len(items.groups), labels.pieces, labels.values, items.truth
    best, scores = (np.full((count, CANDIDATES), NONE, np.int32), np.full((count, CANDIDATES), -np.inf, np.float32))
    for item in range(count):
        group = items.groups[item]
        first_piece = labels.piece_starts[group]
        for label in range(labels.label_starts[group], labels.label_starts[group + 1]):
            score = f32(0)
            for slot in range(pieces.shape[1]):
                if pieces[label, slot] != NONE:
                    score += piece_scores[item, u32(pieces[label, slot] - first_piece)]
            if score + max(cost, 0.0) <= scores[item, CANDIDATES - 1]:
                continue
            score += f32(cost * _mismatch(values, label, truth, item))
            rank = CANDIDATES
            while rank > 0 and scores[item, rank - 1] < score:
                rank -= 1
                if rank + 1 < CANDIDATES:
                    best[item, rank + 1], scores[item, rank + 1] = best[item, rank], scores[item, rank]
                best[item, rank], scores[item, rank] = label, score
    return Lattice(best, scores)


@kernel
def transition_row(bits: int, margin: int, piece: int) -> int:
    """Return where the weights for what follows `piece` start."""
    return (((piece + 1) * 0x9E3779B1 & 0xFFFFFFFF) >> (32 - bits)) + margin


@kernel
def _transition(weights: Floats, bits: int, margin: int, pieces: Ints, before: int, label: int) -> float:
    score = f32(0)
    for slot in range(pieces.shape[1]):
        if pieces[before, slot] != NONE and pieces[label, slot] != NONE:
            score += weights[u32(transition_row(bits, margin, pieces[before, slot]) + pieces[label, slot])]
    return score


@kernel
def viterbi(table: Table, labels: Labels, lattice: Lattice, linked: Bools) -> Ints:
    """Return the labels on the best path through the lattice. Ties keep the earlier candidate."""
    (weights, bits, margin), pieces, candidates = table, labels.pieces, lattice.labels
    count, width = candidates.shape
    totals, back = np.full((count, width), -np.inf), np.zeros((count, width), np.int32)
    for item in range(count):
        for now in range(width):
            label = candidates[item, now]
            if label == NONE:
                break
            best = -np.inf if item else 0.0
            for then in range(width if item else 0):
                before = candidates[item - 1, then]
                if before == NONE:
                    break
                total = totals[item - 1, then]
                if linked[item]:
                    total += _transition(weights, bits, margin, pieces, before, label)
                if total > best:
                    best, back[item, now] = total, then
            totals[item, now] = best + lattice.scores[item, now]
    path, chosen = np.empty(count, np.int32), 0
    for now in range(width if count else 0):
        if totals[count - 1, now] > totals[count - 1, chosen]:
            chosen = now
    for item in range(count - 1, -1, -1):
        path[item] = candidates[item, chosen]
        chosen = back[item, chosen]
    return path


@kernel
def _note_rivals(
    table: Table, labels: Labels, lattice: Lattice, linked: Bools, path: Ints, guess: Guess, start: int
) -> None:
    """Score each candidate between its neighbours on the path."""
    (weights, bits, margin), pieces = table, labels.pieces
    for item, chosen in enumerate(path):
        rival, own_score, rival_score = NONE, 0.0, -np.inf
        for rank in range(lattice.labels.shape[1]):
            label = lattice.labels[item, rank]
            if label == NONE or (label != chosen and labels.values[label, 0] == labels.values[chosen, 0]):
                continue
            score = lattice.scores[item, rank]
            if linked[item]:
                score += _transition(weights, bits, margin, pieces, path[item - 1], label)
            if item + 1 < len(path) and linked[item + 1]:
                score += _transition(weights, bits, margin, pieces, label, path[item + 1])
            if label == chosen:
                own_score = score
            elif score > rival_score:
                rival, rival_score = label, score
        guess.labels[start + item], guess.rivals[start + item] = chosen, rival
        guess.margins[start + item] = own_score - rival_score


@kernel
def _note_differences(
    changes: Changes,
    table: Table,
    labels: Labels,
    features: Hashes,
    linked: Bools,
    path: Ints,
    other: Ints,
    sign: float,
) -> None:
    """Add to Δ the features that `path` has and `other` lacks."""
    pieces = labels.pieces
    for item in range(len(path)):
        for slot in range(pieces.shape[1]):
            piece = pieces[path[item], slot]
            if piece == NONE:
                continue
            differs = piece != pieces[other[item], slot]
            if differs:
                note_part(changes, features, item, i64(piece), sign)
            before = pieces[path[item - 1], slot] if linked[item] else NONE
            if before != NONE and (differs or before != pieces[other[item - 1], slot]):
                changes.append((transition_row(table.bits, table.margin, before) + piece, sign))
