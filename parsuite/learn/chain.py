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
from parsuite.learn.features import Table, cut_parts, hash_features, prefetch_row
from parsuite.learn.online import Changes, Learner, Steps, corrupt, no_changes, note_part, restore, update, weaken
from parsuite.learn.templates import Templates

NONE = -1
CANDIDATES = 5
_FORBIDDEN = -1e6


class Labels(NamedTuple):
    label_starts: Ints  # [group]; a group's labels are consecutive
    piece_ranges: Ints  # [group] = the first of its pieces, and the end of the last
    pieces: Ints  # [label, slot], or NONE; neighbours' pieces in the same slot form the transitions
    listed: Ints  # [label, number]: the same pieces without gaps, then NONE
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
    margins: Floats  # [item, column]: how much worse the best label is that differs there


@kernel
def predict(table: Table, templates: Templates, labels: Labels, items: Items, stretch: Longs) -> Guess:
    """Return the best labels that agree with `items.truth`. Work goes from one `stretch` mark to the next."""
    count = len(items.groups)
    guess = Guess(
        np.empty(count, np.int32), np.full(count, NONE, np.int32), np.full(items.truth.shape, np.inf, np.float32)
    )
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
        features = corrupt(
            learner, templates, hash_features(table, templates, some.words, some.parts), steps.first + at
        )
        weaken(learner, features, steps.first + at)
        scores = score_pieces(table.weights, features, labels, some.groups)
        restore(learner, features)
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
    groups, linked, truth = items.groups[start:end], items.linked[start:end], items.truth[start:end]
    return Items(items.words, cut_parts(items.parts, start, end), items.offsets, groups, linked, truth)


@kernel
def score_pieces(weights: Floats, features: Hashes, labels: Labels, groups: Ints) -> Floats:
    """Return scores[item, piece], with pieces counted from the first of the item's group."""
    ranges, label_starts, widest = labels.piece_ranges, labels.label_starts, 0
    for group in groups:
        widest = max(widest, ranges[group, 1] - ranges[group, 0])
    scores = np.zeros((len(groups), widest), np.float32)
    for item in range(len(groups)):
        group, later = groups[item], min(item + 1, len(groups) - 1)
        start, end = i64(ranges[groups[later], 0]), i64(ranges[groups[later], 1])
        if label_starts[groups[later] + 1] - label_starts[groups[later]] > 1:
            for template in range(len(features)):
                prefetch_row(weights, features[template, later] + start, end - start)
        if label_starts[group + 1] - label_starts[group] > 1:
            first, width = u64(ranges[group, 0]), u64(ranges[group, 1] - ranges[group, 0])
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
    count, pieces, values, truth = len(items.groups), labels.listed, labels.values, items.truth
    best, scores = (np.full((count, CANDIDATES), NONE, np.int32), np.full((count, CANDIDATES), -np.inf, np.float32))
    for item in range(count):
        group = items.groups[item]
        first_piece = labels.piece_ranges[group, 0]
        for label in range(labels.label_starts[group], labels.label_starts[group + 1]):
            score = f32(0)
            for number in range(pieces.shape[1]):
                if pieces[label, number] == NONE:
                    break
                score += piece_scores[item, u32(pieces[label, number] - first_piece)]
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
    (weights, bits, margin), pieces, values = table, labels.pieces, labels.values
    candidates, margins, scores = lattice.labels, guess.margins, np.empty(lattice.labels.shape[1], np.float32)
    for item, chosen in enumerate(path):
        own, count = f32(0), 0
        while count < len(scores) and candidates[item, count] != NONE:
            label, score = candidates[item, count], lattice.scores[item, count]
            if linked[item]:
                score += _transition(weights, bits, margin, pieces, path[item - 1], label)
            if item + 1 < len(path) and linked[item + 1]:
                score += _transition(weights, bits, margin, pieces, label, path[item + 1])
            scores[count], own, count = score, score if label == chosen else own, count + 1
        guess.labels[start + item] = chosen
        for rank in range(count):
            label = candidates[item, rank]
            for column in range(values.shape[1]):
                if (
                    values[label, column] != values[chosen, column]
                    and own - scores[rank] < margins[start + item, column]
                ):
                    margins[start + item, column] = own - scores[rank]
                    if column == 0:
                        guess.rivals[start + item] = label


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
