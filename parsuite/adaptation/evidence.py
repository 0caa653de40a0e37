"""What a model can tell of a text without its annotation."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from parsuite.arrays import Bools, Doubles, Hashes, Longs, items_of
from parsuite.corpus.reading import BATCH_WORDS
from parsuite.corpus.sentences import Sentences
from parsuite.model.model import Model
from parsuite.model.pipeline import words_as_seen
from parsuite.model.prediction import Request, predicted
from parsuite.model.profile import Profile

CONFIDENCES = {"las": "arc", "uas": "head", "upos": "upos", "xpos": "xpos"}  # for each metric


class Evidence(NamedTuple):
    """All are shares, but for the size and the divergence. `usual_unknown` is that of new text like the treebank."""

    words: int
    confidence: Mapping[str, float]
    unknown: float
    usual_unknown: float
    divergence: float

    @property
    def novelty(self) -> float:
        """Of the words that would usually be known, the share that is not."""
        return (self.unknown - self.usual_unknown) / max(1 - self.usual_unknown, 0.01)


@dataclass(frozen=True, eq=False)
class Reading:
    """A text as a model parsed it, with its confidence in each word for each metric."""

    parsed: Sentences
    confidences: Mapping[str, Doubles]
    forms: Hashes
    known: Bools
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
        forms, profile = words_as_seen(text, by_tags), Profile.join([each.profile for each in members])
        return cls(parsed, confidences, forms, profile.knows(forms), profile)

    def evidence(self, sentences: Longs) -> Evidence:
        words = items_of(self.parsed.offsets, sentences)
        confidence = {metric: float(each[words].mean()) for metric, each in self.confidences.items()}
        unknown, divergence = 1 - float(self.known[words].mean()), self.profile.divergence(self.forms[words])
        return Evidence(len(words), confidence, unknown, self.profile.usual_unknown, divergence)
