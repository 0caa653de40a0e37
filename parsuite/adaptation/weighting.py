"""From a method's raw weights to those that training uses, and what is reported of them."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from parsuite.arrays import Array, Doubles
from parsuite.corpus.sentences import Sentences
from parsuite.errors import UsageError, counted, shortened, whole_number
from parsuite.files import PathLike, write_text
from parsuite.tables import Cell, Figure, Result, Table

_EXAMPLES = 5
_EXCERPT_CHARACTERS = 80


@dataclass(frozen=True, kw_only=True)
class Shaping:
    """In this order: keep the best share, cap at `clip` times the mean, replace by the quantile."""

    keep_share: float | None = None
    clip: float | None = None
    quantiles: int | None = None

    def __post_init__(self) -> None:
        if self.quantiles is not None:
            object.__setattr__(self, "quantiles", whole_number("quantiles", self.quantiles, 1))
        if self.keep_share is not None and not 0 < self.keep_share <= 1:
            raise UsageError(f"The share to keep is {self.keep_share}, but must be above 0 and at most 1, such as 0.9.")
        if self.clip is not None and not 1 <= self.clip < math.inf:
            raise UsageError(f"clip is {self.clip}, but must be 1 or more: it is a multiple of the mean weight.")

    def apply(self, weights: Doubles) -> Doubles:
        """The weights above zero get a mean of 1. Equal weights stay equal, unless the share cuts through them."""
        kept = np.flatnonzero(weights)
        if self.keep_share:
            best = np.argsort(-weights[kept], kind="stable")[: math.ceil(round(self.keep_share * len(kept), 9))]
            kept = kept[np.sort(best)]
        values = weights[kept] / weights.max()
        if self.clip:
            values = np.minimum(values, _cap(values, self.clip))
        if self.quantiles:
            ranks = np.searchsorted(np.sort(values), values, side="right")
            values = np.ceil(self.quantiles * ranks / len(values))
        shaped = np.zeros(len(weights))
        shaped[kept] = values / values.mean()
        return shaped


def _cap(weights: Doubles, multiple: float) -> float:
    """Return the highest cap that is at most this multiple of the mean, once the weights are capped."""
    rising, count = np.sort(weights), len(weights)
    below, capped = np.cumsum(rising), count - np.arange(1, count + 1)  # with the cap at each weight in turn
    last = np.flatnonzero(rising * count <= multiple * (below + capped * rising) * (1 + 1e-12))[-1]
    return float(
        multiple * below[last] / (count - multiple * capped[last]) if count > multiple * capped[last] else rising[last]
    )


def effective_sample_size(weights: Array) -> float:
    """Kish's: how many equally weighted sentences would carry as much information."""
    return float(weights.sum() ** 2 / (weights**2).sum())


@dataclass(frozen=True)
class Example:
    sent_id: str
    weight: float
    text: str


@dataclass(frozen=True, repr=False)
class SentenceWeights(Result):
    """What `parsuite.weights` returns, and `parsuite.train` takes. A missing `sent_id` is a number."""

    weights: list[float]
    sent_ids: list[str]
    effective_sample_size: float
    most_like_target: list[Example]
    least_like_target: list[Example]
    settings: dict[str, Any]
    _listed: bool = True  # whether printing shows every weight

    def save(self, path: PathLike) -> None:
        """Write the table that `train --weights FILE` reads."""
        write_text(path, [self.render("csv")])

    def _tables(self) -> list[Table]:
        rows: list[list[Cell]] = [
            [name, Figure(weight, ".4g")] for name, weight in zip(self.sent_ids, self.weights, strict=True)
        ]
        return [Table(["sent_id", "weight"], rows)] * self._listed + self._examples()

    def _examples(self) -> list[Table]:
        def table(examples: list[Example], title: str) -> Table:
            rows = [(Figure(each.weight, ".4g"), shortened(each.text, _EXCERPT_CHARACTERS)) for each in examples]
            return Table(["weight", "sentence"], rows, title)

        return [table(self.most_like_target, "Most like the target"), table(self.least_like_target, "Least like it")]

    def _conclusions(self) -> list[str]:
        return [describe_sample_size(np.array(self.weights))]


def shaped_weights(source: Sentences, raw: Doubles, shaping: Shaping, settings: dict[str, Any]) -> SentenceWeights:
    weights, order = shaping.apply(raw), np.argsort(-raw, kind="stable").tolist()
    ids = sentence_ids(source)

    def example(at: int) -> Example:
        text = " ".join(source["form"].take(slice(*source.offsets[at : at + 2])).tolist())
        return Example(ids[at], float(weights[at]), text)

    most, least = ([example(at) for at in each[:_EXAMPLES]] for each in (order, order[::-1]))
    return SentenceWeights(weights.tolist(), ids, effective_sample_size(weights), most, least, settings)


def describe_sample_size(weights: Doubles) -> str:
    return f"Effective sample size: {effective_sample_size(weights):,.0f} of {counted(len(weights), 'sentence')}."


def sentence_ids(source: Sentences) -> list[str]:
    return [frame.comment("sent_id") or str(number) for number, frame in enumerate(source.frames, 1)]
