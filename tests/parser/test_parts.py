from collections import defaultdict

import numpy as np
import pytest

from parsuite.learn.features import hash_features
from parsuite.learn.grid import Grid
from parsuite.learn.templates import compile_templates
from parsuite.parser.family import family_attributes
from parsuite.parser.graph import pruner_kernels
from parsuite.parser.graph.arc_filter import BITS, filtered_arcs, learn_arc_filter
from parsuite.parser.graph.parts import ARC, ParserInput, arc_parts
from tests.support import crossing_pairs, is_tree, random_table


def random_text(length):
    random, grid = np.random.default_rng(length), Grid(np.array([0, length]), {})
    words = grid.adding({"upos": random.integers(3, size=length, dtype=np.uint32)}).stack(["upos"])
    marks = random.integers(2, size=(4, words.shape[1]))
    return ParserInput(words, words[0], marks.cumsum(axis=1, dtype=np.int32), grid.roots, grid.offsets), marks


def test_arcs_count_what_lies_between_their_ends():
    text, marks = random_text(12)
    arcs = np.array([(head, word) for head in range(13) for word in range(1, 13) if head != word], np.int32)
    for head, word, direction, _, *counts, _, _ in arc_parts(text, 0, *arcs.T.copy()).T.tolist():
        between = slice(min(head, word) + 1, max(head, word))
        alike = [sum(text.tags[between] == text.tags[end]) for end in (head, word)]
        assert counts == [min(2, count) for count in (*alike, *marks[:, between].sum(axis=1))]
        assert direction == np.sign(word - head)


@pytest.mark.parametrize("length", [1, 2, 9, 30])
def test_the_pruner_keeps_the_likeliest_heads_and_a_tree(length):
    (text, _), random = random_text(length), np.random.default_rng(0)
    table, arc_filter = random_table(random, 12, unit=0.025), (random.random(2**BITS) < 0.8).astype(np.int8)
    templates = compile_templates(
        ["head.upos dep.upos distance", "head-1.upos head+1.upos nouns"], ARC, ["upos"], table
    )
    kept = pruner_kernels.prune(table, templates, arc_filter, text, 0.05)
    assert is_tree(kept.draft)
    assert not crossing_pairs(kept.draft)
    sifted, dependents = filtered_arcs(arc_filter, text, 0)
    odds = np.exp(
        table.floats()[hash_features(templates, text.words, arc_parts(text, 0, sifted, dependents))].sum(axis=0)
    )
    for word in range(length):
        own = dependents == word + 1
        chances = defaultdict(float, zip(sifted[own].tolist(), odds[own] / odds[own].sum(), strict=True))
        heads = kept.heads[word, : kept.counts[word]].tolist()
        assert np.exp(kept.log_probabilities[word, : len(heads)]) == pytest.approx(
            [chances[h] for h in heads], abs=1e-4
        )
        likely = {head for head, chance in chances.items() if chance >= 0.05 * max(chances.values())}
        if len(likely) < pruner_kernels.MAX_HEADS:
            assert set(heads) == likely | {kept.draft[word]}


def test_the_arc_filter_stops_the_kinds_of_pair_that_are_hardly_ever_arcs():
    grid = Grid(np.arange(0, 301, 3), {"upos": np.tile(np.array([11, 22, 33], np.uint32), 100)})
    words = grid.stack(["upos"])
    text, heads = (
        ParserInput(words, words[0], words.astype(np.int32), grid.roots, grid.offsets),
        np.tile(np.int32([3, 3, 0]), 100),
    )
    heads[:15:3] = 2

    def arcs(least_rate):
        return set(zip(*filtered_arcs(learn_arc_filter(text, heads, least_rate), text, 0), strict=True))

    usual, from_the_word_before = {(3, 1), (3, 2), (0, 3)}, {(0, 1), (1, 2), (2, 3)}
    assert arcs(0.1) == usual | from_the_word_before
    assert arcs(0.05) == usual | from_the_word_before | {(2, 1)}
    assert len(arcs(0.001)) == 9


def test_relatives_in_a_tree():
    # cats sleep in the old barn .
    numbers = np.arange(1, 8, dtype=np.uint32)
    grid, heads = Grid(np.array([0, 7]), {"key": numbers, "upos": numbers}), np.array([2, 0, 6, 6, 6, 2, 2], np.int32)
    family = family_attributes(grid, heads, numbers == 7)
    barn = {"first": 3, "second": 4, "inner": 5, "next": 0, "opening": 3, "closing": 6, "before": 2, "after": 7}
    assert {name: family[name][5] for name in barn} == barn
    assert (family["parent"][5], family["last"][1], family["closing"][1]) == (2, 6, 7)
