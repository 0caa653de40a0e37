"""What the judges see of a tree. It must never give away the cell that is judged."""

import numpy as np
import pytest

import parsuite
from parsuite.auditing import heads, templates
from parsuite.auditing.context import annotated_grid
from parsuite.auditing.features import ABSENT, with_feature
from parsuite.corpus.sentences import NO_HEAD
from tests.support import crossing_pairs, is_tree

TREEBANK = parsuite.read("sample:dev")._sentences


def candidates(treebank, sentence, word):
    grid = annotated_grid(treebank)
    trees = heads.Trees(grid.stack(["form"]), grid.roots, grid.offsets, treebank.heads, grid["deprel"], grid["key"])
    parts, answer = heads.candidates(trees, sentence, word)
    return parts, answer, parts[0] - grid.roots[sentence]


@pytest.mark.parametrize("sentence", [0, 17, 40])
def test_the_candidates_are_the_heads_that_keep_a_tree_with_their_crossings_and_twins(sentence):
    start, end = TREEBANK.offsets[sentence : sentence + 2]
    tree, relations = TREEBANK.heads[start:end].tolist(), TREEBANK["deprel"].tolist()[start:end]
    for word in range(len(tree)):
        parts, answer, numbers = candidates(TREEBANK, sentence, word)
        trees = {head: [*tree[:word], head, *tree[word + 1 :]] for head in range(len(tree) + 1)}
        assert numbers.tolist() == [head for head, each in trees.items() if not head or is_tree(each)]
        assert numbers[answer] == tree[word]
        for part, head in zip(parts.T, numbers.tolist(), strict=True):
            found = dict(zip(templates.ATTACHMENT.contexts, part[2:], strict=True))
            assert found["crossings"] == min(3, sum(word + 1 in pair for pair in crossing_pairs(trees[head])))
            twins = [at for at in range(len(tree)) if (tree[at], relations[at]) == (head, relations[word])]
            assert found["twins"] == min(2, len(set(twins) - {word}))


def test_the_candidates_look_the_same_whichever_is_annotated():
    word = int(np.flatnonzero(TREEBANK.heads[: TREEBANK.offsets[1]] > 0)[0])
    parts, answer, numbers = candidates(TREEBANK, 0, word)
    moved = TREEBANK.heads.copy()
    moved[word] = numbers[answer - 1]
    np.testing.assert_array_equal(candidates(TREEBANK.with_heads(moved), 0, word)[0], parts)
    moved[word] = NO_HEAD
    assert not candidates(TREEBANK.with_heads(moved), 0, word)[0].size


def test_a_relation_does_not_show_in_its_own_words_attributes():
    word, before = TREEBANK["deprel"].tolist().index("obj"), annotated_grid(TREEBANK)
    after = annotated_grid(TREEBANK.with_cells({"deprel": TREEBANK["deprel"].replaced([word], ["advmod"])}))
    assert {name for name in before.attributes if before[name][word] != after[name][word]} == {"deprel"}
    assert not any("word.deprel" in each or "head.dependents" in each for each in templates.RELATION[0])


def test_a_proposed_feature_keeps_the_order_of_its_scheme():
    assert with_feature("Case=Nom|NumType=Card", "Number", "Sing") == "Case=Nom|Number=Sing|NumType=Card"
    assert with_feature("Case=Nom", "Case", ABSENT) == "_"
    assert with_feature("soort|ev", "1", "mv") == "soort|mv"
