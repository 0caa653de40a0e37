"""What a model says about itself."""

from dataclasses import dataclass
from typing import Any

from parsuite.base.results import Cell, Figure, Result, Table, presented
from parsuite.errors import UsageError
from parsuite.eval.counts import METRICS
from parsuite.model.annotation_record import ANNOTATED, AnnotationRecord
from parsuite.model.appraisal import OF_CONFIDENCE
from parsuite.model.sharing.card import card_of
from parsuite.model.sharing.provenance import PROVENANCE

CROSS_VALIDATION = "cross_validation"  # the key, among a model's data, of the scores from `--folds`

_IN_SUMMARY = (*PROVENANCE, "kind", "teacher", "encoder", "files", "words")
_APART = (*_IN_SUMMARY, "rounds", "stopped", "steps", "layer_share", ANNOTATED, CROSS_VALIDATION, *OF_CONFIDENCE)
_NEEDS = {
    "em_weight": ("em",),
    "em_iterations": ("em",),
    "rlrs_share": ("tagger_rlrs", "parser_rlrs"),
    "effective_sample_size": ("weights", "bagging"),
}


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

    @property
    def card(self) -> str:
        """A model card in Markdown, to publish beside the file."""
        if self.predicts == ["label"]:
            raise UsageError("A classifier has no model card. Leave out --card.")
        language = self.data.get("language")
        return card_of(language and str(language), self._summary(), _score_tables(self), self.data.get("steps", []))

    def _tables(self) -> list[Table]:
        summary = self._summary()
        details = {
            name: value
            for name, value in {**self.settings, **self.data}.items()
            if not name.startswith("dev_") and name not in _APART and self._applies(name, value)
        }
        if members := self.settings.get("members"):
            details |= {f"member {number}": _member(member) for number, member in enumerate(members, 1)}
        for number, extra in enumerate(self.data.get("extra", []), 1):
            details[f"extra {number}"] = (
                f"{', '.join(extra['files'])}: {extra['words']:,} words at weight {extra['weight']:g}"
            )
        details |= {"format version": self.format_version}
        return [Table(summary.header, [*summary.rows, *_rows(details)]), *_outcome_tables(self)]

    def _summary(self) -> Table:
        scores = {title: self.data.get(f"dev_{metric}") for metric, title in METRICS.items()}
        facts = {
            **{name: self.data.get(name) for name in ("language", "author", "licence")},
            **{f"licence of {name}": licence for name, licence in self.data.get("treebank_licences", {}).items()},
            "licence of the encoder": self.data.get("encoder_licence"),
            "dev scores": {title: score for title, score in scores.items() if score is not None} or None,
            "kind": self.settings.get("kind"),
            "predicts": [name.upper() for name in self.predicts],
            "teacher": self.settings.get("teacher"),
            "encoder": self.settings.get("encoder"),
            "files": self.data.get("files"),
            "words": self.data.get("words"),
            "made by parsuite": self.parsuite_version,
        }
        return Table(["property", "value"], _rows({name: value for name, value in facts.items() if value is not None}))

    def _applies(self, name: str, value: object) -> bool:
        """A setting that is off is not shown, nor is one that only has a meaning beside it."""
        needed = _NEEDS.get(name)
        is_idle = bool(needed) and all(self.settings.get(other) in (None, "none") for other in needed or ())
        is_off = value is None or value == "none" or (not value and name not in ("seed", "features", "lemmas"))
        return name == "parser" or not (is_idle or is_off)

    def _notes(self) -> list[str]:
        stopped = [f"Teaching stopped: {self.data['stopped']}."] if self.data.get("stopped") else []
        notes = [*stopped, *self.data.get("steps", [])]
        if (record := AnnotationRecord.among(self.data)) and not record.scores and "dev_las" not in self.data:
            notes.append("The gain from the annotated sentences was not cross-validated. --dev scores on other ones.")
        return notes


def _rows(facts: dict[str, Any]) -> list[list[Cell]]:
    return [[name.replace("_", " "), _in_words(value)] for name, value in facts.items()]


def _outcome_tables(info: ModelInfo) -> list[Table]:
    rounds = info.data.get("rounds") or [{}]
    history = Table([name.replace("_", " ") for name in rounds[0]], [list(facts.values()) for facts in rounds if facts])
    return [history, *_score_tables(info)] if history.rows else _score_tables(info)


def _score_tables(info: ModelInfo) -> list[Table]:
    times = {"before": "_before", "now": ""} if "dev_las_before" in info.data else {"now": ""}
    scores = [
        [title, *(info.data[f"dev_{key}{time}"] for time in times.values())]
        for key, title in METRICS.items()
        if f"dev_{key}" in info.data
    ]
    tables = _folds_table(info), _annotated_table(info), Table(["on the dev data", *times], scores)
    return [table for table in tables if table.rows]


def _folds_table(info: ModelInfo) -> Table:
    if not (record := info.data.get(CROSS_VALIDATION)):
        return Table([], [])
    title = f"Cross-validated in {record['folds']} folds, with 95 % intervals from resampling {record['unit']}s"
    rows = [[METRICS[metric], *figures] for metric, figures in record["scores"].items()]
    return Table(["metric", "score", "low", "high"], rows, title)


def _annotated_table(info: ModelInfo) -> Table:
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
