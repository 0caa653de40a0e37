"""Properties of annotated trees, computed for all sentences at once."""

from collections.abc import Iterator

import numpy as np

from parsuite.base.arrays import Bools, Longs
from parsuite.corpus.sentences import NO_HEAD, Sentences
from parsuite.corpus.universal import without_subtype


def topmost_ancestors(sentences: Sentences) -> Longs:
    """Return where each word's chain of heads ends; for a chain that never ends, a word on its cycle."""
    heads = sentences.head_indices()
    ancestors = np.where(heads < 0, np.arange(len(heads)), heads)
    for _ in range(int(sentences.lengths.max(initial=1)).bit_length()):
        ancestors = ancestors[ancestors]
    return ancestors


def cycles(sentences: Sentences) -> Iterator[list[int]]:
    """Yield the words of each cycle, starting from its first."""
    heads, ends = sentences.head_indices(), topmost_ancestors(sentences)
    seen: set[int] = set()
    for word in np.unique(ends[heads[ends] >= 0]).tolist():
        cycle = []
        while word not in seen:
            seen.add(word)
            cycle.append(word)
            word = int(heads[word])
        if cycle:
            yield cycle


def root_counts(sentences: Sentences) -> Longs:
    return np.bincount(sentences.sentence_of_words()[sentences.heads == 0], minlength=len(sentences))


def root_labels(sentences: Sentences) -> set[str]:
    return {without_subtype(label) for label in sentences["deprel"].take(sentences.heads == 0).distinct()}


def with_single_roots(sentences: Sentences) -> Sentences:
    """Keep the root with the most words under it, and leave the heads of other roots unannotated."""
    roots = np.flatnonzero(sentences.heads == 0)
    sizes = np.bincount(topmost_ancestors(sentences), minlength=sentences.word_count)[roots]
    owners = sentences.sentence_of_words()[roots]
    order = np.lexsort((-sizes, owners))
    heads = sentences.heads.copy()
    heads[roots[order][np.diff(owners[order], prepend=-1) == 0]] = NO_HEAD
    return sentences.with_heads(heads)


def has_crossing_arcs(sentences: Sentences) -> Bools:
    """Return, for each sentence, whether its tree is non-projective."""
    crossing = np.zeros(len(sentences), np.bool_)
    heads, offsets = sentences.heads.tolist(), sentences.offsets.tolist()
    for sentence in range(len(sentences)):
        arcs = enumerate(heads[offsets[sentence] : offsets[sentence + 1]], 1)
        open_ends: list[int] = []
        for left, negated_right in sorted((min(arc), -max(arc)) for arc in arcs if arc[1] >= 0):
            while open_ends and open_ends[-1] <= left:
                open_ends.pop()
            if open_ends and open_ends[-1] < -negated_right:
                crossing[sentence] = True
                break
            open_ends.append(-negated_right)
    return crossing
