"""From clusters and embeddings to a model's vocabulary.

    class1 … class4     the word's cluster, from coarse to fine
    likely, likelies    the tag, and the two tags, that words like it take in the treebank
    surely              that tag, and how far it leads
    coarsely, coarse_likelies    the same for UPOS
    open1 … open5       how often words like it take each of the five UPOS with the most words

A linear model cannot use a dense vector as fast as it uses a hash, so the vectors enter through these guesses.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from parsuite.adapt.settings import ClusterSettings
from parsuite.base.arrays import Array, Doubles, Floats, Longs
from parsuite.corpus.column import Column
from parsuite.corpus.sentences import Sentences
from parsuite.learn.vocabulary import Spelling, Vocabulary
from parsuite.runtime.threads import one_thread
from parsuite.words.clusters import Clusters, cluster_words
from parsuite.words.embeddings import Embeddings, unit_vectors
from parsuite.words.spelling import spelling_attributes

_CUTS = (24, 96, 320, ClusterSettings.size)
_ENDINGS = {"suffix1": 20, "suffix2": 60, "suffix3": 120}  # the commonest of each
_LANDMARKS, _LANDMARK_WORDS, _NEAR = 400, 20_000, 0.3
_PENALTY = 3.0
_MOST_TAGS, _OPEN_CLASSES = 64, 5
_SHARE_BINS, _LEAD_BINS, _SECOND_TAG = (0.05, 0.15, 0.3, 0.5, 0.75), (0.15, 0.35, 0.6), 0.15
_ROWS_AT_ONCE = 10_000


@one_thread
def build_vocabulary(
    clusters: Clusters | None, embeddings: Embeddings | None, treebank: Sentences, seed: int
) -> Vocabulary:
    """Embeddings that come without clusters are clustered here."""
    if clusters is None:
        assert embeddings is not None
        clusters = cluster_words(embeddings, ClusterSettings.size, seed)
    words = Column.of(list(dict.fromkeys([*clusters.words, *(embeddings.words if embeddings else ())])))
    spelling = spelling_attributes(words)
    cuts = {f"class{number}": clusters.cut(size) + 1 for number, size in enumerate(_CUTS, 1)}
    classes = Vocabulary.of(_spelling_of(clusters.words), cuts).look_up(spelling)
    traits = _Traits(spelling, classes, embeddings, seed)
    rows = _rows_in(spelling, spelling_attributes(treebank["form"].compact()))
    tags = [treebank[name] for name in ("upos", "xpos") if treebank.is_annotated(name).any()] or [treebank["upos"]]
    coarse, fine = (_guess_shares(traits, rows, each) for each in (tags[0], tags[-1]))
    guesses = dict(zip(("likely", "likelies", "surely"), _likeliest(fine), strict=True))
    guesses |= dict(zip(("coarse_likelies", "coarsely"), _likeliest(coarse)[1:], strict=True))
    guesses |= {f"open{at + 1}": 1 + np.digitize(coarse[:, at], _SHARE_BINS) for at in range(_OPEN_CLASSES)}
    return Vocabulary.of(spelling, classes | guesses)


class _Traits:
    """What the guesses rest on: a word's endings, and its vector and nearness to landmarks or else its clusters."""

    def __init__(self, spelling: Spelling, classes: Spelling, embeddings: Embeddings | None, seed: int) -> None:
        self.size = len(spelling["form"])
        marks = [0.5 * _indicators(spelling[name], most) for name, most in _ENDINGS.items()]
        self._vectors = np.zeros((self.size, 0), np.float32)
        if embeddings:
            rows = _rows_in(_spelling_of(embeddings.words), spelling)
            self._vectors = unit_vectors(embeddings.vectors)[rows] * (rows >= 0)[:, None]
        else:
            marks += [_indicators(classes[f"class{number}"], _CUTS[number - 1]) for number in (1, 2, 3)]
        self._marks = sparse.hstack([*marks, np.ones((self.size, 1))], format="csr", dtype=np.float32)
        landmarks = np.random.default_rng(seed).permutation(min(self.size, _LANDMARK_WORDS))
        self._landmarks = self._vectors[landmarks[: _LANDMARKS * bool(embeddings)]]

    def of(self, words: Longs) -> Iterator[tuple[Longs, Doubles]]:
        for start in range(0, len(words), _ROWS_AT_ONCE):
            some = words[start : start + _ROWS_AT_ONCE]
            vectors = self._vectors[some]
            nearness = (vectors @ self._landmarks.T - _NEAR).clip(0)
            yield some, np.hstack([2 * vectors, 1.5 * nearness, self._marks[some].toarray()], dtype=np.float64)


def _guess_shares(traits: _Traits, rows: Longs, tags: Column) -> Floats:
    """Return shares[word, tag] by ridge regression, with the tags of the most words first.

    A word of the treebank is guessed as if it were left out, so that training meets guesses as poor as later ones.
    """
    seen = (rows >= 0) & tags.is_annotated()
    counts = sparse.csr_array(
        (np.ones(np.count_nonzero(seen), np.float32), (rows[seen], tags.codes[seen])),
        shape=(traits.size, max(len(tags.values), _OPEN_CLASSES)),
    )
    commonest = np.argsort(-(counts > 0).sum(axis=0), kind="stable")[:_MOST_TAGS]
    totals = counts.sum(axis=1)
    shares = counts[:, commonest].toarray() / totals.clip(1)[:, None]
    if not totals.any():
        return shares
    gram = moments = np.zeros(())
    for words, values in traits.of(np.flatnonzero(totals)):
        gram, moments = gram + values.T @ values, moments + values.T @ shares[words]
    inverse = np.linalg.inv(gram + _PENALTY * np.eye(len(gram)))
    for words, values in traits.of(np.arange(traits.size)):
        known, leverage = totals[words] > 0, np.zeros((len(words), 1))
        leverage[known, 0] = (values[known] @ inverse * values[known]).sum(axis=1)
        shares[words] = (values @ (inverse @ moments) - leverage * shares[words]) / (1 - leverage)
    return shares


def _likeliest(shares: Floats) -> tuple[Array, Array, Array]:
    """Return the best tag; that with the second best, if it is at all likely; and that with its lead."""
    order = np.argsort(-shares, axis=1, kind="stable")[:, :2]
    (best, second), (top, below) = order.T + 1, np.take_along_axis(shares, order, axis=1).T
    lead = np.digitize(top - below, _LEAD_BINS)
    return best, best * (_MOST_TAGS + 1) + second * (below > _SECOND_TAG), best * (len(_LEAD_BINS) + 1) + lead


def _indicators(values: Array, most: int) -> sparse.csr_array:
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    every = sparse.csr_array((np.ones(len(codes)), (np.arange(len(codes)), codes)))
    return every[:, np.argsort(-counts, kind="stable")[:most]]


def _spelling_of(words: tuple[str, ...]) -> Spelling:
    return spelling_attributes(Column.of(words))


def _rows_in(listed: Spelling, wanted: Spelling) -> Longs:
    """Return where each wanted word is in a list, or -1."""
    numbered = Vocabulary.of(listed, {"row": np.arange(len(listed["form"])) + 1})
    return numbered.look_up(wanted)["row"].astype(np.int64) - 1
