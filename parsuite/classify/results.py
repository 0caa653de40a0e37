"""What the classifiers' commands return. Nothing here loads Numba or scikit-learn."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from parsuite.base.results import Cell, Figure, Result, Table, p_figure
from parsuite.eval.stats.meta import MetaAnalysis


@dataclass(frozen=True)
class Accuracy:
    """Percentages. The macro average is over the classes that the gold or the system has."""

    documents: int
    accuracy: float
    macro_f1: float


@dataclass(frozen=True)
class ClassScores:
    documents: int
    precision: float | None
    recall: float | None
    f1: float


@dataclass(frozen=True)
class SystemScores:
    overall: Accuracy
    domains: dict[str, Accuracy]
    classes: dict[str, ClassScores]


@dataclass(frozen=True, repr=False)
class ClassifierEvaluation(Result):
    """As CSV, it is a table for `compare --scores`.

    Attributes:
        systems: Each system's scores, overall and by domain and class.
    """

    systems: dict[str, SystemScores]

    def _tables(self) -> list[Table]:
        domains: list[list[Cell]] = [
            [name, domain, *vars(scores).values()]
            for name, each in self.systems.items()
            for domain, scores in [*each.domains.items(), ("overall", each.overall)]
        ]
        classes: list[list[Cell]] = [
            [name, label, *vars(scores).values()]
            for name, each in self.systems.items()
            for label, scores in each.classes.items()
        ]
        return [
            Table(["system", "domain", "documents", "accuracy", "macro F1"], domains),
            Table(["system", "label", "documents", "precision", "recall", "F1"], classes),
        ]


@dataclass(frozen=True)
class Finding:
    """One figure of a study, beside the lecture's where that has one. Accuracies are percentages."""

    row: str
    measure: str
    value: float | None
    slides: float | str | None = None


@dataclass(frozen=True, repr=False)
class Study(Result):
    """`problems` has each problem's accuracy by each system, and its measures of shift.

    Attributes:
        name: The name that it was run by.
        title: What it compares.
        findings: Its figures, beside the lecture's.
        notes: What was left out or assumed, in sentences.
        meta: The meta-analysis over its problems, if it has one.
    """

    name: str
    title: str
    findings: list[Finding]
    problems: dict[str, dict[str, float]]
    notes: list[str]
    meta: MetaAnalysis | None = None
    _scatters: list[tuple[str, str]] = field(default_factory=list)  # the keys in `problems` to plot against each other

    def _tables(self) -> list[Table]:
        cells = {(each.row, each.measure): each for each in self.findings}
        measures = {each.measure: False for each in self.findings}
        measures |= {each.measure: True for each in self.findings if each.slides is not None}
        rows: list[list[Cell]] = []
        for row in dict.fromkeys(each.row for each in self.findings):
            rows.append([row])
            for measure, on_slides in measures.items():
                found = cells.get((row, measure), Finding(row, measure, None))
                is_p = measure == "p" or measure.endswith(" p")
                rows[-1] += [p_figure(found.value) if is_p else found.value, *[found.slides] * on_slides]
        header = [name for measure, on_slides in measures.items() for name in (measure, *["slides"] * on_slides)]
        return [Table(["", *header], rows, self.title)]

    def _notes(self) -> list[str]:
        return self.notes


def scatters_of(study: Study) -> list[tuple[str, str]]:
    return study._scatters  # noqa: SLF001 (a public field would be in the JSON)


@dataclass(frozen=True)
class Agreement:
    """How a task's scores go with LAS, over the parsers."""

    pearson: float | None
    pearson_p: float | None
    spearman: float | None
    spearman_p: float | None


@dataclass(frozen=True, repr=False)
class Downstream(Result):
    """`parsers` has each one's `uas`, `las` and score on each task. `without_trees` has the tasks' baselines.

    Attributes:
        correlations: How each task's scores go with LAS.
        notes: What was left out or assumed, in sentences.
    """

    parsers: dict[str, dict[str, float | None]]
    without_trees: dict[str, float]
    correlations: dict[str, Agreement]
    notes: list[str]

    def _tables(self) -> list[Table]:
        names = list(next(iter(self.parsers.values())))
        rows: list[list[Cell]] = [[name, *scores.values()] for name, scores in self.parsers.items()]
        rows += [["without trees", *map(self.without_trees.get, names)]] if self.without_trees else []
        agreements: list[list[Cell]] = [
            [name, Figure(each.pearson, ".2f"), p_figure(each.pearson_p), each.spearman, p_figure(each.spearman_p)]
            for name, each in self.correlations.items()
        ]
        correlated = Table(
            ["task", "Pearson", "Pearson p", "Spearman", "Spearman p"], agreements, "Correlation with LAS"
        )
        return [Table(["parser", "UAS", "LAS", *names[2:]], rows), *([correlated] if agreements else [])]

    def _notes(self) -> list[str]:
        return self.notes


@dataclass(frozen=True, repr=False)
class Predictions(Result):
    """A label for each document. A document without an id is named by its place.

    `scores`, where they were asked for, has each label's for every document.
    """

    ids: list[str]
    labels: list[str]
    scores: dict[str, list[float]] = field(default_factory=dict)
    score_kind: str | None = None

    @classmethod
    def joined(cls, parts: Sequence["Predictions"]) -> "Predictions":
        scores = {label: [score for each in parts for score in each.scores[label]] for label in parts[0].scores}
        ids, labels = [name for each in parts for name in each.ids], [name for each in parts for name in each.labels]
        return cls(ids, labels, scores, parts[0].score_kind)

    def _tables(self) -> list[Table]:
        best = [self.scores[label][at] for at, label in enumerate(self.labels)] if self.scores else None
        numbers = {} if best is None else {str(self.score_kind): best}
        numbers |= {f"{self.score_kind} of {label}": scores for label, scores in self.scores.items()}
        figures = ([Figure(score, ".4f") for score in scores] for scores in numbers.values())
        return [Table(["id", "label", *numbers], list(zip(self.ids, self.labels, *figures, strict=True)))]


@dataclass(frozen=True, repr=False)
class ProblemList(Result):
    problems: list[dict[str, Any]]

    def _tables(self) -> list[Table]:
        rows = [[each["number"], " ".join(each["source"]), " ".join(each["target"])] for each in self.problems]
        return [Table(["number", "source", "target"], rows)]
