"""Measuring a model that learns pseudo-labels against a judge that has not, while that judge is at hand."""

from dataclasses import dataclass

import numpy as np

from parsuite.corpus.sampling import sample_sentences
from parsuite.corpus.sentences import Sentences
from parsuite.forecast.evidence import ParsedText
from parsuite.forecast.gain import shared_metric
from parsuite.forecast.known_scores import stratum_shares
from parsuite.forecast.posterior import fair_confidence
from parsuite.model.appraisal import AgainstJudge, Appraisal
from parsuite.model.profile import spelling_hashes
from parsuite.model.trained import TrainedModel

_HELD_OUT_WORDS, _HELD_OUT_SHARE = 3_000, 0.05  # at most
_FEWEST_HELD_OUT = 100  # words; fewer tell nothing, so none are held out
_TAUGHT_WORDS = 6_000
_TEACHERS_ERRORS = 0.75  # beside those of a learner. With more, it is a peer


def with_part_held_out(target: Sentences, seed: int) -> tuple[Sentences, Sentences]:
    """Return the sentences to label, and those that no model may learn from. Copies of a sentence stay together."""
    words = min(_HELD_OUT_WORDS, _HELD_OUT_SHARE * target.word_count)
    if words < _FEWEST_HELD_OUT:
        return target, Sentences.join([])
    numbers = np.unique(spelling_hashes(target), return_inverse=True)[1]
    order = np.random.default_rng(seed).permutation(numbers.max() + 1)
    sizes = np.bincount(numbers, target.lengths)
    order = order[sizes[order] <= words]
    is_held = np.isin(numbers, order[np.cumsum(sizes[order]) <= words])
    return target.select(np.flatnonzero(~is_held)), target.select(np.flatnonzero(is_held))


@dataclass(frozen=True, eq=False)
class Judge:
    """A model's parses of a sample of the text that is labelled, and of the text that is held out.

    They are all that is needed of it, so a large teacher can leave memory before its student is trained.
    """

    taught: ParsedText
    new: ParsedText
    jobs: int

    @classmethod
    def of(cls, model: TrainedModel, labelled: Sentences, held_out: Sentences, seed: int, jobs: int) -> "Judge":
        taught = ParsedText.of(model, sample_sentences([labelled], _TAUGHT_WORDS, seed), jobs)
        return cls(taught, ParsedText.of(model, held_out, jobs) if held_out else taught, jobs)

    def is_far_surer_than(self, other: "Judge") -> bool:
        metric = shared_metric(self.taught.confidences, other.taught.confidences)
        if metric is None:
            return False
        own, others = (1 - fair_confidence(judge.taught.whole, metric) for judge in (self, other))
        return own < _TEACHERS_ERRORS * others

    def appraised(self, student: TrainedModel, taught_by: str, abroad: str | None = None) -> TrainedModel:
        if not len(student.predictor.profile.pseudo_labelled):
            return student
        taught = ParsedText.of(student, self.taught.sentences, self.jobs)
        new = taught if self.new is self.taught else ParsedText.of(student, self.new.sentences, self.jobs)
        metrics = [metric for metric in taught.confidences if metric in self.taught.confidences]
        appraisal = Appraisal(
            taught_by=taught_by,
            judge_is_neural=self.taught.is_judged_as_neural,
            taught={metric: _compared(taught, self.taught, metric) for metric in metrics},
            new={metric: _compared(new, self.new, metric) for metric in metrics},
            taught_share=float(taught.is_taught.mean()),
            common_forms=taught.profile.common.tolist(),
            common_words=taught.profile.common_shares(taught.forms).round(5).tolist(),
            strata={metric: stratum_shares(self.taught.confidences[metric]).round(4).tolist() for metric in metrics},
            abroad=abroad,
        )
        return student.noting(data=appraisal.state())


def _compared(student: ParsedText, judge: ParsedText, metric: str) -> AgainstJudge:
    """A judge that was taught itself counts as its own appraisal has it."""
    shares = (
        student.confidences[metric].mean(),
        fair_confidence(judge.whole, metric),
        student.differs_from(judge, metric).mean(),
    )
    return AgainstJudge(*(round(float(share), 5) for share in shares))
