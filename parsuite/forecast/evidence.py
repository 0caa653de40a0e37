"""What a model can tell of a text without its annotation."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Bools, Doubles, Hashes, Longs, items_of
from parsuite.corpus.reading import BATCH_WORDS
from parsuite.corpus.sentences import Sentences
from parsuite.model.prediction import Request
from parsuite.model.predictor import predicted
from parsuite.model.profile import Profile, sentence_hashes, words_as_seen
from parsuite.model.registry import is_neural
from parsuite.model.trained import TrainedModel

CONFIDENCES = {"las": "arc", "uas": "head", "upos": "upos", "xpos": "xpos"}  # for each metric

_SHORT_UNKNOWN_SHARE = 0.4  # with a large treebank, short words are unknown at most this often, beside all words
_FEWEST_SHORT_WORDS = 100  # with fewer, a few unknown ones could be chance


class Evidence(NamedTuple):
    """All are shares, but for the sizes and the divergence. `usual_unknown` is that of new text like the treebank."""

    words: int
    confidence: Mapping[str, float]
    unknown: float
    usual_unknown: float
    divergence: float
    pseudo_labelled_share: float  # of the model's training sentences, those that other models labelled
    trained_on_share: float  # of the text's words, those that were among them
    held_out_words: int
    unknown_short: float = 0.0  # of the shorter words in lower case

    @classmethod
    def of(
        cls, profile: Profile, forms: Hashes, confidence: Mapping[str, float], trained_on_share: float
    ) -> "Evidence":
        pseudo_labelled = len(profile.pseudo_labelled)
        return cls(
            words=len(forms),
            confidence=confidence,
            unknown=1 - float(profile.knows(forms).mean()),
            usual_unknown=profile.usual_unknown,
            divergence=profile.divergence(forms),
            pseudo_labelled_share=pseudo_labelled / (pseudo_labelled + len(profile.annotated)),
            trained_on_share=trained_on_share,
            held_out_words=profile.held_out_words,
        )

    @property
    def novelty(self) -> float:
        """Of the words that would usually be known, the share that is not."""
        return max(-0.1, (self.unknown - self.usual_unknown) / max(1 - self.usual_unknown, 0.01))

    @property
    def misspelt(self) -> float:
        """A new topic brings names and long words. Short unknown ones are mostly common words, spelt another way."""
        usual_short = (_SHORT_UNKNOWN_SHARE + self.usual_unknown) * self.usual_unknown  # a small treebank lacks more
        return max(0.0, self.unknown_short - usual_short)


@dataclass(frozen=True, eq=False)
class ParsedText:
    """A text as a model parsed it, with its confidence in each word for each metric."""

    sentences: Sentences
    confidences: Mapping[str, Doubles]
    forms: Hashes
    profile: Profile
    by_neural_model: bool

    @classmethod
    def of(cls, model: TrainedModel, text: Sentences, jobs: int | None) -> "ParsedText":
        """Only a delexicalised model, which cannot do without, is shown the text's UPOS."""
        by_tags = model.predictor.delexicalized
        request = Request(confidence=True, keep=["upos"] if by_tags else [])
        parts = list(predicted(model.predictor, text.batches(BATCH_WORDS), request, jobs))
        confidences = {
            metric: np.concatenate([found.confidences[name] for _, found in parts])
            for metric, name in CONFIDENCES.items()
            if name in parts[0][1].confidences
        }
        parsed = Sentences.join([found._replace(confidences={}).written_into(batch) for batch, found in parts])
        neural = is_neural(model.settings)
        return cls(parsed, confidences, words_as_seen(text, by_tags), model.predictor.profile, neural)

    @property
    def overlap(self) -> float:
        return self.profile.overlap(self.forms, self.sentences.offsets)

    def evidence(self, sentences: Longs) -> Evidence:
        words = items_of(self.sentences.offsets, sentences)
        confidence = {metric: float(each[words].mean()) for metric, each in self.confidences.items()}
        evidence = Evidence.of(self.profile, self.forms[words], confidence, float(self._trained_on[words].mean()))
        short = self.forms[words[self._is_short[words]]]
        unknown = np.count_nonzero(~self.profile.knows(short))
        return evidence._replace(unknown_short=int(unknown) / max(len(short), _FEWEST_SHORT_WORDS))

    @cached_property
    def _is_short(self) -> Bools:
        lengths = self.sentences["form"].compute(lambda form: len(form) * (form.isalpha() and form.islower()), np.int64)
        return (lengths > 0) & (lengths <= np.median(lengths[lengths > 0]) if lengths.any() else False)

    @cached_property
    def _trained_on(self) -> Bools:
        found = np.isin(sentence_hashes(self.forms, self.sentences.offsets), self.profile.pseudo_labelled)
        return np.repeat(found, self.sentences.lengths)
