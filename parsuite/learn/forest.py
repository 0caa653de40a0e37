"""Decision trees over categorical features: grown by scikit-learn, and kept as plain arrays that can be saved."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy  # its submodules load on first use, which parsing may never make

from parsuite.base.arrays import Array, Doubles, Floats, Ints, Longs, offsets_of
from parsuite.base.seeds import sklearn_seed
from parsuite.learn.stored import State
from parsuite.runtime.kernel import kernel

_LEAF = -1


class Examples(NamedTuple):
    """Each row of `features` was seen `counts` times with its label. Features and labels count from 0."""

    features: Ints  # [example, feature]
    labels: Longs
    counts: Longs

    def merged(self) -> "Examples":
        """Keep one of each, so that time depends on the kinds of example and not on their number."""
        rows, places = np.unique(np.column_stack([self.features, self.labels]), axis=0, return_inverse=True)
        counts = np.bincount(places.ravel(), self.counts).astype(np.int64)
        return Examples(rows[:, :-1].astype(np.int32), rows[:, -1], counts)

    def adding(self, more: "Examples") -> "Examples":
        labels, counts = np.append(self.labels, more.labels), np.append(self.counts, more.counts)
        return Examples(np.vstack([self.features, more.features]), labels, counts).merged()

    def resampled(self, random: np.random.Generator) -> "Examples":
        counts = random.multinomial(self.counts.sum(), self.counts / self.counts.sum())
        return Examples(self.features[counts > 0], self.labels[counts > 0], counts[counts > 0])


class Forest(NamedTuple):
    """A node asks whether a feature has a value. A leaf holds the shares `starts[node]:starts[node + 1]` of labels."""

    roots: Ints
    features: Ints
    values: Ints
    if_not: Ints
    if_so: Ints
    starts: Ints
    labels: Ints
    shares: Floats

    @classmethod
    def join(cls, parts: Sequence["Forest"]) -> "Forest":
        nodes, shares = (offsets_of([len(getattr(each, name)) for each in parts]) for name in ("features", "shares"))
        moved = [
            each._replace(
                roots=each.roots + node,
                if_not=each.if_not + node,
                if_so=each.if_so + node,
                starts=each.starts[bool(node) :] + share,
            )
            for each, node, share in zip(parts, nodes.tolist(), shares.tolist(), strict=False)
        ]
        return cls(*map(np.concatenate, zip(*moved, strict=True)))

    def probabilities(self, features: Ints, labels: int) -> Doubles:
        """Return the trees' mean shares as [row, label]."""
        return _descend(self, np.ascontiguousarray(features, np.int32), labels)

    def state(self) -> State:
        return self._asdict()

    @classmethod
    def restore(cls, state: State, features: int, labels: int) -> "Forest":
        forest = cls(
            *(state[name].astype(np.float32 if name == "shares" else np.int32).ravel() for name in cls._fields)
        )
        nodes = len(forest.features)
        sizes = {len(forest.values), len(forest.if_not), len(forest.if_so), len(forest.starts) - 1, nodes}
        if len(sizes) > 1 or not len(forest.roots) or len(forest.labels) != len(forest.shares):
            raise ValueError("a forest's lists differ in length")
        asking = np.flatnonzero(forest.features != _LEAF)
        ranges: list[tuple[Array, Array | int, int]] = [
            (forest.roots, 0, nodes),
            (forest.features, _LEAF, features),
            (forest.if_not[asking], asking + 1, nodes),  # so that every walk ends
            (forest.if_so[asking], asking + 1, nodes),
            (forest.starts, 0, len(forest.labels) + 1),
            (forest.labels, 0, labels),
            (forest.shares, 0, 2),
        ]
        if not all(np.all((low <= values) & (values < high)) for values, low, high in ranges):
            raise ValueError("a forest points outside itself")
        return forest


def grow_tree(examples: Examples, seed: int, *, random_features: bool = False) -> Forest:
    """Grow one unpruned tree. With `random_features`, each node chooses among a few questions."""
    from sklearn.tree import DecisionTreeClassifier

    firsts = offsets_of(examples.features.max(axis=0) + 1)
    grower = DecisionTreeClassifier(
        criterion="entropy", max_features=0.3 if random_features else None, random_state=sklearn_seed(seed)
    )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of unique classes")  # each row stands for many examples
        tree = grower.fit(one_hot(examples.features + firsts[:-1], firsts[-1]), examples.labels, examples.counts).tree_
    asking = tree.children_left >= 0
    features = np.searchsorted(firsts, tree.feature, side="right") - 1
    counts = tree.value[:, 0] * ~asking[:, None]
    shares = scipy.sparse.csr_array(counts / counts.sum(axis=1, keepdims=True).clip(1e-12))
    questions = np.where(asking, features, _LEAF), (tree.feature - firsts[features]) * asking
    arrays = [0], *questions, tree.children_left, tree.children_right, shares.indptr, grower.classes_[shares.indices]
    return Forest._make([*(np.array(each, np.int32) for each in arrays), shares.data.astype(np.float32)])


def grow_forest(examples: Examples, trees: int, seed: int) -> Forest:
    random = np.random.default_rng(seed)
    seeds = random.integers(2**31, size=trees).tolist()
    return Forest.join([grow_tree(examples.resampled(random), each, random_features=True) for each in seeds])


def one_hot(columns: Array, width: int) -> "scipy.sparse.csr_matrix":
    """Return a matrix with a 1 in each of the columns[row]."""
    starts = np.arange(len(columns) + 1) * columns.shape[1]
    return scipy.sparse.csr_matrix((np.ones(columns.size, np.float32), columns.ravel(), starts), (len(columns), width))


@kernel
def _descend(forest: Forest, features: Ints, labels: int) -> Doubles:
    found = np.zeros((len(features), labels))
    for root in forest.roots:
        for row in range(len(features)):
            node = root
            while forest.features[node] != _LEAF:
                matches = features[row, forest.features[node]] == forest.values[node]
                node = forest.if_so[node] if matches else forest.if_not[node]
            for at in range(forest.starts[node], forest.starts[node + 1]):
                found[row, forest.labels[at]] += forest.shares[at] / len(forest.roots)
    return found
