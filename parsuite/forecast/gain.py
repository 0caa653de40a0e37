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
    """The lead is `slope` times that which the forecasts imply, give or take the `spread`."""

    slope: float
    spread: float


LEAD = LeadPrior(0.8, 0.1)  # fitted on dev files by benchmarks/forecasts.py
_VARIANCE_OF_A_WORD = 1.4  # it counts 1, −1 or 0, and such words come together
_LARGEST_LEAD = 0.9


class Gain(NamedTuple):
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
    known: KnownLead = KnownLead()  # noqa: RUF009 (it is a tuple)
    prior: LeadPrior = LEAD

    def gain(self, sentences: Longs, forecast_gap: float, level: float) -> Gain:
        """`forecast_gap` is the model's forecast for these sentences less the other's, in points."""
        differs = self.differs[items_of(self.offsets, sentences)]
        if not differs.any():
            return Gain(0.0, (0.0, 0.0), 0.0, NOT_SHOWN)
        disagreement = 100 * float(differs.mean())
        lead = float(np.clip(self.prior.slope * forecast_gap / disagreement, -_LARGEST_LEAD, _LARGEST_LEAD))
        variance = self.prior.spread**2
        if self.known.words:
            noise = _VARIANCE_OF_A_WORD / self.known.words
            surprise = self.known.net / self.known.words - lead
            variance = max(variance, surprise**2 - noise)  # a guess that is plainly wrong gives way
            lead += surprise * variance / (variance + noise)
            variance *= noise / (variance + noise)
        margin = float(special.ndtri((1 + level) / 2) * np.sqrt(variance + _VARIANCE_OF_A_WORD / differs.sum()))
        low, high = (disagreement * min(max(end, -1), 1) for end in (lead - margin, lead + margin))
        return Gain(
            disagreement * lead, (low, high), disagreement, BETTER if low > 0 else WORSE if high < 0 else NOT_SHOWN
        )


def shared_metric(confidences: Mapping[str, object], others: Mapping[str, object]) -> str | None:
    """Return the first of LAS, UAS, UPOS and XPOS that both models have."""
    return next((metric for metric in confidences if metric in others), None)
