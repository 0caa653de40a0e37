"""What a model remembers of its treebank's words, to tell how far a new text is from them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from parsuite.base.arrays import Array, Bools, Doubles, Hashes, Longs, owners_of, places_in
from parsuite.corpus.sentences import Sentences
from parsuite.eval.divergence import kullback_leibler
from parsuite.learn.jackknife import fold_numbers
from parsuite.learn.stored import State, restore_hashes
from parsuite.words.spelling import spelling_attributes

MOST_OVERLAP = 0.1  # honest splits share a few signatures and notices

_FOLDS = 10
_FEWEST_WORDS = 8
_COMMON_WORDS = 100
_STORED_AS = {"pseudo_labelled": "taught"}


@dataclass(frozen=True, eq=False)
class Profile:
    """The treebank's words with their counts, and its sentences, as sorted hashes.

    `usual_unknown` is the share of words that only one fold has: that of unknown words in new text of the same kind.
    """

    forms: Hashes
    counts: Hashes
    usual_unknown: float
    annotated: Hashes  # the treebank's sentences
    pseudo_labelled: Hashes  # the sentences that other models labelled
    held_out_words: int  # on which its confidence was calibrated

    @classmethod
    def of(cls, forms: Hashes, offsets: Longs, gold: int, held_out_words: int) -> "Profile":
        """The sentences after the first `gold` are pseudo-labelled, and their words are not counted."""
        annotated, pseudo_labelled = map(np.unique, np.split(sentence_hashes(forms, offsets), [gold]))
        distinct, numbers, counts = np.unique(forms[: offsets[gold]], return_inverse=True, return_counts=True)
        folds = fold_numbers(gold, _FOLDS)[owners_of(offsets[: gold + 1])]
        spread = np.bincount(np.unique(numbers * _FOLDS + folds) // _FOLDS)
        usual_unknown = float(np.mean(spread[numbers] == 1))
        return cls(distinct, counts.astype(np.uint32), usual_unknown, annotated, pseudo_labelled, held_out_words)

    @classmethod
    def of_treebank(cls, treebank: Sentences) -> "Profile":
        return cls.of(words_as_seen(treebank), treebank.offsets, len(treebank), 0)

    @classmethod
    def join(cls, parts: Sequence["Profile"]) -> "Profile":
        forms, numbers = np.unique(np.concatenate([part.forms for part in parts]), return_inverse=True)
        return cls(
            forms,
            np.bincount(numbers, np.concatenate([part.counts for part in parts])).astype(np.uint32),
            min(part.usual_unknown for part in parts),
            np.unique(np.concatenate([part.annotated for part in parts])),
            np.unique(np.concatenate([part.pseudo_labelled for part in parts])),
            max(part.held_out_words for part in parts),
        )

    def knows(self, forms: Hashes) -> Bools:
        return places_in(self.forms, forms) >= 0

    def overlap(self, forms: Hashes, offsets: Longs) -> float:
        """Return the share of these sentences that the treebank has. Short ones recur by chance, and do not count."""
        long = sentence_hashes(forms, offsets)[np.diff(offsets) >= _FEWEST_WORDS]
        return float(np.mean(places_in(self.annotated, long) >= 0)) if len(long) else 0.0

    def are_taught(self, forms: Hashes, offsets: Longs) -> Bools:
        """Return, for each word, whether the model learnt its sentence from other models' labels."""
        return np.repeat(places_in(self.pseudo_labelled, sentence_hashes(forms, offsets)) >= 0, np.diff(offsets))

    def common_shares(self, forms: Hashes | None = None) -> Doubles:
        """Return the share of each of the treebank's commonest words among these, and last that of all others."""
        classes = self._own_classes if forms is None else counts_by_class(self.common, forms)
        return classes / classes.sum()

    def recurring_share(self, forms: Hashes) -> float:
        """Return how much of the use of its commonest words a text has too. In another language, little but marks."""
        own, other = self.common_shares()[:-1], self.common_shares(forms)[:-1]
        return float(np.minimum(own, 3 * other).sum() / own.sum())

    def share_of_common_words(self, forms: Hashes | None = None) -> float:
        """Return the share of the treebank's commonest words among these, or else in the treebank itself."""
        return float(1 - self.common_shares(forms)[-1])

    def divergence(self, forms: Hashes) -> float:
        """KL(text ‖ treebank) in bits, over the treebank's commonest words and one class for all the rest.

        So few classes, and Miller's correction, keep a short text from seeming further away than a long one.
        """
        text = counts_by_class(self.common, forms)
        by_chance = len(self.common) / (2 * len(forms) * math.log(2))
        return max(0.0, kullback_leibler(text, self._own_classes) - by_chance)

    @cached_property
    def common(self) -> Hashes:
        return np.sort(self.forms[np.argsort(-self.counts.astype(np.int64), kind="stable")[:_COMMON_WORDS]])

    @cached_property
    def _own_classes(self) -> Array:
        return counts_by_class(self.common, self.forms, self.counts)

    def state(self) -> State:
        return {_STORED_AS.get(declared.name, declared.name): getattr(self, declared.name) for declared in fields(self)}

    @classmethod
    def restore(cls, state: State) -> "Profile":
        names = ("forms", "counts", "annotated", "pseudo_labelled")
        hashes = {name: restore_hashes(state[_STORED_AS.get(name, name)]) for name in names}
        profile = cls(
            **hashes, usual_unknown=float(state["usual_unknown"]), held_out_words=int(state["held_out_words"])
        )
        if not 0 < len(profile.forms) == len(profile.counts) or not 0 <= profile.usual_unknown <= 1:
            raise ValueError("the counts of the treebank's words do not fit together")
        if not len(profile.annotated):
            raise ValueError("its treebank has no sentences")
        return profile


def counts_by_class(common: Hashes, forms: Hashes, counts: Hashes | None = None) -> Array:
    """Return the count of each of the sorted `common` words among the `forms`, and last that of all others."""
    return np.bincount(places_in(common, forms) % (len(common) + 1), counts, len(common) + 1)


def sentence_hashes(forms: Hashes, offsets: Longs) -> Hashes:
    places = np.arange(len(forms)) - offsets[owners_of(offsets)]
    mixed = (forms + places.astype(np.uint32)) * np.uint32(0x9E3779B1)
    return np.add.reduceat(mixed ^ mixed >> 15, offsets[:-1], dtype=np.uint32)


def spelling_hashes(sentences: Sentences) -> Hashes:
    """Return a hash of each sentence's words, in which case and digits make no difference."""
    return sentence_hashes(words_as_seen(sentences), sentences.offsets)


def words_as_seen(sentences: Sentences, *, delexicalized: bool = False) -> Hashes:
    """Return a hash of each word. To a delexicalised model a word is its tag."""
    return spelling_attributes(sentences["upos" if delexicalized else "form"].compact())["form"]
