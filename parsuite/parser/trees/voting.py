"""One tree from several: the spanning tree with the most votes (Sagae and Lavie 2006)."""

import numpy as np

from parsuite.base.arrays import Bools, Doubles, Ints, Longs
from parsuite.parser.pieces import MAX_PIECE_WORDS, heads_in_pieces, joined_heads, piece_offsets
from parsuite.parser.trees.spanning import best_spanning_tree
from parsuite.runtime.kernel import kernel


def voted_heads(heads: Ints, strengths: Doubles, offsets: Longs, is_punctuation: Bools) -> Ints:
    """Combine heads[voter, word], each with a strength. A voter abstains where its head is not annotated.

    A sentence too long for the search gets the tree that agrees best with the others, if any voter has a whole one.
    """
    pieces = piece_offsets(offsets, is_punctuation)
    local = np.stack([heads_in_pieces(each, offsets, pieces) for each in heads])
    found = joined_heads(_best_trees(local, np.ascontiguousarray(strengths, np.float64), pieces), offsets, pieces)
    for sentence in np.flatnonzero(np.diff(offsets) > MAX_PIECE_WORDS):
        words = slice(*offsets[sentence : sentence + 2])
        if whole := [tree for tree in heads[:, words] if tree.min() == 0 and np.count_nonzero(tree == 0) == 1]:
            found[words] = whole[np.argmax([strengths[:, words][heads[:, words] == tree].sum() for tree in whole])]
    return found


@kernel
def _best_trees(heads: Ints, strengths: Doubles, offsets: Longs) -> Ints:
    found = np.empty(heads.shape[1], np.int32)
    for sentence in range(len(offsets) - 1):
        before, size = offsets[sentence] - 1, offsets[sentence + 1] - offsets[sentence] + 1
        scores = np.zeros((size, size))
        for voter in range(len(heads)):
            for word in range(1, size):
                if heads[voter, before + word] >= 0:
                    scores[word, heads[voter, before + word]] += strengths[voter, before + word]
        tree = best_spanning_tree(scores)
        for word in range(1, size):
            found[before + word] = tree[word]
    return found
