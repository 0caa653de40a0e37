"""What one model is trained on: the treebank, further treebanks, and pseudo-labelled text."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np

from parsuite.base.arrays import Array, Bools, Doubles, Floats, Longs
from parsuite.corpus.sentences import Sentences
from parsuite.learn.grades import Grades
from parsuite.learn.jackknife import calibration_sentences
from parsuite.learn.vocabulary import Vocabulary
from parsuite.model.constraints import Constraints
from parsuite.model.profile import Profile, words_as_seen
from parsuite.tagger.lemma_examples import lemma_examples
from parsuite.tagger.lemmas import Lemmatiser, train_lemmatiser
from parsuite.words.embeddings import Embeddings

_CALIBRATION_WORDS, _CALIBRATION_SHARE = 4_000, 1 / 16  # at most


class Extra(NamedTuple):
    """Each of these sentences counts `weight` times as much as an average one of the treebank.

    Pseudo-labels name the models that they were `labelled_by`, and are never taken for gold. A teacher may add its
    `vectors` of their words.
    """

    sentences: Sentences
    weight: float
    labelled_by: str | None = None
    vectors: Array | None = None


@dataclass(frozen=True, eq=False)
class TrainingData:
    """Only the first `own` sentences, the treebank's, may calibrate a model. Pseudo-labels start at `gold`."""

    sentences: Sentences
    weights: Floats  # all above zero
    own: int
    gold: int
    teacher_vectors: Array | None = None  # of the last words
    vocabulary: Vocabulary | None = None
    embeddings: Embeddings | None = None
    unlabelled: Sentences | None = None  # for EM
    text_counts: Grades | None = None  # of the words in raw text, for the lemmatiser

    @classmethod
    def of(cls, treebank: Sentences, weights: Doubles, extras: Sequence[Extra], **rest: Any) -> "TrainingData":
        extras = sorted(extras, key=lambda each: (each.labelled_by is not None, each.vectors is not None))
        sentences = Sentences.join([treebank, *(extra.sentences for extra in extras)])
        shares = [weights / weights.mean(), *(np.full(len(extra.sentences), extra.weight) for extra in extras)]
        gold = len(treebank) + sum(len(extra.sentences) for extra in extras if extra.labelled_by is None)
        vectors = [extra.vectors for extra in extras if extra.vectors is not None]
        all_weights = np.concatenate(shares).astype(np.float32)
        return cls(sentences, all_weights, len(treebank), gold, np.concatenate(vectors) if vectors else None, **rest)

    def neural_held_out(self) -> Bools:
        """Return the sentences that a neural kind keeps for its calibration, and never learns from."""
        return self._of_treebank(held_out_from_networks)

    def perceptron_held_out(self) -> Bools:
        """With pseudo-labels, these are the sentences that a neural teacher never saw either."""
        return self.neural_held_out() if self.gold < len(self.sentences) else self._of_treebank(calibration_sentences)

    def mixed_order(self) -> Longs:
        """Spread the treebank evenly among the added sentences.

        Folds go by position. In this order the treebank has the folds that it would have alone, however much is added.
        """
        sizes = self.own, len(self.sentences) - self.own
        return np.argsort(np.concatenate([np.linspace(0, 1, size, endpoint=False) for size in sizes]), kind="stable")

    def _of_treebank(self, choose: Callable[[Longs], Bools]) -> Bools:
        return np.pad(choose(self.sentences.offsets[: self.own + 1]), (0, len(self.sentences) - self.own))

    def profile(self, held_out: Bools, start: Any, *, delexicalized: bool = False) -> Profile:
        """`start` is a model to go on from, or None."""
        forms = words_as_seen(self.sentences, delexicalized=delexicalized)
        held_out_words = self.sentences.lengths[held_out].sum()
        profile = Profile.of(forms, self.sentences.offsets, self.gold, int(held_out_words))
        return Profile.join([start.profile, profile]) if start else profile

    def constraints(self, start: Any) -> Constraints | None:
        """Further treebanks have no say, as they may be another parser's output."""
        treebank = self.sentences.select(np.arange(self.own))
        return start.constraints and start.constraints.continued_on(treebank) if start else Constraints.of(treebank)

    def lemmatiser(self, tag_columns: Sequence[str], start: Any) -> Lemmatiser | None:
        if not self.sentences.is_annotated("lemma").any():
            return start and start.lemmatiser
        words = lemma_examples(self.sentences, tag_columns)
        return (
            start.lemmatiser and start.lemmatiser.extended(*words)
            if start
            else train_lemmatiser(*words, self.text_counts)
        )


def held_out_from_networks(offsets: Longs) -> Bools:
    """They depend on the treebank alone, so that a student can calibrate on sentences that its teacher never saw."""
    return calibration_sentences(offsets, _CALIBRATION_WORDS, _CALIBRATION_SHARE)


def describe_data(treebank: Sentences) -> dict[str, Any]:
    files = dict.fromkeys(PurePath(file).name for file in dict.fromkeys(frame.file for frame in treebank.frames))
    sizes = {"sentences": len(treebank), "words": treebank.word_count}
    return {"files": list(files), **sizes, "fingerprint": fingerprint(treebank)}


def fingerprint(treebank: Sentences) -> str:
    digest = hashlib.sha256()
    for name in ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel"):
        digest.update(("\t".join(treebank.strings(name)) + "\n").encode())
    return digest.hexdigest()


def effective_sample_size(weights: Array) -> float:
    """Kish's: how many equally weighted sentences would carry as much information."""
    return float(weights.sum() ** 2 / (weights**2).sum())
