"""Kernels of the hidden Markov model. The last row and column of `transitions` stand for a sentence's edges."""

import numpy as np

from parsuite.base.arrays import Doubles, Ints, Longs
from parsuite.runtime.kernel import kernel


@kernel
def forward_backward(emissions: Doubles, transitions: Doubles, offsets: Longs) -> tuple[Doubles, Doubles]:
    """Return posteriors[word, tag], and the expected count of each transition. A zero emission costs no time."""
    edge = emissions.shape[1]
    posteriors, counts = np.zeros(emissions.shape), np.zeros(transitions.shape)
    for sentence in range(len(offsets) - 1):
        start, length = offsets[sentence], offsets[sentence + 1] - offsets[sentence]
        tags, sizes = _possible_tags(emissions[start : start + length])
        forward, backward = np.zeros((length + 2, edge + 1)), np.zeros((length + 2, edge + 1))
        forward[0, edge] = backward[length + 1, edge] = 1
        scales = np.zeros(length + 2)
        for at in range(1, length + 2):
            for tag in tags[at, : sizes[at]]:
                for before in tags[at - 1, : sizes[at - 1]]:
                    forward[at, tag] += forward[at - 1, before] * transitions[before, tag]
                forward[at, tag] *= emissions[start + at - 1, tag] if at <= length else 1.0
                scales[at] += forward[at, tag]
            for tag in tags[at, : sizes[at]]:
                forward[at, tag] /= scales[at]
        for at in range(length + 1, 0, -1):
            for tag in tags[at, : sizes[at]]:
                onward = backward[at, tag] * (emissions[start + at - 1, tag] if at <= length else 1.0) / scales[at]
                for before in tags[at - 1, : sizes[at - 1]]:
                    backward[at - 1, before] += transitions[before, tag] * onward
                    counts[before, tag] += forward[at - 1, before] * transitions[before, tag] * onward
                if at <= length:
                    posteriors[start + at - 1, tag] = forward[at, tag] * backward[at, tag]
    return posteriors, counts


@kernel
def best_paths(emissions: Doubles, transitions: Doubles, offsets: Longs) -> Ints:
    """Return each word's tag on its sentence's likeliest path."""
    edge, path = emissions.shape[1], np.empty(len(emissions), np.int32)
    for sentence in range(len(offsets) - 1):
        start, length = offsets[sentence], offsets[sentence + 1] - offsets[sentence]
        tags, sizes = _possible_tags(emissions[start : start + length])
        best, back = np.zeros((length + 2, edge + 1)), np.zeros((length + 2, edge + 1), np.int32)
        best[0, edge] = 1
        for at in range(1, length + 2):
            scale = 0.0
            for tag in tags[at, : sizes[at]]:
                for before in tags[at - 1, : sizes[at - 1]]:
                    if best[at - 1, before] * transitions[before, tag] > best[at, tag]:
                        best[at, tag], back[at, tag] = best[at - 1, before] * transitions[before, tag], before
                best[at, tag] *= emissions[start + at - 1, tag] if at <= length else 1.0
                scale += best[at, tag]
            for tag in tags[at, : sizes[at]]:
                best[at, tag] /= scale
        chosen = edge
        for at in range(length + 1, 1, -1):
            chosen = path[start + at - 2] = back[at, chosen]
    return path


@kernel
def _possible_tags(emissions: Doubles) -> tuple[Longs, Longs]:
    """List the tags for each word, and the edge before the first and after the last."""
    length, edge = emissions.shape
    tags, sizes = np.full((length + 2, edge), edge), np.ones(length + 2, np.int64)
    for word in range(length):
        count = 0
        for tag in range(edge):
            if emissions[word, tag] > 0:
                tags[word + 1, count] = tag
                count += 1
        sizes[word + 1] = count
    return tags, sizes
