"""The methods of a study: a command with its options, or a vote of other methods."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from parsuite.adaptation.sentence_weights import METHODS as WEIGHTERS
from parsuite.api import teaching
from parsuite.api.clusters import clusters
from parsuite.api.inputs import weighted_sources
from parsuite.api.models import train
from parsuite.experiment.data import Shelf
from parsuite.experiment.jobs import File, Job
from parsuite.experiment.section import Section, suggestion

COMMANDS: dict[str, Callable[..., Any]] = {
    "train": train,
    "adapt": teaching.adapt,
    "self-train": teaching.self_train,
    "co-train": teaching.co_train,
    "tri-train": teaching.tri_train,
    "stack": teaching.stack,
}

_CORPORA = ("text", "dev")
_FILES = {"clusters": "clusters", "embeddings": "clusters", "from_model": "models"}  # and which table can make each
_SET_BY_THE_STUDY = ("source", "target", "seed", "jobs", "progress", "checkpoints", "scheduler", "encoding", "options")
_OWN_KEYS = ("seeds", "sources", "targets")

Learnt = Mapping[tuple[str, str], Job]  # by table and name


@dataclass(frozen=True)
class Method:
    """It has a `command`, or else the `voters`: each a method's name, with a seed or None for the vote's own."""

    section: Section
    command: str | None
    options: Mapping[str, Any]
    voters: list[tuple[str, int | None]]

    @property
    def reads_target(self) -> bool:
        """One that does not is trained once for all targets."""
        if self.command != "train":
            return self.options.get("method") != "supervised" or "text" in self.options
        weights = self.options.get("weights")
        weighs = isinstance(weights, str) and bool(_names_in(weights) - {"random", "none"})
        return weighs or "text" in self.options or self.options.get("em", "none") != "none"

    def check(self, has_target: bool) -> None:
        """What an earlier job is yet to make is left out."""
        if self.command:
            target = {"target": _Unread()} if has_target and self.reads_target else {}
            options = Job("", "", self.options).with_inputs(
                lambda each: str(each.path) if isinstance(each, File) else None
            )
            options = {key: value for key, value in options.items() if value is not None}
            with self.section.noting_faults():
                _check_options(COMMANDS[self.command], options | target)


def read_clusters(name: str, section: Section, shelf: Shelf) -> Job:
    kinds = _options_of(clusters) | {"seed": int}
    del kinds["model"]
    section.allow(kinds)
    options = _options(section, kinds, shelf, {})
    if "text" not in section.values:
        section.fault("`text` is missing. Add it.")
    with section.noting_faults():
        _check_options(clusters, {key: value for key, value in options.items() if key != "text"})
    return Job("clusters", f"clusters {name}", options)


def read_model(name: str, section: Section, defaults: Section, shelf: Shelf, learnt: Learnt) -> Job:
    """A model that methods go on from."""
    kinds = _options_of(train) | {"seed": int}
    section.allow(["source", *kinds])
    options = _options(defaults, kinds, shelf, learnt) | _options(section, kinds, shelf, learnt)
    Method(section, "train", options, []).check(has_target=False)
    if "source" not in section.values:
        section.fault("`source` is missing. Add it.")
    source = shelf.data(section, "source")
    return Job("train", f"train {name}", {"command": "train", "source": source and source.inputs, "seed": 0, **options})


def read_method(section: Section, defaults: Section, shelf: Shelf, learnt: Learnt) -> Method:
    """`learnt` holds the study's own clusters and models. A default is for those commands that have the option."""
    if "vote" in section.values:
        section.allow(["vote", *_OWN_KEYS])
        return Method(section, None, {}, list(map(_voter, section.listed("vote", str) or [])))
    if (command := section.get("command", str, "train")) not in COMMANDS:
        section.fault(f"there is no command {command!r}. {suggestion(command, list(COMMANDS))}", "command")
        return Method(section, None, {}, [])
    kinds = _options_of(COMMANDS[command])
    section.allow(["command", "vote", *_OWN_KEYS, *kinds])
    options = _options(defaults, kinds, shelf, learnt) | _options(section, kinds, shelf, learnt)
    return Method(section, command, options, [])


def all_options() -> list[str]:
    return list({name: None for command in COMMANDS.values() for name in _options_of(command)})


def _options_of(command: Callable[..., Any]) -> dict[str, Any]:
    """Return each option's type, from the library's own signatures."""
    own, usual = (inspect.signature(each).parameters for each in (command, train))
    shared = {name: usual[name] for name in teaching.SHARED_OPTIONS if name in usual} if "options" in own else {}
    return {name: each.annotation for name, each in {**own, **shared}.items() if name not in _SET_BY_THE_STUDY}


def _options(section: Section, kinds: Mapping[str, Any], shelf: Shelf, learnt: Learnt) -> dict[str, Any]:
    def read(key: str, value: object) -> Any:
        if key in _FILES and isinstance(value, str) and (job := learnt.get((_FILES[key], value))):
            return job
        if key == "weights" and isinstance(value, str) and _names_in(value) <= {*WEIGHTERS, "system", "none"}:
            return value
        if key == "weights" and isinstance(value, str) and not set(value) & set("./$~"):
            if not (section.file.parent / value).is_file():
                section.fault(f"{value!r} is no method, and no file. {suggestion(value, list(WEIGHTERS))}", key)
                return None
        elif key == "extra":
            return _extras(section, shelf)
        elif key == "wh_words":
            return section.listed(key, str)
        elif key not in (*_CORPORA, *_FILES, "weights"):
            return section.get(key, kinds[key])
        if not (data := shelf.data(section, key)):
            return None
        if key not in _CORPORA and len(data.inputs) > 1:
            section.fault(f"it names {len(data.inputs)} files. Give one.", key)
        return data.inputs if key in _CORPORA else data.inputs[0]

    found = {key: read(key, value) for key, value in section.values.items() if key in kinds}
    return {key: value for key, value in found.items() if value is not None}


def _extras(section: Section, shelf: Shelf) -> list[tuple[list[File | Job], float]]:
    extras = []
    with section.noting_faults("extra"):
        for name, weight in weighted_sources(section.listed("extra", str)):
            if data := shelf.data(Section({"extra": name}, section.file, section.keys, section.faults), "extra"):
                extras.append((data.inputs, weight))
    return extras


def _names_in(weights: str) -> set[str]:
    return set(map(str.strip, weights.split(",")))


def _voter(text: str) -> tuple[str, int | None]:
    name, _, seed = text.rpartition("/")
    return (name, int(seed)) if name and seed.isdecimal() else (text, None)


class _Passed(Exception):
    pass


class _Unread:
    """A corpus that ends the call which tries to read it."""

    def __iter__(self) -> Iterator[Any]:
        raise _Passed


def _check_options(command: Callable[..., Any], options: Mapping[str, Any]) -> None:
    """Every command checks its options before it reads, so a study needs no checks of its own."""
    with suppress(_Passed):
        command(_Unread(), **options)
