"""The weighters. Each maps source and target texts, sentences or documents alike, to a weight for each source item."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from parsuite.adapt.settings import WeighterSettings
from parsuite.base.arrays import Array, Doubles, Longs, items_of, offsets_of, owners_of
from parsuite.base.seeds import sklearn_seed
from parsuite.corpus.column import Column
from parsuite.learn.jackknife import fold_numbers
from parsuite.words.bags import tf_idf, token_bags
from parsuite.words.ngrams import NgramModel

WH_WORDS = ("what", "when", "where", "which", "who", "whom", "whose", "why", "how")
VECTOR_METHODS = ("classifier", "lsi", "kmm", "kliep", "random")

_LANGUAGE_MODEL_FOLDS = 4
_MOST_TAGS = 50
_RANDOM_SPREAD = 0.65  # about that of the other weighters


class Texts(NamedTuple):
    """Item `i` has the tokens `offsets[i]:offsets[i + 1]`."""

    tokens: Column
    offsets: Longs

    def select(self, items: Array) -> "Texts":
        return Texts(self.tokens.take(items_of(self.offsets, items)), offsets_of(np.diff(self.offsets)[items]))

    @property
    def size(self) -> int:
        return len(self.offsets) - 1


@dataclass(frozen=True, kw_only=True)
class WeighterOptions:
    """`context` is how far a sentence's weight is drawn towards its document's."""

    rank: int = WeighterSettings.rank
    wh_words: tuple[str, ...] = WH_WORDS
    context: float = WeighterSettings.context
    seed: int = 0


Weighter = Callable[[Texts, Texts, WeighterOptions], Doubles]


def _perplexity(source: Texts, target: Texts, _: WeighterOptions) -> Doubles:
    """1 / √perplexity under a model of the target. Without the root, a few easy documents take most of the weight."""
    return NgramModel.of(*target).perplexities(*source) ** -0.5


def _perplexity_ratio(source: Texts, target: Texts, _: WeighterOptions) -> Doubles:
    """The perplexity under a model of the other source items, over that under a model of the target.

    Tags are modelled as trigrams. For words, longer n-grams add more noise than signal to a ratio.
    """
    if source.size == 1:
        return np.ones(1)
    vocabulary = Column.join([source.tokens, target.tokens]).compact().values
    order = 3 if len(vocabulary) <= _MOST_TAGS else 1
    folds, at_home = fold_numbers(source.size, _LANGUAGE_MODEL_FOLDS), np.ones(source.size)
    for fold in np.unique(folds):
        model = NgramModel.of(*source.select(np.flatnonzero(folds != fold)), order, vocabulary)
        at_home[folds == fold] = model.perplexities(*source.select(np.flatnonzero(folds == fold)))
    return at_home / NgramModel.of(*target, order, vocabulary).perplexities(*source)


def _by_vectors(method: str, lengths: tuple[int, ...]) -> Weighter:
    def weigh(source: Texts, target: Texts, options: WeighterOptions) -> Doubles:
        vectors = _vectors(source, target, lengths)
        return weigh_vectors(method, vectors[: source.size], vectors[source.size :], options)

    return weigh


def weigh_vectors(method: str, source: sparse.csr_array, target: sparse.csr_array, options: WeighterOptions) -> Doubles:
    """The VECTOR_METHODS, for items that are vectors already."""
    from sklearn.decomposition import TruncatedSVD

    from parsuite.adapt.weights import densities

    if method == "random":
        return _random_weights(source.shape[0], options)
    if method == "classifier":
        return densities.by_classifier(source, target)
    vectors = sparse.vstack([source, target], format="csr").astype(np.float32)
    if options.rank < min(vectors.shape):
        points = TruncatedSVD(options.rank, n_iter=3, random_state=sklearn_seed(options.seed)).fit_transform(vectors)
    else:
        points = vectors.toarray()
    here, there = np.split(points, [source.shape[0]])
    if method == "lsi":
        return densities.by_classifier(here, there)
    return (densities.by_kernel_mean_matching if method == "kmm" else densities.by_kliep)(here, there, options.seed)


def _counted(is_counted: Callable[[str, WeighterOptions], bool], most: int) -> Weighter:
    def weigh(source: Texts, target: Texts, options: WeighterOptions) -> Doubles:
        from parsuite.adapt.weights.densities import by_bins

        def bins(texts: Texts) -> Longs:
            found = texts.tokens.compute(lambda token: is_counted(token, options), np.bool_)
            return np.bincount(owners_of(texts.offsets)[found], minlength=texts.size).clip(max=most)

        return by_bins(bins(source), bins(target))

    return weigh


def _is_comma(token: str, _: WeighterOptions) -> bool:
    return len(token) == 1 and unicodedata.name(token, "").endswith("COMMA")


def _random_weights(count: int, options: WeighterOptions) -> Doubles:
    return np.random.default_rng(options.seed).lognormal(0, _RANDOM_SPREAD, count)


def _vectors(source: Texts, target: Texts, lengths: tuple[int, ...]) -> sparse.csr_array:
    """Return TF-IDF vectors of the n-grams that come in two items or more, with each item's length beside them."""
    sizes = np.concatenate([np.diff(source.offsets), np.diff(target.offsets)])
    tokens = Column.join([source.tokens, target.tokens])
    bags = sparse.hstack([token_bags(tokens, offsets_of(sizes), length) for length in lengths], format="csr")
    shared = tf_idf(bags[:, np.flatnonzero(np.bincount(bags.indices) > 1)])
    logs = np.log1p(sizes)
    return sparse.hstack([shared, sparse.csr_array(0.2 * (logs - logs.mean())[:, None])], format="csr")


WEIGHTERS: dict[str, Weighter] = {
    "ppl": _perplexity,
    "ppl-ratio": _perplexity_ratio,
    "classifier": _by_vectors("classifier", (1, 2)),
    "wh": _counted(lambda token, options: token in options.wh_words, 2),
    "commas": _counted(_is_comma, 5),
    **{name: _by_vectors(name, (1,)) for name in ("lsi", "kmm", "kliep")},
    "random": lambda source, _, options: _random_weights(source.size, options),
}
