"""Word vectors from an encoder's lowest table, which knows far more words than a treebank has."""

import numpy as np
from scipy import sparse

from parsuite.corpus.column import Column
from parsuite.neural.transformer.weights import TransformerWeights
from parsuite.runtime.threads import one_thread
from parsuite.words.embeddings import Embeddings, by_frequency, unit_vectors

_DIMENSIONS = 128
_MOST_WORDS = 100_000
_FEWEST_USES = 2


@one_thread
def word_vectors(network: TransformerWeights, forms: Column) -> Embeddings:
    """Return vectors for the common `forms`, and then for the words that the encoder reads whole.

    A word is the sum of its subwords, cut down to the principal components.
    """
    text = by_frequency(forms.compact())
    common = text.values[: np.count_nonzero(np.bincount(text.codes) >= _FEWEST_USES)]
    words = tuple(dict.fromkeys([*common, *network.subwords.whole_words(_MOST_WORDS)]))[:_MOST_WORDS]
    ids, offsets = network.subwords.split(Column.of(words))
    used, places = np.unique(ids, return_inverse=True)
    table = network.weights["subwords"][used].astype(np.float32)
    table -= table.mean(axis=0)
    components = np.linalg.eigh(table.T @ table)[1][:, -_DIMENSIONS:]
    sums = sparse.csr_array((np.ones(len(ids), np.float32), places, offsets)) @ (table @ components)
    return Embeddings(words, unit_vectors(sums))
