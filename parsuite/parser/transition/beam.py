"""Kernels of the transition-based parser: beam search, and max-violation training (Huang and others 2012)."""

from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Floats, Hashes, Ints, Longs
from parsuite.learn.features import hash_features, prefetch_row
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
from parsuite.parser.transition.transitions import (
    ACTION,
    ARCS,
    FINISH,
    IDLE,
    PREVIOUS,
    SHIFT,
    SWAP,
    Pool,
    arc_of,
    is_allowed,
    most_steps,
    new_pool,
    oracle,
    step_parts,
    take,
)
from parsuite.runtime.kernel import f32, i64, inner_kernel, kernel, u64

DIRECTIONS = 2


class BeamInput(NamedTuple):
    words: Hashes  # [attribute, place]
    roots: Ints  # [sentence]
    offsets: Longs
    labelling: int  # how many of the templates, the first ones, tell labels apart


class Trees(NamedTuple):
    heads: Ints
    labels: Ints
    evidence: Floats  # [kind, word]: the final beam's support for the arc, and its action's margin


class _Search(NamedTuple):
    """After `step` steps, the beam's states are `step * width` and those that follow, the best first."""

    pool: Pool
    totals: Floats  # [state]; the scores include the errors' bonus
    costs: Floats  # [state]: the number of errors
    margins: Floats  # [state]: by how much its last action beat the other kinds
    width: int
    error_bonus: float


@kernel
def parse(table: WeightTable, templates: Templates, batch: BeamInput, width: int) -> Trees:
    words = batch.offsets[-1]
    trees = Trees(np.zeros(words, np.int32), np.zeros(words, np.int32), np.zeros((2, words), np.float32))
    nothing = np.empty(0, np.int32)
    for sentence, root in enumerate(batch.roots):
        search = _new_search(batch.offsets[sentence + 1] - batch.offsets[sentence], width, 0.0)
        beam, step = np.zeros(1, np.int32), 0
        while not _all_finished(search.pool, beam):
            features = hash_features(templates, batch.words, step_parts(search.pool, beam, root))
            step += 1
            beam = _advance(
                search, beam, _score_actions(table, features, batch.labelling), step, nothing, nothing, i64(IDLE)
            )
        _read_trees(search, beam, trees, batch.offsets[sentence] - 1)
    return trees


@kernel
def take_steps(
    learner: Learner, steps: Steps, templates: Templates, batch: BeamInput, width: int, heads: Ints, labels: Ints
) -> None:
    """Update at the step where the beam's best, with its cost, is furthest ahead of the oracle."""
    table = learner.table
    for at, sentence in enumerate(steps.sentences):
        start, end, root = batch.offsets[sentence], batch.offsets[sentence + 1], batch.roots[sentence]
        actions = oracle(heads[start:end], labels[start:end])
        if not len(actions):
            continue
        search, beam = _new_search(end - start, width, error_bonus(learner)), np.zeros(1, np.int32)
        states, nodes, totals = search.pool.states, search.pool.nodes, search.totals
        gold, worst, rival, ally = 0, f32(0), 0, 0
        for step in range(1, most_steps(end - start) + 1):
            if step > len(actions) and _all_finished(search.pool, beam):
                break
            shown = np.full(len(beam) + 1, gold, np.int32)
            for rank, state in enumerate(beam):
                shown[rank] = state
            features = _features(learner, templates, batch.words, search.pool, shown, root, steps.first + at)
            add_noise(learner, features, steps.first + at)
            scores = _score_actions(table, features, batch.labelling)
            remove_noise(learner, features)
            action = i64(actions[step - 1]) if step <= len(actions) else IDLE
            beam = _advance(search, beam, scores, step, heads[start:end], labels[start:end], action)
            before, gold = gold, len(totals) - step
            take(states, nodes, before, action, gold)
            totals[gold] = totals[before] + (scores[-1, action] if action != IDLE else 0)
            if search.costs[beam[0]] > 0 and totals[beam[0]] - totals[gold] > worst:
                worst, rival, ally = totals[beam[0]] - totals[gold], i64(beam[0]), gold
        if rival:
            changes = no_changes()
            _note_paths(changes, learner, templates, batch, search.pool, ally, rival, root, steps.first + at)
            update(learner, changes, float(search.costs[rival]), steps, at)


@inner_kernel
def _new_search(length: int, width: int, bonus: float) -> _Search:
    """The oracle's states count down from the last."""
    size = (most_steps(length) + 1) * (width + 1)
    return _Search(
        new_pool(length, size),
        np.zeros(size, np.float32),
        np.zeros(size, np.float32),
        np.zeros(size, np.float32),
        width,
        bonus,
    )


@inner_kernel
def _features(
    learner: Learner, templates: Templates, words: Hashes, pool: Pool, states: Ints, root: int, step: int
) -> Hashes:
    return corrupt(learner, templates, hash_features(templates, words, step_parts(pool, states, root)), step)


@inner_kernel
def _all_finished(pool: Pool, beam: Ints) -> bool:
    finished = True
    for state in beam:
        finished &= is_allowed(pool.states, pool.nodes, pool.length, i64(state), i64(IDLE))
    return finished


@inner_kernel
def _score_actions(table: WeightTable, features: Hashes, labelling: int) -> Floats:
    """A row has a weight for each kind of action, then one for each labelled arc. Few templates use the latter."""
    weights, actions = table.weights, u64(table.row_width - DIRECTIONS)
    scores = np.zeros((features.shape[1], actions), np.float32)
    for state in range(features.shape[1]):
        for template in range(len(features)):
            start = i64(features[template, state])
            if not state or start != features[template, state - 1]:
                prefetch_row(weights, start, table.row_width if template < labelling else ARCS + DIRECTIONS)
    for state in range(features.shape[1]):
        shift = swap = finish = left = right = f32(0)
        for template in range(len(features)):
            row = u64(features[template, state])
            shift, swap, finish = shift + weights[row], swap + weights[row + u64(1)], finish + weights[row + u64(2)]
            left, right = left + weights[row + u64(3)], right + weights[row + u64(4)]
        for template in range(labelling):
            row = u64(features[template, state] + DIRECTIONS)
            for action in range(u64(ARCS), actions):
                scores[state, action] += weights[row + action]
        scores[state, SHIFT], scores[state, SWAP], scores[state, FINISH] = shift, swap, finish
        for action in range(ARCS, scores.shape[1], 2):
            scores[state, action] += left
            scores[state, action + 1] += right
        for action in range(actions):
            scores[state, action] *= f32(table.unit)
    return scores


@inner_kernel
def _advance(search: _Search, beam: Ints, scores: Floats, step: int, heads: Ints, labels: Ints, wanted: int) -> Ints:
    """Return the next beam. Only the best label for each direction enters, so that the beam holds different trees.

    With `heads`, a wrong arc costs 1, and so does the first action that is not the `wanted` one.
    """
    (states, nodes, length), totals, costs, width = search.pool, search.totals, search.costs, search.width
    first, count = step * width, 0
    parents, actions = np.empty(width, np.int32), np.empty(width, np.int32)
    for rank in range(len(beam)):
        state = i64(beam[rank])
        for kind in range(IDLE, ARCS + 2):
            if not is_allowed(states, nodes, length, state, kind):
                continue
            head, dependent = arc_of(states, nodes, state, kind)
            action, best, charged = kind, f32(-np.inf), f32(0)
            for choice in range(kind, scores.shape[1] if kind >= ARCS else kind + 1, 2):
                cost = f32(0)
                if len(heads):
                    wrong = dependent > 0 and (
                        heads[dependent - 1] != head or (head > 0 and labels[dependent - 1] != (choice - ARCS) // 2)
                    )
                    cost = f32(wrong or (costs[state] == 0 and choice != wanted))
                score = cost * f32(search.error_bonus) + (scores[rank, choice] if choice != IDLE else f32(0))
                if score > best:
                    action, best, charged = choice, score, cost
            place = min(count, width)
            while place > 0 and totals[first + place - 1] < totals[state] + best:
                place -= 1
                if place + 1 < width:
                    totals[first + place + 1], costs[first + place + 1] = totals[first + place], costs[first + place]
                    parents[place + 1], actions[place + 1] = parents[place], actions[place]
            if place < width:
                totals[first + place], costs[first + place] = totals[state] + best, costs[state] + charged
                parents[place], actions[place], count = rank, action, count + 1
    following = np.empty(min(count, width), np.int32)
    for place in range(len(following)):
        following[place], rank, action = first + place, parents[place], i64(actions[place])
        take(states, nodes, i64(beam[rank]), action, first + place)
        if action >= ARCS and not len(heads):
            other = scores[rank, 0]
            for choice in range(ARCS + (action - ARCS + 1) % 2, scores.shape[1], 2):
                other = max(other, scores[rank, choice])
            search.margins[first + place] = scores[rank, action] - other
    return following


@inner_kernel
def _read_trees(search: _Search, beam: Ints, trees: Trees, before: int) -> None:
    states, nodes, total = search.pool.states, search.pool.nodes, 0.0
    for last in beam:
        total += np.exp(search.totals[last] - search.totals[beam[0]])
    for last in beam:
        share, state = np.exp(search.totals[last] - search.totals[beam[0]]) / total, i64(last)
        while state:
            action = i64(states[state, ACTION])
            head, dependent = arc_of(states, nodes, i64(states[state, PREVIOUS]), action)
            if dependent and last == beam[0]:
                trees.heads[before + dependent], trees.labels[before + dependent] = head, max(0, action - ARCS) // 2
                trees.evidence[1, before + dependent] = search.margins[state]
            if dependent and trees.heads[before + dependent] == head:
                trees.evidence[0, before + dependent] += share
            state = i64(states[state, PREVIOUS])


@inner_kernel
def _note_paths(
    changes: Changes,
    learner: Learner,
    templates: Templates,
    batch: BeamInput,
    pool: Pool,
    gold: int,
    rival: int,
    root: int,
    step: int,
) -> None:
    """Add to Δ the steps of both paths from where they part."""
    paths, states = np.empty((2, 2 * most_steps(pool.length)), np.int32), pool.states
    count = parted = 0
    while gold:
        for state in (gold, rival):
            paths[0, count], paths[1, count] = states[state, PREVIOUS], states[state, ACTION]
            count += 1
        parted = count if states[gold, ACTION] != states[rival, ACTION] else parted
        gold, rival = i64(states[gold, PREVIOUS]), i64(states[rival, PREVIOUS])
    features = _features(learner, templates, batch.words, pool, paths[0, :parted], root, step)
    for part in range(parted):
        action, sign = i64(paths[1, part]), 1.0 - 2 * (part % 2)
        if action >= ARCS:
            note_part(changes, features[: batch.labelling], part, action + DIRECTIONS, sign)
        if action != IDLE:
            note_part(changes, features, part, action if action < ARCS else ARCS + (action - ARCS) % 2, sign)
