"""Changing as little of a tree as it takes to keep UD's rules. Models depend on the costs here.

Each step gives one word another relation, another head, or both. Of the changes that leave fewer rules broken, it
takes the one that the treebank makes likeliest, and prefers a word that the parser was unsure of.
"""

import numpy as np

from parsuite.base.arrays import Array, Floats, Ints, Longs
from parsuite.corpus.universal import RELATIONS
from parsuite.parser.graph.graph import arcs_cross
from parsuite.parser.pieces import MAX_PIECE_WORDS
from parsuite.parser.trees.guidelines import (
    OTHER_RELATION,
    OTHER_TAG,
    OUTER_SUBJECT,
    SUBJECTS,
    Guidelines,
    Words,
    broken_in,
    crosses_any,
    sentence_of,
    single_role,
)
from parsuite.runtime.kernel import f32, i64, inner_kernel, kernel

_PLACES = 6  # of a head: on either side, and next to the word, near it, or far off
ARC_SHAPE = (OTHER_TAG + 1, OTHER_TAG + 1, _PLACES, OTHER_RELATION + 1)  # tag, the head's tag, place, relation

_COP, _PUNCT = RELATIONS.index("cop"), RELATIONS.index("punct")
_NEAR = 4
_SMOOTHING, _UNSEEN = 2.0, 1e-4
_CHANGE_COST, _MARGIN_COST, _CROSSING_COST = 1.0, 2.0, 4.0  # in log counts


def count_arcs(words: Words, offsets: Longs) -> Ints:
    """Return counts in the ARC_SHAPE."""
    starts = np.repeat(offsets[:-1], np.diff(offsets))
    below = np.flatnonzero((words.heads >= 0) & (words.relations != OTHER_RELATION))
    heads = starts[below] + words.heads[below]
    cells = words.tags[below], words.tags[heads], _places(heads - below), words.relations[below]
    counts = np.bincount(np.ravel_multi_index(cells, ARC_SHAPE), minlength=np.prod(ARC_SHAPE))
    return counts.reshape(ARC_SHAPE).astype(np.int32)


def arc_scores(counts: Ints) -> Floats:
    """Return smoothed log counts. A relation that the treebank lacks has minus infinity."""
    by_tag = counts.sum(axis=(1, 2), keepdims=True)
    scores = np.log(counts + _SMOOTHING * by_tag / by_tag.sum(axis=3, keepdims=True).clip(1) + _UNSEEN)
    return np.where(counts.any(axis=(0, 1, 2)), scores, -np.inf).astype(np.float32)


@kernel
def repair(
    guidelines: Guidelines, scores: Floats, words: Words, margins: Floats, offsets: Longs, has_outer: bool
) -> None:
    """Change the `words` in place. `margins` say how sure the parser was of each relation.

    With `has_outer`, the treebank has outer subjects, and a word may gain that trait.
    """
    for number in range(len(offsets) - 1):
        start, end = offsets[number], offsets[number + 1]
        if end - start > MAX_PIECE_WORDS:
            continue
        sentence, word = sentence_of(words, start, end), i64(0)
        broken = broken_in(guidelines, sentence)
        if has_outer and broken.any():
            _mark_outer_subjects(sentence, broken)
            broken = broken_in(guidelines, sentence)
        while word < len(broken):
            if broken[word] and _mend(guidelines, scores, sentence, margins[start:end], word):
                broken, word = broken_in(guidelines, sentence), i64(0)
            else:
                word += 1


@inner_kernel
def _mark_outer_subjects(sentence: Words, broken: Longs) -> None:
    """In `the point is that we left`, a copula stands between the two subjects, and the first is an outer one."""
    heads, relations, _, _, traits = sentence
    for later in range(len(heads)):
        if broken[later] & SUBJECTS:
            past_copula = False
            for word in range(later - 1, -1, -1):
                if heads[word] == heads[later]:
                    past_copula |= relations[word] == _COP
                    if past_copula and single_role(relations[word], traits[word]) == SUBJECTS:
                        traits[word] |= OUTER_SUBJECT


@inner_kernel
def _mend(guidelines: Guidelines, scores: Floats, sentence: Words, margins: Floats, faulty: int) -> bool:
    """Make the best change that lessens the faults, if there is one."""
    heads, relations, tags, _, traits = sentence
    faults, best, best_gain = _faults(guidelines, sentence), (-1, -1, -1), -np.inf
    usual_margin = np.abs(margins).mean() + f32(1e-6)
    for word in range(len(heads)):
        old_head, old_relation, old_traits = heads[word], relations[word], traits[word]
        if old_head < 0 or not _is_involved(sentence, word, faulty):
            continue
        old_score = scores[tags[word], tags[old_head], _place(old_head - word), old_relation]
        price = max(old_score, np.log(_UNSEEN)) + _MARGIN_COST * margins[word] / usual_margin
        price -= _CROSSING_COST * (old_relation != _PUNCT and crosses_any(heads, word, old_head))
        for head in range(len(heads)):
            if head != old_head and (_dominates(heads, word, head) or crosses_any(heads, word, head)):
                continue
            for relation in range(OTHER_RELATION):
                gain = scores[tags[word], tags[head], _place(head - word), relation] - price
                gain -= _CHANGE_COST * ((head != old_head) + (relation != old_relation))
                if gain > best_gain:
                    _attach(sentence, word, head, relation)
                    if _faults(guidelines, sentence) < faults:
                        best, best_gain = (word, head, relation), gain
                    heads[word], relations[word], traits[word] = old_head, old_relation, old_traits
    if best[0] >= 0:
        _attach(sentence, *best)
    return best[0] >= 0


@inner_kernel
def _faults(guidelines: Guidelines, sentence: Words) -> int:
    """A relation that a tag forbids outweighs all else, as mending it may first put the word's dependents at fault."""
    total = 0
    for word, bits in enumerate(broken_in(guidelines, sentence)):
        if bits:
            total += (
                len(sentence.heads) if guidelines.by_tag[sentence.relations[word], sentence.external_tags[word]] else 1
            )
    return total


@inner_kernel
def _is_involved(sentence: Words, word: int, faulty: int) -> bool:
    heads, relations, _, _, traits = sentence
    if word in (faulty, i64(heads[faulty])):
        return True
    if relations[faulty] == _PUNCT and arcs_cross(word, heads[word], faulty, heads[faulty]):
        return True
    role = single_role(relations[word], traits[word])
    return heads[word] == heads[faulty] and role != 0 and role == single_role(relations[faulty], traits[faulty])


@inner_kernel
def _attach(sentence: Words, word: int, head: int, relation: int) -> None:
    if relation != sentence.relations[word]:
        sentence.traits[word] &= ~OUTER_SUBJECT
    sentence.heads[word], sentence.relations[word] = head, relation


@inner_kernel
def _dominates(heads: Ints, word: int, other: int) -> bool:
    while other >= 0 and other != word:
        other = heads[other]
    return other == word


@inner_kernel
def _place(distance: int) -> int:
    return 3 * (distance > 0) + (abs(distance) > 1) + (abs(distance) > _NEAR)


def _places(distances: Array) -> Longs:
    return 3 * (distances > 0) + (abs(distances) > 1) + (abs(distances) > _NEAR)
