"""Runs of atoms as evidence of words: those that a treebank has as tokens, and those that cohere in raw text.

Models depend on the keys, and on the meaning of each grade.
"""

import numpy as np

from parsuite.base.arrays import Bools, Hashes, Longs, following
from parsuite.learn.grades import NO_KEY, Grades

LONGEST_NGRAM = 4  # atoms

_MIX = np.uint32(0x9E3779B1)
_SHARE_BINS = (0.2, 0.5, 0.85)
_USE_BINS = (2, 5)
_FEWEST_TEXT_USES = 2
_MOST_TEXT_KEYS = 150_000  # of each length


def ngram_keys(forms: Hashes, joins: Bools) -> Hashes:
    """Return keys[length - 1, atom] for the runs that start at each atom, and go on only where an atom `joins`."""
    keys = np.zeros((LONGEST_NGRAM, len(forms)), np.uint32)
    keys[0] = forms
    for row in range(1, LONGEST_NGRAM):
        rest = following(keys[row - 1])
        keys[row] = ((rest ^ (rest >> np.uint32(15))) * _MIX + forms) * (joins & (rest != NO_KEY))
    return keys


def word_list(keys: Hashes, is_token: Bools) -> Grades:
    """Grade each run that is ever a token by how often it is one, and by the share of its uses that this is."""
    words, as_token = np.unique(keys[is_token & (keys != NO_KEY)], return_counts=True)
    runs, uses = np.unique(keys, return_counts=True)
    shares = np.searchsorted(_SHARE_BINS, as_token / uses[runs.searchsorted(words)])
    grades = 1 + shares + (len(_SHARE_BINS) + 1) * np.searchsorted(_USE_BINS, as_token, side="right")
    return Grades(words, grades.astype(np.uint8))


def likely_words(forms: Hashes, joins: Bools) -> Grades:
    """Grade the runs of a raw text, in four bits each for two signs of a word.

    The high bits are the cohesion: the pointwise mutual information of the run's two parts where that is lowest, or
    the log of a single atom's count. The low bits are the log of its accessor variety (Feng et al. 2004), which is
    the number of different atoms that stand beside it, on the side that has fewer.
    """
    keys = ngram_keys(forms, joins)
    counts: list[Longs] = []
    table = Grades()
    for row, runs in enumerate(keys):
        distinct, firsts, numbers, uses = np.unique(runs, return_index=True, return_inverse=True, return_counts=True)
        counts.append(uses[numbers])
        cohesion = np.log2(uses)
        if row:
            pairs = (counts[cut][firsts] * np.roll(counts[row - 1 - cut], -1 - cut)[firsts] for cut in range(row))
            cohesion = np.log2(uses * len(forms) / np.max(list(pairs), axis=0)) + 1
        variety = np.minimum(*(_variety(numbers, np.roll(forms, step)) for step in (1, -1 - row)))
        grades = 16 * cohesion.clip(1, 15).astype(np.uint8) + np.log2(variety).clip(max=15).astype(np.uint8)
        kept = np.argsort(-uses, kind="stable")[:_MOST_TEXT_KEYS]
        kept = kept[(uses[kept] >= _FEWEST_TEXT_USES) & (distinct[kept] != NO_KEY)]
        table = table.merged(Grades(distinct[kept], grades[kept]))
    return table


def _variety(runs: Longs, neighbours: Hashes) -> Longs:
    return np.bincount(np.unique(runs << 32 | neighbours) >> 32)


def word_attributes(grades: Hashes) -> dict[str, Hashes]:
    """`word2` is the grade, in a word list, of the two atoms that start here."""
    return {f"word{length}": row for length, row in enumerate(grades, 1)}


def cohesion_in(grades: Hashes) -> Hashes:
    return grades >> np.uint32(4)


def text_attributes(grades: Hashes) -> dict[str, Hashes]:
    cohesion = {f"cohesion{length}": cohesion_in(row) for length, row in enumerate(grades, 1)}
    return cohesion | {f"variety{length}": row & 15 for length, row in enumerate(grades, 1)}
