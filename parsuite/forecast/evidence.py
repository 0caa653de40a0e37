"""What a model can tell of a text without its annotation."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from parsuite.base.arrays import Bools, Doubles, Hashes, Longs, items_of
from parsuite.corpus.reading import BATCH_WORDS
from parsuite.corpus.sentences import Sentences
from parsuite.corpus.universal import without_subtype
from parsuite.learn.calibration import shifted
from parsuite.model.appraisal import Appraisal, Corrections
from parsuite.model.prediction import Request
from parsuite.model.predictor import predicted
from parsuite.model.profile import Profile, counts_by_class, words_as_seen
from parsuite.model.registry import is_neural, kind_in
from parsuite.model.trained import TrainedModel

CONFIDENCES = {"las": "arc", "uas": "head", "upos": "upos", "xpos": "xpos"}  # for each metric

_SHORT_UNKNOWN_SHARE = 0.4  # with a large treebank, short words are unknown at most this often, beside all words
_FEWEST_SHORT_WORDS = 100  # with fewer, a few unknown ones could be chance
_CLOSE = 0.1  # twice a squared Hellinger distance; genres of one treebank lie within it
_CLOSE_FOR_TEACHER = 0.005  # a teacher's student is calibrated on the treebank, and is fair on text like that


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
    is_vote: bool = False
    abroad: str | None = None
    appraisal: Appraisal | None = None
    likeness: float = 1.0  # to the appraised target, from 0 for text like the treebank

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
    is_judged_as_neural: bool
    is_vote: bool
    appraisal: Appraisal | None
    corrections: Corrections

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
        appraisal = Appraisal.among(model.data)
        return cls(
            parsed,
            confidences,
            words_as_seen(text, delexicalized=by_tags),
            model.predictor.profile,
            appraisal.judge_is_neural if appraisal else is_neural(model.settings),
            kind_in(model.settings) == "ensemble" and not appraisal,
            appraisal,
            model.corrections,
        )

    @cached_property
    def corrected(self) -> dict[str, Doubles]:
        """The confidences as parsing gives them."""
        shifts = self.corrections.of_words(self.is_taught)
        return {metric: shifted(own, shifts.get(CONFIDENCES[metric], 0)) for metric, own in self.confidences.items()}

    @cached_property
    def whole(self) -> Evidence:
        return self.evidence(np.arange(len(self.sentences)))

    def differs_from(self, other: "ParsedText", metric: str) -> Bools:
        """Return the words that the two parses have differently, as the metric sees them."""
        if metric in ("upos", "xpos"):
            return ~self.sentences[metric].equals(other.sentences[metric])
        differs = self.sentences.heads != other.sentences.heads
        own, others = (text.sentences["deprel"].map(without_subtype) for text in (self, other))
        return differs | ~own.equals(others) if metric == "las" else differs

    @property
    def overlap(self) -> float:
        return self.profile.overlap(self.forms, self.sentences.offsets)

    def evidence(self, sentences: Longs) -> Evidence:
        words = items_of(self.sentences.offsets, sentences)
        confidence = {metric: float(each[words].mean()) for metric, each in self.confidences.items()}
        evidence = Evidence.of(self.profile, self.forms[words], confidence, float(self.is_taught[words].mean()))
        short = self.forms[words[self._is_short[words]]]
        unknown = np.count_nonzero(~self.profile.knows(short))
        return evidence._replace(
            unknown_short=int(unknown) / max(len(short), _FEWEST_SHORT_WORDS),
            is_vote=self.is_vote,
            abroad=self.appraisal.abroad if self.appraisal else None,
            appraisal=self.appraisal,
            likeness=self._likeness(self.forms[words]),
        )

    def _likeness(self, forms: Hashes) -> float:
        """Return where the common words lie between the treebank's and the target's. If those are close, near 1."""
        appraisal = self.appraisal
        if not appraisal or appraisal.abroad:
            return 1.0
        common = np.array(appraisal.common_forms, np.uint32)
        counts = counts_by_class(common, self.profile.forms, self.profile.counts), counts_by_class(common, forms)
        home, text = (np.sqrt(each / each.sum()) for each in counts)
        target, text = np.sqrt(appraisal.common_words) - home, text - home
        close = _CLOSE_FOR_TEACHER if appraisal.taught_by == "a teacher" else _CLOSE
        return float(np.clip((text @ target + close) / (target @ target + close), 0, 1))

    @cached_property
    def _is_short(self) -> Bools:
        lengths = self.sentences["form"].compute(lambda form: len(form) * (form.isalpha() and form.islower()), np.int64)
        return (lengths > 0) & (lengths <= np.median(lengths[lengths > 0]) if lengths.any() else False)

    @cached_property
    def is_taught(self) -> Bools:
        return self.profile.are_taught(self.forms, self.sentences.offsets)
