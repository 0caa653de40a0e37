"""The attributes by which an annotation is judged: the words, and all the annotation around it."""

import numpy as np

from parsuite.base.arrays import Hashes, Longs
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.universal import without_subtype
from parsuite.learn.grid import Grid
from parsuite.learn.vocabulary import grid_of
from parsuite.parser.family import family_attributes
from parsuite.words.normal import is_punctuation
from parsuite.words.spelling import hash_cells

_KEYWORDS = 200
_MOST_REPEATED = 0.02  # of a relation's uses, if it is to count as one that a head takes only once
_BITS = 32


def annotated_grid(treebank: Sentences) -> Grid:
    """`key` is a common word itself, or else its tag. `dependents` and `siblings` are sets of relations.

    A word's own relation is no part of its `siblings`, `previous` or `following`, so those can be used to judge it.
    """
    grid = grid_of(treebank)
    columns = {name: hash_cells(treebank[name]) for name in ("lemma", "upos", "xpos", "feats", "deprel")}
    if not treebank.is_annotated("upos").any():
        columns["upos"] = columns["xpos"]
    if not treebank.is_annotated("lemma").any():
        columns["lemma"] = grid["form"]
    forms, counts = np.unique(grid["form"], return_counts=True)
    is_common = np.isin(grid["form"], forms[np.argsort(-counts, kind="stable")[:_KEYWORDS]])
    grid = grid.adding(columns | {"key": np.where(is_common, grid["form"] + columns["upos"], columns["upos"])})
    is_mark, heads = treebank["form"].compute(is_punctuation, np.bool_), treebank.head_indices()
    relations = treebank["deprel"].map(without_subtype).codes.astype(np.int64)
    dependents, siblings = _relation_sets(heads, relations)
    previous, following = _neighbouring_siblings(heads, columns["deprel"])
    in_tree = {"dependents": dependents, "siblings": siblings, "previous": previous, "following": following}
    return grid.adding(family_attributes(grid, treebank.heads, is_mark) | in_tree)


def _relation_sets(heads: Longs, relations: Longs) -> tuple[Hashes, Hashes]:
    """Only the relations that a head takes once are in the sets. Those, such as a subject, say most."""
    attached, kinds = heads >= 0, relations.max() + 1
    pairs, owners, repeats = np.unique(
        heads[attached] * kinds + relations[attached], return_inverse=True, return_counts=True
    )
    uses = np.bincount(pairs % kinds, minlength=kinds)
    is_single = np.bincount(pairs % kinds, repeats > 1, kinds) <= _MOST_REPEATED * uses
    bits = is_single * (1 << np.cumsum(is_single) % _BITS)
    dependents, siblings = np.zeros((2, len(heads)), np.int64)
    np.add.at(dependents, pairs // kinds, bits[pairs % kinds])
    siblings[attached] = dependents[heads[attached]] - bits[relations[attached]] * (repeats[owners] == 1)
    return dependents.astype(np.uint32), siblings.astype(np.uint32)


def _neighbouring_siblings(heads: Longs, relations: Hashes) -> tuple[Hashes, Hashes]:
    """Return the relations of the same head's dependents just before and just after each word."""
    order = np.argsort(heads, kind="stable")
    earlier, later = order[:-1], order[1:]
    are_siblings = (heads[earlier] == heads[later]) & (heads[later] >= 0)
    previous, following = np.zeros((2, len(heads)), np.uint32)
    previous[later], following[earlier] = relations[earlier] * are_siblings, relations[later] * are_siblings
    return previous, following
