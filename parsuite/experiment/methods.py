"""The methods of a study, and the clusters and models that they share. Each is checked by building its settings."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from parsuite.adapt.settings import METHODS, TrainedTeacher
from parsuite.api.inputs.resolving import resolved
from parsuite.api.specification import ClustersSpecification, Specification, options_of
from parsuite.base.messages import suggestion
from parsuite.base.options import Option
from parsuite.experiment.jobs import File, Job, with_inputs_replaced
from parsuite.experiment.ready_outputs import ReadyOutputs, read_outputs
from parsuite.experiment.schemas import (
    ClustersSchema,
    CurveSchema,
    MethodSchema,
    ModelSchema,
    ReachSchema,
    SavedModelSchema,
    StudySchema,
    VoteSchema,
    with_options,
)
from parsuite.experiment.study_files import StudyFiles
from parsuite.experiment.validation import Place, Schema
from parsuite.model.loading import load_model
from parsuite.model.training.trainer import prepared


@dataclass(frozen=True)
class Training:
    """A command with its options. One that does not read the target is trained once for all targets."""

    reach: ReachSchema
    command: str
    options: dict[str, Any]
    needs_target: bool = False
    reads_target: bool = False


@dataclass(frozen=True)
class Vote:
    """Each voter is a method's name, with a seed or None for the vote's own."""

    reach: ReachSchema
    voters: list[tuple[str, int | None]]


@dataclass(frozen=True)
class SavedModel:
    """A model that is only applied: a file, or one of the study's own. A faulty one is None."""

    reach: ReachSchema
    model: File | Job | None


Method = Training | Vote | SavedModel | ReadyOutputs


def read_methods(top: Place, study: StudySchema, files: StudyFiles) -> dict[str, Method]:
    every_option = {name: each for command in METHODS for name, each in options_of(command).items()}
    checked = (top / "defaults").checked(with_options(Schema, every_option), study.defaults)
    reader = _MethodReader(files, top / "defaults", _as_written(checked, study.defaults))
    for name, table in study.clusters.items():
        files.made["clusters", name] = reader.clusters(top / "clusters" / name, table)
    for name, table in study.models.items():
        files.made["models", name] = reader.model(top / "models" / name, table)
    kinds = {name: _kind_of(table) for name, table in study.methods.items()}
    if "training" in kinds.values() and not study.sources:
        top.fault("`sources` is missing, or empty. Add it.")
    voters = [name for name, kind in kinds.items() if kind in ("training", "model")]
    readers: dict[str, Callable[[Place, Any], Method]] = {
        "training": reader.training,
        "model": reader.saved_model,
        "vote": partial(_vote, voters),
        "outputs": partial(read_outputs, files=files, targets=list(study.targets)),
    }
    return {name: readers[kinds[name]](top / "methods" / name, table) for name, table in study.methods.items()}


def read_curves(top: Place, methods: Mapping[str, Method]) -> dict[str, CurveSchema]:
    return {
        name: (top / "methods" / name / "curve").checked(CurveSchema, table)
        for name, method in methods.items()
        if (table := getattr(method.reach, "curve", None)) is not None
    }


def _kind_of(table: Any) -> str:
    return next((key for key in ("vote", "outputs", "model") if isinstance(table, dict) and key in table), "training")


@dataclass(frozen=True)
class _MethodReader:
    files: StudyFiles
    place_of_defaults: Place
    defaults: Mapping[str, Any]

    def training(self, place: Place, table: Any) -> Training:
        command = str(table.get("command", "train")) if isinstance(table, dict) else "train"
        if command not in METHODS:
            (place / "command").fault(f"there is no command {command!r}. {suggestion(command, METHODS)}")
            return Training(ReachSchema(), "train", {})
        checked, options = self._read(place, table, MethodSchema, options_of(command))
        with place.noting_faults():
            wanted = _specification(command, options | {"target": []})  # each target will bring its own text
            return Training(checked, command, options, wanted.needs_target, wanted.reads_target)
        return Training(checked, command, options)

    def saved_model(self, place: Place, table: Any) -> SavedModel:
        checked = place.checked(SavedModelSchema, table)
        with (place / "model").noting_faults():
            model = self.files.model(place / "model", checked.model)
            if isinstance(model, File):
                load_model(model.path)
            return SavedModel(checked, model)
        return SavedModel(checked, None)

    def model(self, place: Place, table: Any) -> Job:
        checked, options = self._read(place, table, ModelSchema, options_of("train"))
        source = self.files.treebank(place / "source", checked.source)
        with place.noting_faults():
            _specification("train", options)
        arguments = {"command": "train", "source": source and source.inputs, "seed": 0, **options}
        return Job("train", f"train {place.keys[-1]}", arguments)

    def clusters(self, place: Place, table: Any) -> Job:
        known = ClustersSpecification.options() | {"text": options_of("train")["text"]}
        checked = place.checked(with_options(ClustersSchema, known), table)
        options = self.files.arguments(place, _as_written(checked, table), known)
        with place.noting_faults():
            ClustersSpecification.of(options)
        return Job("clusters", f"clusters {place.keys[-1]}", options)

    def _read(
        self, place: Place, table: Any, base: type[Schema], known: Mapping[str, Option]
    ) -> tuple[Any, dict[str, Any]]:
        """A default is for those commands that have the option."""
        checked = place.checked(with_options(base, known), table)
        options = self.files.arguments(self.place_of_defaults, self.defaults, known)
        return checked, options | self.files.arguments(place, _as_written(checked, table), known)


def _as_written(checked: Schema, table: Any) -> dict[str, Any]:
    """Return the sound values unconverted. With 2.0 for 2, the hash of a stored job would change."""
    return {key: table[key] for key in type(checked).model_fields if key in checked.model_fields_set}


def _specification(command: str, options: Mapping[str, Any]) -> Specification:
    start = options.get("from_model")
    if isinstance(start, Job) and start.step == "train":
        own = {name: value for name, value in start.arguments.items() if name not in ("command", "source")}
        start = _specification("train", own).model.flat()
    else:
        start = load_model(start.path).info.settings if isinstance(start, File) else None
    given = with_inputs_replaced(options, lambda each: each.path if isinstance(each, File) else Path(each.title))
    if isinstance(options.get("teacher"), Job):  # whose file does not exist yet
        given["teacher"] = TrainedTeacher(given["teacher"])
    specification = Specification.of(command, resolved(given), start)
    for settings in filter(None, (specification.model, specification.teacher)):
        prepared(settings, None, "cpu")
    return specification


def _vote(trained: list[str], place: Place, table: Any) -> Vote:
    checked = place.checked(VoteSchema, table)
    voters: list[tuple[str, int | None]] = []
    for text in checked.vote:
        name, _, seed = text.rpartition("/")
        if text in trained or (name in trained and seed.isdecimal()):
            voters.append((text, None) if text in trained else (name, int(seed)))
        else:
            (place / "vote").fault(f"{text!r} is no method that trains. {suggestion(text, trained)}")
    if len(checked.vote) == 1:
        (place / "vote").fault("a vote needs two methods or more.")
    return Vote(checked, voters)
