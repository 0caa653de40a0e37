import numpy as np
import pytest

from parsuite.corpus.column import Column
from parsuite.learn.features import hash_features
from parsuite.learn.grid import Grid
from parsuite.parser.transition import transitions as system
from parsuite.parser.transition.parser import TransitionParser
from parsuite.parser.transition.transitions import STEP
from parsuite.parser.trees.voting import voted_heads
from parsuite.parser.view import View
from tests.support import all_trees, crossing_pairs, is_tree, random_table


def replay(actions, length):
    """The transition system on plain lists. Return the heads and the labels."""
    stack, buffer, heads, labels = [], list(range(1, length + 1)), [0] * length, [0] * length
    for action in actions:
        if action == system.SHIFT:
            stack.append(buffer.pop(0))
        elif action == system.SWAP:
            buffer.insert(0, stack.pop(-2))
        elif action >= system.ARCS:
            label, rightwards = divmod(action - system.ARCS, 2)
            dependent = stack.pop(-1 if rightwards else -2)
            heads[dependent - 1], labels[dependent - 1] = stack[-1], label
    assert (len(stack), buffer, actions[-1]) == (1, [], system.FINISH)
    return heads, labels


@pytest.mark.parametrize("length", [1, 2, 3, 4, 5])
def test_the_oracle_builds_every_tree_and_swaps_only_for_crossings(length):
    for heads in all_trees([range(length + 1)] * length):
        labels = [word % 3 if head else 0 for word, head in enumerate(heads)]
        actions = system.oracle(np.array(heads, np.int32), np.array(labels, np.int32)).tolist()
        assert replay(actions, length) == (list(heads), labels)
        assert (system.SWAP in actions) == bool(crossing_pairs(heads))


@pytest.mark.parametrize("seed", range(10))
def test_a_wide_beam_finds_the_best_of_all_derivations(seed):
    random, length = np.random.default_rng(seed), 3
    table = random_table(random, 12, system.ARCS + 4)
    weights = table.floats()
    parser = TransitionParser(
        STEP, ("top.form second.form next.form", "topleft.form topright_count swapped"), table, 1, (), 256
    )
    grid = Grid(np.array([0, length]), {"form": random.integers(2**32, size=length, dtype=np.uint32)})
    batch = parser._batch(grid)

    def derivations(pool, actions, total):
        state = len(actions)
        parts = system.step_parts(pool, np.array([state], np.int32), batch.roots[0])
        features = hash_features(parser.compiled, batch.words, parts)[:, 0]
        for action in range(system.ARCS + 2):
            if system.is_allowed(pool.states, pool.nodes, length, state, action):
                score = total + weights[features + action].sum()
                score += weights[features[0] + action + 2] if action >= system.ARCS else 0
                system.take(pool.states, pool.nodes, state, action, state + 1)
                if action == system.FINISH:
                    yield score, [*actions, action]
                else:
                    yield from derivations(pool, [*actions, action], score)

    _, best = max(derivations(system.new_pool(length, 20), [], 0.0))
    assert parser.parse(grid).heads.tolist() == replay(best, length)[0]


def test_relations_beyond_the_commonest_share_a_label():
    relations = Column.of(["nmod:poss", "nmod", *(f"rare{number}" for number in range(100))])
    known = TransitionParser.untrained(View(np.zeros(0, np.uint32), {}), relations).relations
    assert (known[0], len(known)) == ("nmod", 21)


@pytest.mark.parametrize("seed", range(10))
def test_the_vote_is_the_best_of_all_trees(seed):
    random, trees = np.random.default_rng(seed), list(all_trees([range(5)] * 4))
    heads, strengths = np.array(trees, np.int32)[random.integers(len(trees), size=4)], random.random((4, 4))
    found = voted_heads(heads, strengths, np.array([0, 4]), np.zeros(4, bool))
    assert is_tree(found.tolist())
    assert (strengths * (heads == found)).sum() == pytest.approx(
        max((strengths * (heads == tree)).sum() for tree in trees)
    )
