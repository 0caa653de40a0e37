"""Eisner's (1996) search for the best projective tree under arc scores."""

import numpy as np

from parsuite.base.arrays import Floats, Ints
from parsuite.runtime.kernel import f32, i64, inner_kernel, kernel, u32


@kernel
def best_projective_tree(scores: Floats) -> Ints:
    """Return heads[word] of the best tree with one root, for finite scores[dependent, head]."""
    size = len(scores)
    # whole[h, e]: h with all its descendants on one side, up to e. arched[h, d]: h → d and what lies between.
    whole, arched = np.zeros((size, size), np.float32), np.zeros((size, size), np.float32)
    whole_split, arched_split = np.zeros((size, size), np.int32), np.zeros((size, size), np.int32)
    for right in range(2, size):
        for left in range(right - 1, 0, -1):
            l, r = u32(left), u32(right)  # noqa: E741
            best, split = f32(-np.inf), l
            for middle in range(l, r):
                score = whole[l, middle] + whole[r, u32(middle + 1)]
                if score > best:
                    best, split = score, middle
            arched[l, r], arched[r, l] = best + scores[r, l], best + scores[l, r]
            arched_split[l, r] = split
            best, split = f32(-np.inf), l
            for middle in range(l, r):
                score = arched[r, middle] + whole[middle, l]
                if score > best:
                    best, split = score, middle
            whole[r, l], whole_split[r, l] = best, split
            best, split = f32(-np.inf), r
            for middle in range(u32(l + 1), u32(r + 1)):
                score = arched[l, middle] + whole[middle, r]
                if score > best:
                    best, split = score, middle
            whole[l, r], whole_split[l, r] = best, split
    top, best = 1, f32(-np.inf)
    for word in range(1, size):
        score = scores[word, 0] + whole[word, 1] + whole[word, size - 1]
        if score > best:
            top, best = word, score
    return _trace(whole_split, arched_split, i64(top))


@inner_kernel
def _trace(whole_split: Ints, arched_split: Ints, top: int) -> Ints:
    heads = np.zeros(len(whole_split), np.int32)
    spans = [(top, 1), (top, len(heads) - 1)]
    while spans:
        head, end = spans.pop()
        if head != end:
            dependent = i64(whole_split[head, end])
            heads[dependent] = head
            left, right = min(head, dependent), max(head, dependent)
            split = i64(arched_split[left, right])
            spans.append((dependent, end))
            spans.append((left, split))
            spans.append((right, split + 1))
    return heads
