"""What a model can tell of a text without its annotation."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from parsuite.arrays import Bools, Doubles, Hashes, Longs, items_of
from parsuite.corpus.reading import BATCH_WORDS
from parsuite.corpus.sentences import Sentences
from parsuite.model.model import Model
from parsuite.model.pipeline import words_as_seen
from parsuite.model.prediction import Request, predicted
from parsuite.model.profile import Profile, sentence_hashes

CONFIDENCES = {"las": "arc", "uas": "head", "upos": "upos", "xpos": "xpos"}  # for each metric


class Evidence(NamedTuple):
    """All are shares, but for the sizes and the divergence. `usual_unknown` is that of new text like the treebank."""

    words: int
    confidence: Mapping[str, float]
    unknown: float
    usual_unknown: float
    divergence: float
    schooling: float  # of the model's training sentences, those that other models labelled
    taught: float  # of the text's words, those that were among them
    held_out_words: int

    @property
    def novelty(self) -> float:
        """Of the words that would usually be known, the share that is not."""
        return max(-0.1, (self.unknown - self.usual_unknown) / max(1 - self.usual_unknown, 0.01))


@dataclass(frozen=True, eq=False)
class Reading:
    """A text as a model parsed it, with its confidence in each word for each metric."""

    parsed: Sentences
    confidences: Mapping[str, Doubles]
    forms: Hashes
    profile: Profile

    @classmethod
    def of(cls, model: Model, text: Sentences, jobs: int | None) -> "Reading":
        """Only a delexicalised model, which cannot do without, is shown the text's UPOS."""
        members = model._pipeline.pipelines
        by_tags = members[0].delexicalized
        request = Request(confidence=True, keep=["upos"] * by_tags)
        parts = list(predicted(model._pipeline, text.batches(BATCH_WORDS), request, jobs))
        confidences = {
            metric: np.concatenate([found.confidences[name] for _, found in parts])
            for metric, name in CONFIDENCES.items()
            if name in parts[0][1].confidences
        }
        parsed = Sentences.join([found._replace(confidences={}).written_into(batch) for batch, found in parts])
        forms, profile = words_as_seen(text, by_tags), model._profile
        return cls(parsed, confidences, forms, profile)

    @property
    def overlap(self) -> float:
        return self.profile.overlap(self.forms, self.parsed.offsets)

    def evidence(self, sentences: Longs) -> Evidence:
        words = items_of(self.parsed.offsets, sentences)
        confidence = {metric: float(each[words].mean()) for metric, each in self.confidences.items()}
        unknown, divergence = 1 - float(self._known[words].mean()), self.profile.divergence(self.forms[words])
        taught, profile = float(self._taught[words].mean()), self.profile
        schooling = len(profile.taught) / (len(profile.taught) + len(profile.annotated))
        return Evidence(
            len(words),
            confidence,
            unknown,
            profile.usual_unknown,
            divergence,
            schooling,
            taught,
            profile.held_out_words,
        )

    @cached_property
    def _known(self) -> Bools:
        return self.profile.knows(self.forms)

    @cached_property
    def _taught(self) -> Bools:
        taught = np.isin(sentence_hashes(self.forms, self.parsed.offsets), self.profile.taught)
        return np.repeat(taught, self.parsed.lengths)
