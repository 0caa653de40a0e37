"""Kernels that judge a word's head given the rest of its tree: a softmax over all the heads that make no cycle."""

from typing import NamedTuple

import numpy as np

from parsuite.auditing.softmax import NEGLIGIBLE, Verdicts, best_rival, errors
from parsuite.base.arrays import Hashes, Ints, Longs
from parsuite.learn.features import cut_parts, hash_features, score_parts
from parsuite.learn.online import Learner, Steps, adagrad, corrupt
from parsuite.learn.table import WeightTable
from parsuite.learn.templates import Templates
from parsuite.runtime.kernel import f32, i32, inner_kernel, kernel

LONGEST_SENTENCE = 150  # the time grows with the cube of the length

_HEAD, _WORD, _DIRECTION, _DISTANCE, _CROSSINGS, _TWINS, _INSIDE, _OUTSIDE, _MARKER, _ROWS = range(10)
_NEAR, _MOST_CROSSINGS = 6, 3


class Trees(NamedTuple):
    words: Hashes  # [attribute, place]
    roots: Ints  # [sentence]: the place before its first word
    offsets: Longs
    heads: Ints  # [word], from 1
    relations: Hashes
    keys: Hashes


@kernel
def take_steps(learner: Learner, steps: Steps, templates: Templates, trees: Trees) -> None:
    for at, sentence in enumerate(steps.sentences):
        remaining = f32(1 - (steps.first + at) / steps.total)
        for word in range(trees.offsets[sentence + 1] - trees.offsets[sentence]):
            parts, answer = candidates(trees, sentence, word)
            if parts.shape[1] > 1:
                features = corrupt(learner, templates, hash_features(templates, trees.words, parts), steps.first + at)
                for part, error in enumerate(errors(score_parts(learner.table, features), answer)):
                    if abs(error) >= NEGLIGIBLE:
                        adagrad(learner, features, part, 0, error, remaining)


@kernel
def judge(table: WeightTable, templates: Templates, trees: Trees, sentences: Longs, found: Verdicts) -> None:
    """Write the verdicts on the words of these sentences into `found`. A rival is a head's number."""
    for sentence in sentences:
        start = trees.offsets[sentence]
        for word in range(trees.offsets[sentence + 1] - start):
            parts, answer = candidates(trees, sentence, word)
            if parts.shape[1] > 1:
                rival, log_ratio = best_rival(score_parts(table, hash_features(templates, trees.words, parts)), answer)
                found.rivals[start + word, 0] = parts[_HEAD, rival] - trees.roots[sentence]
                found.log_ratios[start + word, 0] = log_ratio


@kernel
def candidates(trees: Trees, sentence: int, word: int) -> tuple[Ints, int]:
    """Return a part for each head that the word could have, the root included, and which is the annotated one."""
    start, end = trees.offsets[sentence], trees.offsets[sentence + 1]
    heads, relations, keys = trees.heads[start:end], trees.relations[start:end], trees.keys[start:end]
    first_place = trees.roots[sentence] + 1
    choices = len(heads) + 1 if heads[word] >= 0 and len(heads) <= LONGEST_SENTENCE else 0
    parts, count, answer = np.zeros((_ROWS, choices), np.int32), 0, 0
    for head in range(-1, choices - 1):
        if not _is_below(heads, head, word):
            answer = count if head + 1 == heads[word] else answer
            gap, direction = abs(word - head), 1 if word > head else -1
            parts[_HEAD, count], parts[_WORD, count] = first_place + head, first_place + word
            parts[_DIRECTION, count] = direction
            parts[_DISTANCE, count] = direction * min(gap, _NEAR + gap // (2 * _NEAR))
            parts[_CROSSINGS, count] = _crossings(heads, min(word, head), max(word, head))
            _describe_siblings(parts[:, count], heads, relations, keys, word, head)
            count += 1
    return cut_parts(parts, 0, count), answer


@inner_kernel
def _is_below(heads: Ints, word: int, top: int) -> bool:
    while word >= 0 and word != top:
        word = heads[word] - 1
    return word == top


@inner_kernel
def _crossings(heads: Ints, left: int, right: int) -> int:
    count = 0
    for word, head in enumerate(heads):
        if head >= 0 and word != left and word != right and head - 1 != left and head - 1 != right:
            count += (left < word < right) != (left < head - 1 < right)
    return min(count, _MOST_CROSSINGS)


@inner_kernel
def _describe_siblings(part: Ints, heads: Ints, relations: Hashes, keys: Hashes, word: int, head: int) -> None:
    before = after = i32(0)
    for other in range(len(heads)):
        if heads[other] == head + 1 and other != word:
            part[_TWINS] = min(2, part[_TWINS] + (relations[other] == relations[word]))
            if other < head and not part[_MARKER]:
                part[_MARKER] = i32(keys[other])
            if (other < head) == (word < head):
                if other < word:
                    before = i32(relations[other])
                elif not after:
                    after = i32(relations[other])
    part[_INSIDE], part[_OUTSIDE] = (before, after) if word > head else (after, before)
