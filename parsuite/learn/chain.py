"""Kernels of the structured perceptron over chains of labelled items, decoded with Viterbi.

The tagger's items are the words in order. The labeller's are the dependents of each head in order.

A label's score is the sum over its *pieces*, so that a rare label learns from those that resemble it.
Two things keep large label sets fast: an item chooses only among the labels of its *group*, and only its
best few labels enter the Viterbi search.
"""

from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Bools, Floats, Hashes, Ints, Longs
from parsuite.learn.features import cut_parts, hash_features, prefetch_row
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
from parsuite.runtime.intrinsics import LANES, add_lanes
from parsuite.runtime.kernel import f32, i64, inner_kernel, kernel, u32, u64

NONE = -1
CANDIDATES = 5
WINDOW = 1.5  # neighbours hardly ever make up for being this far behind the best label
_FORBIDDEN = -1e3


class Labels(NamedTuple):
    label_starts: Ints  # [group]; a group's labels are consecutive
    piece_ranges: Ints  # [group] = the first of its pieces, and the end of the last
    pieces: Ints  # [label, slot], or NONE; neighbours' pieces in the same slot form the transitions
    listed: Ints  # [number, label]: the same pieces without gaps, counted from 1 within the group, then 0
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
    margins: Floats  # [item, column]: how much worse the best label is that differs there, up to WINDOW


@kernel
def predict(table: WeightTable, templates: Templates, labels: Labels, items: Items, stretch: Longs) -> Guess:
    """Return the best labels that agree with `items.truth`. Work goes from one `stretch` mark to the next."""
    count = len(items.groups)
    guess = Guess(
        np.empty(count, np.int32), np.full(count, NONE, np.int32), np.full(items.truth.shape, WINDOW, np.float32)
    )
    for mark in range(len(stretch) - 1):
        some = _cut(items, stretch[mark], stretch[mark + 1])
        features = hash_features(templates, some.words, some.parts)
        lattice = shortlist(labels, some, score_pieces(table, features, labels, some.groups), _FORBIDDEN)
        links = _score_links(table, labels, lattice, some.linked)
        _note_guess(labels.values, lattice, links, viterbi(lattice, links), guess, stretch[mark])
    return guess


@kernel
def take_steps(learner: Learner, steps: Steps, templates: Templates, labels: Labels, items: Items) -> None:
    """Learn from cost-augmented guesses. Where annotation is missing, the model's own best stands in."""
    table = learner.table
    for at, sentence in enumerate(steps.sentences):
        some = _cut(items, items.offsets[sentence], items.offsets[sentence + 1])
        features = corrupt(learner, templates, hash_features(templates, some.words, some.parts), steps.first + at)
        add_noise(learner, features, steps.first + at)
        scores = score_pieces(table, features, labels, some.groups)
        remove_noise(learner, features)
        guess = best_labels(table, labels, some, scores, error_bonus(learner))
        loss = 0.0
        for item, label in enumerate(guess):
            loss += _mismatch(labels.values, label, some.truth, item)
        if loss > 0:
            gold = best_labels(table, labels, some, scores, _FORBIDDEN)
            changes = no_changes()
            _note_differences(changes, table, labels, features, some.linked, gold, guess, 1.0)
            _note_differences(changes, table, labels, features, some.linked, guess, gold, -1.0)
            update(learner, changes, loss, steps, at)


@inner_kernel
def _cut(items: Items, start: int, end: int) -> Items:
    groups, linked, truth = items.groups[start:end], items.linked[start:end], items.truth[start:end]
    return Items(items.words, cut_parts(items.parts, start, end), items.offsets, groups, linked, truth)


@kernel
def score_pieces(table: WeightTable, features: Hashes, labels: Labels, groups: Ints) -> Floats:
    """Return scores[item, piece], with pieces counted from 1 within the item's group. Piece 0 scores nothing."""
    weights, ranges, label_starts, widest = table.weights, labels.piece_ranges, labels.label_starts, 0
    for group in groups:
        widest = max(widest, ranges[group, 1] - ranges[group, 0])
    scores = np.zeros((len(groups), 1 + widest + LANES), np.float32)
    for item in range(len(groups)):
        group, later = groups[item], min(item + 1, len(groups) - 1)
        start, end = i64(ranges[groups[later], 0]), i64(ranges[groups[later], 1])
        if label_starts[groups[later] + 1] - label_starts[groups[later]] > 1:
            for template in range(len(features)):
                prefetch_row(weights, features[template, later] + start, end - start)
        if label_starts[group + 1] - label_starts[group] > 1:
            first, width = ranges[group, 0], ranges[group, 1] - ranges[group, 0]
            for piece in range(0, width, LANES):
                for template in range(len(features)):
                    add_lanes(
                        scores, item * scores.shape[1] + 1 + piece, weights, features[template, item] + first + piece
                    )
            for piece in range(1, width + 1):
                scores[item, piece] *= f32(table.unit)
    return scores


@inner_kernel
def _mismatch(values: Ints, label: int, truth: Ints, item: int) -> float:
    wrong = 0
    for column in range(truth.shape[1]):
        wrong += truth[item, column] != NONE and truth[item, column] != values[label, column]
    return wrong / truth.shape[1]


@kernel
def shortlist(labels: Labels, items: Items, piece_scores: Floats, cost: float) -> Lattice:
    """Keep each item's best labels, after adding `cost` to those that contradict the annotation."""
    count, pieces, values, truth = len(items.groups), labels.listed, labels.values, items.truth
    best, scores = np.full((count, CANDIDATES), NONE, np.int32), np.full((count, CANDIDATES), -np.inf, np.float32)
    totals = np.empty(len(values), np.float32)
    for item in range(count):
        start, end = u64(labels.label_starts[items.groups[item]]), u64(labels.label_starts[items.groups[item] + 1])
        for label in range(start, end):
            totals[label] = piece_scores[item, u32(pieces[0, label])]
        for number in range(1, len(pieces)):
            for label in range(start, end):
                totals[label] += piece_scores[item, u32(pieces[number, label])]
        for column in range(truth.shape[1]):
            if truth[item, column] != NONE:
                penalty = f32(cost / truth.shape[1])
                for label in range(start, end):
                    totals[label] += penalty if values[label, column] != truth[item, column] else f32(0)
        top = totals[start]
        for label in range(start, end):
            top = totals[label] if totals[label] > top else top
        for label in range(start, end):
            rank = CANDIDATES * (totals[label] >= top - f32(WINDOW))
            while rank > 0 and scores[item, rank - 1] < totals[label]:
                rank -= 1
                if rank + 1 < CANDIDATES:
                    best[item, rank + 1], scores[item, rank + 1] = best[item, rank], scores[item, rank]
                best[item, rank], scores[item, rank] = label, totals[label]
    return Lattice(best, scores)


@kernel
def transition_row(bits: int, row_width: int, piece: int) -> int:
    """Return where the weights for what follows `piece` start."""
    return (((piece + 1) * 0x9E3779B1 & 0xFFFFFFFF) >> (32 - bits)) + row_width


@inner_kernel
def _score_links(table: WeightTable, labels: Labels, lattice: Lattice, linked: Bools) -> Floats:
    """Return links[item, its candidate, the candidate before]. Where neither item has a choice, it stays 0."""
    weights, pieces, candidates = table.weights, labels.pieces, lattice.labels
    links = np.zeros((len(candidates), CANDIDATES, CANDIDATES), np.float32)
    for item in range(1, len(candidates)):
        if not linked[item] or (candidates[item, 1] == NONE and candidates[item - 1, 1] == NONE):
            continue
        for then in range(_count(candidates, item - 1)):
            for slot in range(pieces.shape[1]):
                before = pieces[candidates[item - 1, then], slot]
                if before != NONE:
                    row = transition_row(table.bits, table.row_width, before)
                    for now in range(_count(candidates, item)):
                        piece = pieces[candidates[item, now], slot]
                        if piece != NONE:
                            links[item, now, then] += f32(table.unit) * weights[u32(row + piece)]
    return links


@inner_kernel
def _count(candidates: Ints, item: int) -> int:
    count = 1
    while count < CANDIDATES and candidates[item, count] != NONE:
        count += 1
    return count


@kernel
def viterbi(lattice: Lattice, links: Floats) -> Ints:
    """Return the rank of each item's candidate on the best path. Ties keep the earlier one."""
    candidates, count = lattice.labels, len(lattice.labels)
    totals, back = np.full((count, CANDIDATES), -np.inf), np.zeros((count, CANDIDATES), np.int32)
    for item in range(count):
        for now in range(_count(candidates, item)):
            best = -np.inf if item else 0.0
            for then in range(_count(candidates, item - 1) if item else 0):
                if totals[item - 1, then] + links[item, now, then] > best:
                    best, back[item, now] = totals[item - 1, then] + links[item, now, then], then
            totals[item, now] = best + lattice.scores[item, now]
    ranks, chosen = np.empty(count, np.int32), 0
    for now in range(CANDIDATES if count else 0):
        if totals[count - 1, now] > totals[count - 1, chosen]:
            chosen = now
    for item in range(count - 1, -1, -1):
        ranks[item], chosen = chosen, back[item, chosen]
    return ranks


@kernel
def best_labels(table: WeightTable, labels: Labels, items: Items, piece_scores: Floats, cost: float) -> Ints:
    lattice = shortlist(labels, items, piece_scores, cost)
    path = viterbi(lattice, _score_links(table, labels, lattice, items.linked))
    for item in range(len(path)):
        path[item] = lattice.labels[item, path[item]]
    return path


@inner_kernel
def _note_guess(values: Ints, lattice: Lattice, links: Floats, ranks: Ints, guess: Guess, start: int) -> None:
    """Score each candidate between its neighbours on the path."""
    candidates, margins, scores = lattice.labels, guess.margins, np.empty(CANDIDATES, np.float32)
    for item, own in enumerate(ranks):
        guess.labels[start + item] = chosen = candidates[item, own]
        for rank in range(_count(candidates, item)):
            scores[rank] = lattice.scores[item, rank] + links[item, rank, ranks[max(item - 1, 0)]]
            if item + 1 < len(ranks):
                scores[rank] += links[item + 1, ranks[item + 1], rank]
        for rank in range(_count(candidates, item)):
            label, behind = candidates[item, rank], scores[own] - scores[rank]
            for column in range(values.shape[1]):
                if values[label, column] != values[chosen, column] and behind < margins[start + item, column]:
                    margins[start + item, column] = behind
                    if column == 0:
                        guess.rivals[start + item] = label


@inner_kernel
def _note_differences(
    changes: Changes,
    table: WeightTable,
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
                changes.append((transition_row(table.bits, table.row_width, before) + piece, sign))
