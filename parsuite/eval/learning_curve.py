"""A learning curve: the score against the number of annotated sentences, for suggested and for random ones."""

from dataclasses import dataclass
from statistics import fmean, stdev

from parsuite.base.results import Cell, Figure, Result, Table

CHOICES = ("suggested", "random")


@dataclass(frozen=True)
class CurvePoint:
    """The score of each seed, with so many suggested `sentences`, and with as many words in random ones.

    Attributes:
        suggested: The scores with suggested sentences.
        random: The scores with random ones.
    """

    sentences: int
    suggested: list[float]
    random: list[float]


@dataclass(frozen=True, repr=False)
class LearningCurve(Result):
    """One model on one target. The first point has no annotated sentences.

    Attributes:
        target: The name of the problem.
        method: The method whose model learns.
        metric: The score that is followed.
        points: The scores after each round.
    """

    target: str
    method: str
    metric: str
    points: list[CurvePoint]

    def _tables(self) -> list[Table]:
        rows: list[list[Cell]] = [
            [
                each.sentences,
                *(cell for runs in (each.suggested, each.random) for cell in (fmean(runs), _spread(runs))),
                Figure(fmean(each.suggested) - fmean(each.random), "+.2f"),
            ]
            for each in self.points
        ]
        header = ["sentences", "suggested", "sd", "random", "sd", "difference"]
        return [Table(header, rows, f"{self.metric}, as means over seeds")]


def _spread(runs: list[float]) -> float | None:
    return stdev(runs) if len(runs) > 1 else None
