"""What a model says about itself."""

from dataclasses import dataclass
from typing import Any

from parsuite.base.results import Cell, Figure, Result, Table, presented
from parsuite.eval.counts import METRICS
from parsuite.model.annotation_record import ANNOTATED, AnnotationRecord
from parsuite.model.appraisal import APPRAISAL

_APART = ("rounds", "stopped", "steps", ANNOTATED, APPRAISAL)


@dataclass(frozen=True, repr=False)
class ModelInfo(Result):
    """A model's settings and training data. `data["fingerprint"]` covers the words and annotation alone.

    Attributes:
        format_version: The format of the model's file.
        parsuite_version: The release that trained it.
        predicts: The columns that it fills.
        settings: The options that it was trained with.
        data: What it learnt from, and what was done.
    """

    format_version: int
    parsuite_version: str
    predicts: list[str]
    settings: dict[str, Any]
    data: dict[str, Any]

    def _tables(self) -> list[Table]:
        facts = {
            "format version": self.format_version,
            "made by parsuite": self.parsuite_version,
            "predicts": [name.upper() for name in self.predicts],
            **self.settings,
            **{name: value for name, value in self.data.items() if not name.startswith("dev_") and name not in _APART},
        }
        if members := self.settings.get("members"):
            facts |= {f"member {number}": _member(member) for number, member in enumerate(members, 1)}
        for number, extra in enumerate(self.data.get("extra", []), 1):
            facts[f"extra {number}"] = (
                f"{', '.join(extra['files'])}: {extra['words']:,} words at weight {extra['weight']:g}"
            )
        rows: list[list[Cell]] = [[name.replace("_", " "), _in_words(value)] for name, value in facts.items()]
        return [Table(["property", "value"], rows), *_outcome_tables(self)]

    def _notes(self) -> list[str]:
        stopped = [f"Teaching stopped: {self.data['stopped']}."] if self.data.get("stopped") else []
        notes = [*stopped, *self.data.get("steps", [])]
        if (record := AnnotationRecord.among(self.data)) and not record.scores and "dev_las" not in self.data:
            notes.append("The gain from the annotated sentences was not cross-validated. --dev scores on other ones.")
        return notes


def _outcome_tables(info: ModelInfo) -> list[Table]:
    times = {"before": "_before", "now": ""} if "dev_las_before" in info.data else {"now": ""}
    scores = [
        [title, *(info.data[f"dev_{key}{time}"] for time in times.values())]
        for key, title in METRICS.items()
        if f"dev_{key}" in info.data
    ]
    rounds = info.data.get("rounds") or [{}]
    history = Table([name.replace("_", " ") for name in rounds[0]], [list(facts.values()) for facts in rounds if facts])
    tables = history, _cross_validation(info), Table(["on the dev data", *times], scores)
    return [table for table in tables if table.rows]


def _cross_validation(info: ModelInfo) -> Table:
    record = AnnotationRecord.among(info.data)
    rows: list[list[Cell]] = [
        [
            *(METRICS[metric], score.words, score.before, score.after),
            *(Figure(gain, "+.2f") for gain in (score.after - score.before, *(score.interval or (None, None)))),
        ]
        for metric, score in (record.scores if record else {}).items()
    ]
    title = "Cross-validated on the annotated sentences, with 95 % intervals of the gain"
    return Table(["metric", "words", "without them", "with them", "gain", "low", "high"], rows, title)


@dataclass(frozen=True, repr=False)
class TrainingOutcome(Result):
    """The part of a model's info that is news after training: its scores, and what was done."""

    info: ModelInfo

    def _tables(self) -> list[Table]:
        return _outcome_tables(self.info)

    def _notes(self) -> list[str]:
        return presented(self.info).notes


def _member(settings: dict[str, Any]) -> str:
    keys = ("parser", "encoder", "encoder_revision", "weights", "seed")
    return ", ".join(f"{key.replace('_', ' ')} {settings[key]}" for key in keys if settings.get(key) is not None)


def _in_words(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_in_words(inner)}" for name, inner in value.items())
    if isinstance(value, list):
        return str(len(value)) if value and isinstance(value[0], dict) else ", ".join(map(str, value))
    return "–" if value is None else f"{value:,.2f}" if isinstance(value, float) else str(value)
