"""What a model remembers of its treebank's words, to tell how far a new text is from them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from parsuite.arrays import Array, Bools, Hashes, Longs, owners_of
from parsuite.eval.divergence import kullback_leibler
from parsuite.learn.jackknife import fold_numbers
from parsuite.learn.stored import State, restore_hashes

_FOLDS = 10
_COMMON_WORDS = 100


@dataclass(frozen=True, eq=False)
class Profile:
    """Hashed forms in order, with their counts. `usual_unknown` is the share of words that one fold alone has."""

    forms: Hashes
    counts: Hashes
    usual_unknown: float

    @classmethod
    def of(cls, forms: Hashes, offsets: Longs) -> "Profile":
        distinct, kinds, counts = np.unique(forms, return_inverse=True, return_counts=True)
        folds = fold_numbers(len(offsets) - 1, _FOLDS)[owners_of(offsets)]
        spread = np.bincount(np.unique(kinds * _FOLDS + folds) // _FOLDS)
        return cls(distinct, counts.astype(np.uint32), float(np.mean(spread[kinds] == 1)))

    @classmethod
    def join(cls, parts: Sequence["Profile"]) -> "Profile":
        forms, kinds = np.unique(np.concatenate([each.forms for each in parts]), return_inverse=True)
        counts = np.bincount(kinds, np.concatenate([each.counts for each in parts]))
        return cls(forms, counts.astype(np.uint32), min(each.usual_unknown for each in parts))

    def knows(self, forms: Hashes) -> Bools:
        return np.isin(forms, self.forms)

    def divergence(self, forms: Hashes) -> float:
        """KL(text ‖ treebank) in bits, over the treebank's commonest words and one class for all the rest.

        So few classes, and Miller's correction, keep a short text from seeming further away than a long one.
        """
        common = np.sort(self.forms[np.argsort(-self.counts.astype(np.int64), kind="stable")[:_COMMON_WORDS]])

        def counted(words: Hashes, weights: Array | None) -> Array:
            classes = np.where(np.isin(words, common), np.searchsorted(common, words), len(common))
            return np.bincount(classes, weights, len(common) + 1)

        text = counted(forms, None)
        by_chance = len(common) / (2 * len(forms) * math.log(2))
        return max(0.0, kullback_leibler(text, counted(self.forms, self.counts)) - by_chance)

    def state(self) -> State:
        return dict(vars(self))

    @classmethod
    def restore(cls, state: State) -> "Profile":
        profile = cls(restore_hashes(state["forms"]), restore_hashes(state["counts"]), float(state["usual_unknown"]))
        if not 0 < len(profile.forms) == len(profile.counts) or not 0 <= profile.usual_unknown <= 1:
            raise ValueError("the counts of the treebank's words do not fit together")
        return profile
