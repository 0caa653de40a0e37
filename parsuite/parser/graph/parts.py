"""Arcs, siblings and grandparents as rows that feature templates can read."""

from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Hashes, Ints, Longs
from parsuite.learn.templates import PartKind
from parsuite.parser.graph.graph import Graph
from parsuite.runtime.kernel import kernel, u32

LANDMARKS = ("verbs", "commas", "conjunctions", "nouns")

# The contexts after `distance` count words between the two ends, up to 2: those tagged like the head,
# like the dependent, and as each landmark. `odds` is the pruner's score for the arc, and
# `guided` says how the tree of a stacked parser's guide relates the two words.
ARC = PartKind("arc", ("head", "dep"), ("direction", "distance", "like_head", "like_dep", *LANDMARKS, "odds", "guided"))
SIBLING = PartKind("sibling", ("head", "inner", "outer"), ("direction", "gap", "commas"))
GRAND = PartKind("grand", ("grand", "head", "dep"), ("directions",))

ODDS_ROW = len(ARC.roles) + ARC.contexts.index("odds")
GUIDED_ROW = ODDS_ROW + 1
_ARC_ROWS = GUIDED_ROW + 1
_LANDMARK_ROW = len(ARC.roles) + ARC.contexts.index(LANDMARKS[0])
_COMMAS = LANDMARKS.index("commas")
_DISTANCE_BINS = np.searchsorted([0, 1, 2, 3, 4, 5, 7, 10, 15, 24], np.arange(26)).astype(np.int32)


class ParserInput(NamedTuple):
    """A batch of sentences as the parser's kernels read it. Places are those of a Grid."""

    words: Hashes  # [attribute, place]
    tags: Hashes  # [place]
    landmarks: Ints  # [landmark, place]: how many there are up to here
    roots: Ints  # [sentence]
    offsets: Longs  # [sentence]


@kernel
def distance_bin(distance: int) -> int:
    return _DISTANCE_BINS[min(abs(distance), len(_DISTANCE_BINS) - 1)]


@kernel
def arc_parts(text: ParserInput, sentence: int, heads: Ints, dependents: Ints) -> Ints:
    """Return the ARC rows, all but `odds` and `guided`, for arcs between words numbered within the sentence."""
    root, size = text.roots[sentence], text.offsets[sentence + 1] - text.offsets[sentence] + 1
    tags, landmarks = text.tags[root : root + size], text.landmarks
    alike = np.empty((size, size), np.int32)  # [word, other]: words up to `other` that are tagged like `word`
    for word in range(size):
        seen = 0
        for other in range(size):
            seen += tags[other] == tags[word]
            alike[word, other] = seen
    parts = np.zeros((_ARC_ROWS, len(heads)), np.int32)
    for arc in range(len(heads)):
        head, dependent = u32(heads[arc]), u32(dependents[arc])
        left, last = min(head, dependent), u32(max(head, dependent) - 1)
        direction = 1 if dependent > head else -1
        parts[0, arc], parts[1, arc], parts[2, arc] = root + head, root + dependent, direction
        parts[3, arc] = direction * distance_bin(heads[arc] - dependents[arc])
        parts[4, arc] = min(alike[head, last] - alike[head, left], 2)
        parts[5, arc] = min(alike[dependent, last] - alike[dependent, left], 2)
        for kind in range(len(LANDMARKS)):
            between = landmarks[kind, u32(root + last)] - landmarks[kind, u32(root + left)]
            parts[_LANDMARK_ROW + kind, arc] = min(between, 2)
    return parts


@kernel
def sibling_parts(text: ParserInput, sentence: int, graph: Graph) -> Ints:
    """The marks that open and close a row of siblings are the root and the empty place before it."""
    root, commas = text.roots[sentence], text.landmarks[_COMMAS]
    dependents, outgoing = graph.dependents, graph.outgoing
    parts, part = np.empty((6, graph.sibling_starts[-1]), np.int32), 0
    for side in range(2, len(graph.side_starts) - 1):
        head, first = side // 2, graph.side_starts[side] - 1
        closing = graph.side_starts[side + 1] - first
        for outer_rank in range(1, closing + 1):
            outer = dependents[outgoing[first + outer_rank]] if outer_rank < closing else 0
            for inner_rank in range(outer_rank):
                inner = dependents[outgoing[first + inner_rank]] if inner_rank else 0
                near, far = inner or head, outer or head
                parts[0, part], parts[1, part] = root + head, root + inner
                parts[2, part] = root + outer if outer else root - 1
                parts[3, part], parts[4, part] = side % 2, distance_bin(near - far)
                parts[5, part] = commas[root + max(near, far) - 1] > commas[root + min(near, far)]
                part += 1
    return parts


@kernel
def grand_parts(text: ParserInput, sentence: int, graph: Graph) -> Ints:
    root, heads, incoming = text.roots[sentence], graph.heads, graph.incoming
    parts, part = np.empty((4, graph.grand_starts[-1]), np.int32), 0
    for arc in range(len(heads)):
        head, dependent = heads[arc], graph.dependents[arc]
        for above in range(incoming[head], incoming[head + 1]):
            grand = heads[above]
            parts[0, part], parts[1, part], parts[2, part] = root + grand, root + head, root + dependent
            parts[3, part] = 4 * (head > grand) + 2 * (dependent > head) + (dependent > grand)
            part += 1
    return parts
