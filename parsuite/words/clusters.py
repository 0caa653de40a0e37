"""Hierarchical word clusters. A word's path through the tree is a string of bits, as with Brown's clusters."""

import heapq
import warnings
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import linkage
from sklearn.cluster import KMeans

from parsuite.base.arrays import Array, Floats, Ints
from parsuite.base.seeds import sklearn_seed
from parsuite.corpus.column import Column
from parsuite.runtime.threads import one_thread
from parsuite.words.embeddings import Embeddings, unit_vectors

_WORDS_PER_CLUSTER = 8  # at least, on average
_FITTED_WORDS = 30_000  # the commonest; the rest join the nearest centre


class Clusters(NamedTuple):
    words: tuple[str, ...]
    paths: Column

    def cut(self, size: int) -> Ints:
        """Return each word's group, when the tree is cut into at most `size`. The fullest group is split first.

        Prefixes of a fixed length would suit only trees of one shape.
        """
        paths, members = self.paths.values, np.bincount(self.paths.codes, minlength=len(self.paths.values))
        done: list[list[int]] = []
        groups = [(0, 0, list(range(len(paths))))]  # minus its words, the bits that it shares, its paths
        while groups and len(done) + len(groups) < size:
            _, depth, group = heapq.heappop(groups)
            if len(group) == 1:
                done.append(group)
                continue
            for bit in ("", "0", "1"):
                if part := [each for each in group if paths[each][depth : depth + 1] == bit]:
                    heapq.heappush(groups, (-int(members[part].sum()), depth + 1, part))
        numbers = np.zeros(len(paths), np.int32)
        for number, group in enumerate([*done, *(each[2] for each in groups)]):
            numbers[group] = number
        return numbers[self.paths.codes]


@one_thread
def cluster_words(embeddings: Embeddings, size: int, seed: int) -> Clusters:
    """Group the words by k-means, and join the groups into a tree by Ward's method."""
    centres, labels = _k_means(unit_vectors(embeddings.vectors), size, seed)
    paths = {2 * len(centres) - 2: "" if len(centres) > 1 else "0"}
    joins = linkage(centres, "ward")[:, :2].astype(int).tolist() if len(centres) > 1 else []
    for node, children in reversed(list(enumerate(joins, len(centres)))):
        paths |= {child: paths[node] + bit for child, bit in zip(children, "01", strict=True)}
    return Clusters(embeddings.words, Column(tuple(map(paths.__getitem__, range(len(centres)))), labels))


def _k_means(vectors: Floats, size: int, seed: int) -> tuple[Array, Ints]:
    """Return the centres in use, and each word's. Common words, which come first, pull harder."""
    fitted = vectors[:_FITTED_WORDS]
    size = max(min(size, len(fitted) // _WORDS_PER_CLUSTER), min(2, len(fitted)))
    model = KMeans(size, n_init=1, max_iter=20, random_state=sklearn_seed(seed))
    with warnings.catch_warnings(action="ignore"):  # of fewer distinct vectors than centres
        model.fit(fitted, sample_weight=(10 + np.arange(len(fitted))) ** -0.5)
    used, labels = np.unique(model.predict(vectors), return_inverse=True)
    return model.cluster_centers_[used], labels.astype(np.int32)
