"""Sentences as bags of n-grams, of tokens or of characters."""

import numpy as np
from scipy import sparse

from parsuite.base.arrays import Array, Doubles, Longs, offsets_of, owners_of
from parsuite.base.characters import code_points
from parsuite.corpus.column import Column


def token_bags(tokens: Column, offsets: Longs, length: int) -> sparse.csr_array:
    """Return counts[sentence, n-gram]. Each token ends one n-gram; the first ones reach into padding."""
    return _bags(tokens.codes, offsets, length)


def character_bags(tokens: Column, offsets: Longs, length: int) -> sparse.csr_array:
    """Return counts[sentence, n-gram] for n-grams within a token, padded with a space on each side."""
    padded = [f" {token} " for token in tokens.values]
    characters = code_points("".join(padded))
    spellings = _bags(characters, offsets_of([len(each) for each in padded]), length, whole=True)
    return _counts(tokens.codes, offsets, len(padded)) @ spellings


def _bags(codes: Array, offsets: Longs, length: int, *, whole: bool = False) -> sparse.csr_array:
    """With `whole`, n-grams that reach into padding are dropped, unless a run has no others."""
    owners = owners_of(offsets)
    positions = np.arange(len(codes)) - offsets[owners]
    symbols, grams = codes.astype(np.int64) + 1, np.zeros(len(codes), np.int64)
    for back in range(length):
        earlier = np.where(positions >= back, np.roll(symbols, back), 0)
        grams = np.unique(grams * (symbols.max(initial=0) + 1) + earlier, return_inverse=True)[1]
    if whole:
        kept = positions >= np.minimum(length, np.diff(offsets))[owners] - 1
        grams, offsets = grams[kept], offsets_of(np.bincount(owners[kept], minlength=len(offsets) - 1))
    return _counts(grams, offsets, int(grams.max(initial=0)) + 1)


def _counts(codes: Array, offsets: Longs, kinds: int) -> sparse.csr_array:
    counts = sparse.csr_array((np.ones(len(codes)), codes.copy(), offsets.copy()), shape=(len(offsets) - 1, kinds))
    counts.sum_duplicates()
    return counts


def unit_rows(vectors: sparse.csr_array) -> sparse.csr_array:
    """Scale each row to length 1."""
    lengths = np.sqrt(vectors.power(2).sum(axis=1))
    return sparse.csr_array(sparse.diags_array(1 / np.where(lengths > 0, lengths, 1)) @ vectors)


def rarities(counts: sparse.csr_array) -> Doubles:
    """Return each column's inverse document frequency."""
    return 1 + np.log((1 + counts.shape[0]) / (1 + np.bincount(counts.indices, minlength=counts.shape[1])))


def tf_idf(counts: sparse.csr_array, rarity: Doubles | None = None) -> sparse.csr_array:
    """Weigh the logarithm of each count by how few rows have it, in rows of length 1."""
    values = (1 + np.log(counts.data)) * (rarities(counts) if rarity is None else rarity)[counts.indices]
    return unit_rows(sparse.csr_array((values, counts.indices, counts.indptr), shape=counts.shape))
