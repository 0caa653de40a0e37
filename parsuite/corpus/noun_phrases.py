"""Base noun phrases from UD's relations: a noun or a pronoun, with the modifiers that stand next to it.

They hold no preposition, clause or further noun phrase, but for a possessor in front, as in `the ferry's old deck`.
"""

from itertools import pairwise

import numpy as np

from parsuite.base.arrays import Bools, Longs
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.universal import without_subtype

NO_PHRASE = -1

_NOMINAL_TAGS = ("NOUN", "PROPN", "PRON")
_MODIFIERS = ("det", "amod", "nummod", "compound", "flat", "fixed", "goeswith", "clf")
_HEADING_NONE = (*_MODIFIERS, "case", "mark", "cc", "aux", "cop", "expl", "punct")


def phrase_heads(sentences: Sentences) -> Longs:
    """Return, for each word, the head of its noun phrase as an index into the columns, or else NO_PHRASE."""
    owners = _owners(sentences)
    words = np.arange(len(owners))
    for offset, frame in zip(sentences.offsets.tolist(), sentences.frames, strict=False):
        for start, end, token in frame.multiword_tokens() if frame.inserts else ():
            inner = words[offset + start : offset + end]
            # The article in `zum` has no letters of its own, so it stays outside with its preposition.
            if (owners[inner] != owners[inner[0]]).any() and "".join(sentences["form"].take(inner).tolist()) != token:
                owners[inner[(owners[inner] < inner[0]) | (owners[inner] > inner[-1])]] = NO_PHRASE
    is_word = (owners != NO_PHRASE) & (sentences["deprel"].codes_in(["punct"]) < 0)
    # A phrase is the unbroken run of its words around the head, without punctuation at its ends.
    runs = np.cumsum(np.diff(owners, prepend=NO_PHRASE) != 0)
    last_word = np.maximum.accumulate(np.where(is_word, words, 0))
    next_word = np.minimum.accumulate(np.where(is_word, words, len(words) - 1)[::-1])[::-1]
    is_inside = is_word[last_word] & is_word[next_word] & (runs[last_word] == runs) & (runs[next_word] == runs)
    return np.where(is_inside & (runs[owners] == runs), owners, NO_PHRASE)


def phrase_numbers(sentences: Sentences) -> Longs:
    """Return the number of each word's noun phrase in its sentence, from 1, or else NO_PHRASE."""
    heads = phrase_heads(sentences)
    counts = np.append(0, np.cumsum(heads == np.arange(len(heads))))
    before = np.repeat(counts[sentences.offsets[:-1]], sentences.lengths)
    return np.where(heads == NO_PHRASE, NO_PHRASE, counts[heads + 1] - before)


def _owners(sentences: Sentences) -> Longs:
    """Return the nominal that each word modifies, or is. A modifier in front brings all that depends on it."""
    heads = sentences.head_indices()
    words = np.arange(len(heads))
    relations = sentences["deprel"].map(without_subtype)

    def has(*names: str) -> Bools:
        return relations.codes_in(names) >= 0

    is_possessor = (sentences["deprel"].codes_in(["nmod:poss"]) >= 0) & (words < heads)
    is_modifier = has(*_MODIFIERS) | is_possessor
    is_punctuation, is_adverb = has("punct"), has("advmod")
    may_head = (sentences["upos"].codes_in(_NOMINAL_TAGS) >= 0) & ~has(*_HEADING_NONE) & (heads >= -1)
    owners = np.where(may_head, words, NO_PHRASE)
    brings_all = np.zeros(len(words), np.bool_)
    for level in _levels(heads):
        above = heads[level]
        is_in_modifier = owners[above] != above
        joins = is_modifier[level] | is_punctuation[level] | brings_all[above] | (is_adverb[level] & is_in_modifier)
        joins &= owners[above] != NO_PHRASE
        owners[level[joins]] = owners[above[joins]]
        brings_all[level] = joins & (brings_all[above] | (level < owners[above]))
    return owners


def _levels(heads: Longs) -> list[Longs]:
    """Return the words that have a head, by their depth in the tree."""
    depths = (heads >= 0).astype(np.int64)
    above = np.where(heads >= 0, heads, np.arange(len(heads)))
    for _ in range(len(heads).bit_length()):
        if not (more := depths[above]).any():
            break
        depths += more
        above = above[above]
    order = np.argsort(depths, kind="stable")
    bounds = [*(np.flatnonzero(np.diff(depths[order])) + 1).tolist(), len(order)]
    return [order[start:end] for start, end in pairwise(bounds)]
