"""Parsing very long sentences in linear time: in pieces, whose tops then hang from the first piece's."""

import numpy as np

from parsuite.base.arrays import Bools, Ints, Longs, owners_of
from parsuite.corpus.sentences import NO_HEAD, Sentences
from parsuite.words.normal import is_punctuation

MAX_PIECE_WORDS = 300


def piece_offsets(offsets: Longs, is_punctuation: Bools) -> Longs:
    """Cut long sentences, after the last punctuation in the second half of each stretch if there is any."""
    cuts = []
    for sentence in np.flatnonzero(np.diff(offsets) > MAX_PIECE_WORDS):
        start, end = offsets[sentence : sentence + 2]
        while end - start > MAX_PIECE_WORDS:
            marks = np.flatnonzero(is_punctuation[start : start + MAX_PIECE_WORDS])
            late = len(marks) and marks[-1] >= MAX_PIECE_WORDS // 2
            start += marks[-1] + 1 if late else MAX_PIECE_WORDS
            cuts.append(start)
    return np.union1d(offsets, cuts).astype(np.int64) if cuts else offsets


def pieces_of(sentences: Sentences) -> Longs:
    if sentences.lengths.max(initial=0) <= MAX_PIECE_WORDS:
        return sentences.offsets
    return piece_offsets(sentences.offsets, sentences["form"].compute(is_punctuation, np.bool_))


def heads_in_pieces(heads: Ints, offsets: Longs, pieces: Longs) -> Ints:
    """Renumber annotated heads within the pieces. One in another piece becomes unknown."""
    piece = owners_of(pieces)
    local = heads - (pieces[piece] - offsets[owners_of(offsets)])
    inside = (local > 0) & (local <= np.diff(pieces)[piece])
    return np.where(heads <= 0, heads, np.where(inside, local, NO_HEAD)).astype(np.int32)


def joined_heads(heads: Ints, offsets: Longs, pieces: Longs) -> Ints:
    """Make one tree for each sentence from a tree for each piece."""
    if len(pieces) == len(offsets):
        return heads
    sentence = owners_of(offsets)
    joined = heads + pieces[owners_of(pieces)] - offsets[sentence]
    tops = np.flatnonzero(heads == 0)
    roots = tops[np.searchsorted(tops, offsets[:-1])]
    joined[tops] = (roots - offsets[:-1] + 1)[sentence[tops]]
    joined[roots] = 0
    return joined.astype(np.int32)
