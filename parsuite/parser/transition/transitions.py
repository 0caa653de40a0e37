"""The arc-standard transitions with SWAP (Nivre 2009), which can build any tree, and their oracle.

Configurations share their history, so that a transition takes constant time. A *node* is a word on the stack
or swapped back, with a summary of its dependents so far and the number of the node below it. Node 0 is nothing.
State `s` owns the nodes `2s` and `2s + 1`.
"""

from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Ints
from parsuite.learn.templates import PartKind
from parsuite.runtime.kernel import kernel

# Each label has two actions: ARCS + 2 * label makes the top word the head of the second, and the next its dependent.
IDLE, SHIFT, SWAP, FINISH, ARCS = range(-1, 4)

STACK, SWAPPED, NEXT, SWAPS, PREVIOUS, ACTION = range(6)
WORD, BELOW, _SIDES = range(3)
_OUTER, _INNER, _OUTER_LABEL, _INNER_LABEL, _COUNT, _LABELS, _SIDE = range(7)  # the fields of each side
_NOBODY = -1  # as a place, the empty one before the root

_KIN = [f"{word}{side}" for word in ("top", "second") for side in ("left", "right")]
STEP = PartKind(
    "step",
    ("top", "second", "third", "next", "later", *(f"{kin}{rank}" for kin in _KIN for rank in ("", "in"))),
    ("distance", "swapped", *(f"{kin}_{what}" for kin in _KIN for what in ("label", "inlabel", "count", "labels"))),
)
STEP_ROWS = len(STEP.roles) + len(STEP.contexts)
_CONTEXTS = len(STEP.roles)


class Pool(NamedTuple):
    states: Ints  # [state, field]
    nodes: Ints  # [node, field]
    length: int


@kernel
def new_pool(length: int, states: int) -> Pool:
    """State 0 is the start."""
    pool = Pool(np.empty((states, 6), np.int32), np.empty((2 * states, _SIDES + 2 * _SIDE), np.int32), length)
    for field in range(6):
        pool.states[0, field] = field == NEXT
    for field in range(_SIDES + 2 * _SIDE):
        is_word = field == WORD or (field >= _SIDES and (field - _SIDES) % _SIDE <= _INNER)
        pool.nodes[0, field] = _NOBODY if is_word else 0
    return pool


@kernel
def most_steps(length: int) -> int:
    """Swaps are limited to one for each word, which keeps time linear and spares nearly every real tree."""
    return 4 * length


@kernel
def is_allowed(states: Ints, nodes: Ints, length: int, state: int, action: int) -> bool:
    top, waiting = states[state, STACK], states[state, SWAPPED] != 0 or states[state, NEXT] <= length
    second = nodes[top, BELOW]
    if action == SHIFT:
        return bool(waiting)
    if action == IDLE or action == FINISH:  # noqa: SIM109 (Numba compiles this sooner)
        return not waiting and not second and (top == 0) == (action == IDLE)
    if action == SWAP:
        return bool(second != 0 and nodes[second, WORD] < nodes[top, WORD] and states[state, SWAPS] < length)
    return bool(second != 0)


@kernel
def _copy(nodes: Ints, source: int, target: int, below: int) -> None:
    for field in range(nodes.shape[1]):
        nodes[target, field] = nodes[source, field]
    nodes[target, BELOW] = below


@kernel
def take(states: Ints, nodes: Ints, state: int, action: int, new: int) -> None:
    """Write the state that follows into `new`."""
    top, swapped, node = states[state, STACK], states[state, SWAPPED], 2 * new
    second = nodes[top, BELOW]
    for field in range(PREVIOUS):
        states[new, field] = states[state, field]
    states[new, PREVIOUS], states[new, ACTION], states[new, STACK] = state, action, node
    if action == SHIFT:
        _copy(nodes, swapped, node, top)
        states[new, SWAPPED] = nodes[swapped, BELOW]
        if not swapped:
            nodes[node, WORD] = states[state, NEXT]
            states[new, NEXT] += 1
    elif action == SWAP:
        _copy(nodes, top, node, nodes[second, BELOW])
        _copy(nodes, second, node + 1, swapped)
        states[new, SWAPPED] = node + 1
        states[new, SWAPS] += 1
    elif action >= ARCS:
        label, rightwards = divmod(action - ARCS, 2)
        _copy(nodes, second if rightwards else top, node, nodes[second, BELOW])
        side = _SIDES + rightwards * _SIDE
        nodes[node, side + _INNER], nodes[node, side + _INNER_LABEL] = (
            nodes[node, side + _OUTER],
            nodes[node, side + _OUTER_LABEL],
        )
        nodes[node, side + _OUTER] = nodes[top if rightwards else second, WORD]
        nodes[node, side + _OUTER_LABEL] = label + 1
        nodes[node, side + _COUNT] = min(nodes[node, side + _COUNT] + 1, 4)
        nodes[node, side + _LABELS] |= 1 << label % 31
    else:
        states[new, STACK] = 0


@kernel
def arc_of(states: Ints, nodes: Ints, state: int, action: int) -> tuple[int, int]:
    """Return the head and the dependent that an action joins. The dependent is 0 if it joins none."""
    top, second = int(nodes[states[state, STACK], WORD]), int(nodes[nodes[states[state, STACK], BELOW], WORD])
    if action < ARCS:
        return 0, top if action == FINISH else 0
    return (second, top) if (action - ARCS) % 2 else (top, second)


@kernel
def step_parts(pool: Pool, chosen: Ints, root: int) -> Ints:
    """Return the STEP rows of some states."""
    states, nodes, parts = pool.states, pool.nodes, np.empty((STEP_ROWS, len(chosen)), np.int32)
    for part, state in enumerate(chosen):
        top, swapped, fresh = states[state, STACK], states[state, SWAPPED], states[state, NEXT]
        second = nodes[top, BELOW]
        parts[0, part], parts[1, part] = root + nodes[top, WORD], root + nodes[second, WORD]
        parts[2, part] = root + nodes[nodes[second, BELOW], WORD]
        for row in (3, 4):
            parts[row, part] = root + (nodes[swapped, WORD] if swapped else fresh if fresh <= pool.length else _NOBODY)
            swapped, fresh = nodes[swapped, BELOW], fresh + (not swapped)
        distance = nodes[top, WORD] - nodes[second, WORD] if second else 0
        parts[_CONTEXTS, part] = max(-1, min(distance, 5 + (distance > 7) + (distance > 12)))
        parts[_CONTEXTS + 1, part] = states[state, SWAPPED] != 0
        for kin in range(4):
            node, side = top if kin < 2 else second, _SIDES + kin % 2 * _SIDE
            for rank in range(2):
                parts[5 + 2 * kin + rank, part] = root + nodes[node, side + rank]
            for what in range(4):
                parts[_CONTEXTS + 2 + 4 * kin + what, part] = nodes[node, side + _OUTER_LABEL + what]
    return parts


@kernel
def oracle(heads: Ints, labels: Ints) -> Ints:
    """Return the actions that build a tree, swapping as late as can be (Nivre, Kuhlmann and Hall 2009).

    The first pass does without SWAP, and so finds the projective components, inside which no swap is needed.
    There are no actions if the tree needs too many swaps.
    """
    length, order = len(heads), _projective_order(heads)
    components, actions = np.arange(length + 1), np.empty(most_steps(length), np.int32)
    for swapping in (False, True):
        missing = np.zeros(length + 1, np.int32)
        for head in heads:
            missing[head] += 1
        states, nodes, _ = new_pool(length, len(actions) + 1)
        for step in range(len(actions)):
            second, top = arc_of(states, nodes, step, ARCS + 1)
            ahead = nodes[states[step, SWAPPED], WORD] if states[step, SWAPPED] else states[step, NEXT]
            action = SHIFT if is_allowed(states, nodes, length, step, SHIFT) else FINISH
            if second > 0 and heads[second - 1] == top and not missing[second]:
                action = ARCS + 2 * labels[second - 1]
            elif second > 0 and heads[top - 1] == second and not missing[top]:
                action = ARCS + 2 * labels[top - 1] + 1
            elif swapping and second > 0 and order[top] < order[second]:
                action = SWAP if ahead > length or components[ahead] != components[top] else SHIFT
            if not is_allowed(states, nodes, length, step, action):
                break
            head, dependent = arc_of(states, nodes, step, action)
            missing[head] -= 1
            if head and not swapping:
                for word in range(length + 1):
                    components[word] = head if components[word] == dependent else components[word]
            actions[step] = action
            if action == FINISH:
                return actions[: step + 1]
            take(states, nodes, step, action, step + 1)
    return actions[:0]


@kernel
def _projective_order(heads: Ints) -> Ints:
    """Return each word's place when every head stands between its left and its right dependents' phrases."""
    order, placed, pending = np.zeros(len(heads) + 1, np.int32), 0, [0]
    while pending:
        word = pending.pop()
        if word < 0:
            order[-word], placed = placed, placed + 1
            continue
        for other in range(len(heads), 0, -1):
            if other == word or heads[other - 1] == word:
                pending.append(-word if other == word else other)
    return order
