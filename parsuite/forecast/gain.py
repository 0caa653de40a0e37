"""How much better one model will do than another, on text that nobody has annotated.

They can differ in score only where their parses differ. So the gain is the share of such words, times the model's lead
on them: the share that it has right, less the share that the other has. The two forecasts give a first guess of that
lead, and annotated words on which the two differ update it.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from parsuite.base.arrays import Bools, Interval, Longs, items_of
from parsuite.corpus.sentences import Sentences
from parsuite.eval.counts import tally
from parsuite.forecast.evidence import ParsedText

BETTER, WORSE, NOT_SHOWN = "a gain is shown", "a loss is shown", "no gain is shown"


class LeadPrior(NamedTuple):
    """Most pairs of models are `close`: that is the standard deviation of their lead. The others are far apart.

    The lead that the forecasts imply is off by the `spread`, and by chance in the `calibration` of the two models.
    """

    close: float
    spread: float
    calibration: float  # the variance of a mean confidence, times the words on which it was calibrated

    def lead(self, implied: float, disagreement: float, calibrated_words: float) -> tuple[float, float]:
        """Return its mean and its variance."""
        noise = self.spread**2 + np.array([self.calibration, _FAR_CALIBRATION]) / (calibrated_words * disagreement**2)
        variances = np.array([self.close, _FAR]) ** 2
        chances = special.softmax(
            np.log([1 - _FAR_SHARE, _FAR_SHARE]) - (np.log(variances + noise) + implied**2 / (variances + noise)) / 2
        )
        trust = variances / (variances + noise)
        mean = chances @ trust * implied
        return float(mean), float(chances @ (trust * noise + (trust * implied - mean) ** 2))


LEAD = LeadPrior(0.08, 0.05, 0.09)  # fitted on dev files by benchmarks/forecasts.py
_FAR, _FAR_SHARE = 0.35, 0.1  # as a teacher's student is from a perceptron
_FAR_CALIBRATION = 0.6  # two errors of calibration, which cancel only between close models
VARIANCE_OF_A_WORD = 1.4  # it counts 1, −1 or 0, and such words come together
_LARGEST_LEAD = 0.9


class ExpectedGain(NamedTuple):
    """In points, but for the `verdict`."""

    gain: float
    interval: Interval
    disagreement: float
    verdict: str


class KnownLead(NamedTuple):
    """So many annotated `words` differ, and the model has `net` more of them right than the other."""

    words: int = 0
    net: int = 0

    @classmethod
    def on(cls, gold: Sentences, parsed: ParsedText, other: ParsedText, metric: str) -> "KnownLead":
        marks, others = (tally(gold, text.sentences).marks.get(metric) for text in (parsed, other))
        if marks is None or others is None:
            return cls()
        judged = parsed.differs_from(other, metric) & marks.in_gold
        return cls(int(judged.sum()), int(marks.right[judged].sum()) - int(others.right[judged].sum()))


@dataclass(frozen=True, eq=False)
class Rivalry:
    """Two models' parses of one text. `differs` says which words they have differently, as the `metric` sees them."""

    offsets: Longs
    differs: Bools
    metric: str
    calibrated_words: float
    known: KnownLead = KnownLead()  # noqa: RUF009 (it is a tuple)
    prior: LeadPrior = LEAD

    @classmethod
    def of(cls, parsed: ParsedText, other: ParsedText, metric: str) -> "Rivalry":
        words = min(text.profile.held_out_words for text in (parsed, other))
        return cls(parsed.sentences.offsets, parsed.differs_from(other, metric), metric, max(words, 1))

    def gain(self, sentences: Longs, forecast_gap: float, level: float) -> ExpectedGain:
        """`forecast_gap` is the model's forecast for these sentences less the other's, in points."""
        differs = self.differs[items_of(self.offsets, sentences)]
        if not differs.any():
            return ExpectedGain(0.0, (0.0, 0.0), 0.0, NOT_SHOWN)
        disagreement = 100 * float(differs.mean())
        lead, variance = self.prior.lead(forecast_gap / disagreement, disagreement / 100, self.calibrated_words)
        lead = min(max(lead, -_LARGEST_LEAD), _LARGEST_LEAD)
        if self.known.words:
            noise = VARIANCE_OF_A_WORD / self.known.words
            surprise = self.known.net / self.known.words - lead
            variance = max(variance, surprise**2 - noise)  # a guess that is plainly wrong gives way
            lead += surprise * variance / (variance + noise)
            variance *= noise / (variance + noise)
        margin = float(special.ndtri((1 + level) / 2) * np.sqrt(variance + VARIANCE_OF_A_WORD / differs.sum()))
        low, high = (disagreement * min(max(end, -1), 1) for end in (lead - margin, lead + margin))
        return ExpectedGain(
            disagreement * lead, (low, high), disagreement, BETTER if low > 0 else WORSE if high < 0 else NOT_SHOWN
        )


def shared_metric(confidences: Mapping[str, object], others: Mapping[str, object]) -> str | None:
    """Return the first of LAS, UAS, UPOS and XPOS that both models have."""
    return next((metric for metric in confidences if metric in others), None)
