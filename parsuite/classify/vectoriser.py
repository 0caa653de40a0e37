"""From a document's terms to its row of features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from parsuite.base.arrays import Array, Doubles
from parsuite.classify.documents import Terms
from parsuite.classify.estimators.base import as_rows
from parsuite.corpus.text.word_keys import word_key
from parsuite.errors import InputError
from parsuite.words.bags import rarities, tf_idf

GIVEN = "given"  # the values of vectors, as they are


@dataclass(frozen=True, eq=False)
class Vectoriser:
    """It knows its terms only by their keys."""

    kind: str
    keys: tuple[str, ...]
    rarity: Doubles
    keeps_digits: bool = True

    @classmethod
    def of(cls, kind: str, seen: Sequence[Terms]) -> "Vectoriser":
        terms = sorted({name for each in seen for name in each.names.compact().values})
        counts = sparse.vstack([each.counts(terms) for each in seen], format="csr")
        return cls(kind if seen[0].values is None else GIVEN, tuple(map(word_key, terms)), as_saved(rarities(counts)))

    def rows(self, terms: Terms) -> sparse.csr_array:
        terms = terms if self.keeps_digits else terms.without_digits()
        counts = terms._replace(names=terms.names.map(word_key)).counts(self.keys)
        return as_rows(
            tf_idf(counts, self.rarity) if self.kind == "tfidf" else counts.sign() if self.kind == "binary" else counts
        )


def as_saved(values: Array) -> Doubles:
    if not np.isfinite(single := values.astype(np.float32)).all():
        raise InputError("The classifier's weights are not finite. Scale the features down.")
    return single.astype(np.float64)
