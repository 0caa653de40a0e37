"""The weights of a treebank's sentences, as users see them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from parsuite.adapt.settings import Shaping
from parsuite.adapt.weights.shaping import shaped
from parsuite.base.arrays import Doubles
from parsuite.base.files import PathLike, output_format, write_text
from parsuite.base.messages import counted, shortened
from parsuite.base.results import Cell, Figure, Result, Table
from parsuite.corpus.sentences import Sentences
from parsuite.model.training.data import effective_sample_size

_EXAMPLES = 5
_EXCERPT_CHARACTERS = 80


@dataclass(frozen=True)
class Example:
    sent_id: str
    weight: float
    text: str


@dataclass(frozen=True, repr=False)
class SentenceWeights(Result):
    """What `parsuite.weights` returns, and `parsuite.train` takes. A missing `sent_id` is a number.

    Attributes:
        weights: A weight for each sentence of the treebank, in order.
        sent_ids: Their ids.
        effective_sample_size: How many equally weighted sentences would carry as much information.
        most_like_target: The sentences with the highest weights.
        least_like_target: Those with the lowest.
        settings: The options that gave this result.
    """

    weights: list[float]
    sent_ids: list[str]
    effective_sample_size: float
    most_like_target: list[Example]
    least_like_target: list[Example]
    settings: dict[str, Any]
    _listed: bool = True  # whether printing shows every weight

    def save(self, path: PathLike) -> None:
        """Write the table that `train --weights FILE` reads.

        Args:
            path: The file to write.
        """
        write_text(path, [self.render(output_format(path, ("csv",)))])

    def _tables(self) -> list[Table]:
        rows: list[list[Cell]] = [
            [name, Figure(weight, ".4g")] for name, weight in zip(self.sent_ids, self.weights, strict=True)
        ]
        return [Table(["sent_id", "weight"], rows), *self._examples()] if self._listed else self._examples()

    def _examples(self) -> list[Table]:
        def table(examples: list[Example], title: str) -> Table:
            rows = [(Figure(each.weight, ".4g"), shortened(each.text, _EXCERPT_CHARACTERS)) for each in examples]
            return Table(["weight", "sentence"], rows, title)

        return [table(self.most_like_target, "Most like the target"), table(self.least_like_target, "Least like it")]

    def _conclusions(self) -> list[str]:
        return [describe_sample_size(np.array(self.weights))]


def shaped_weights(source: Sentences, raw: Doubles, shaping: Shaping, settings: dict[str, Any]) -> SentenceWeights:
    weights, order = shaped(raw, shaping), np.argsort(-raw, kind="stable").tolist()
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
