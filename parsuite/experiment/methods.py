"""The methods of a study, and the clusters and models that they share."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from parsuite.api import teaching
from parsuite.api.clusters import clusters
from parsuite.api.models import train
from parsuite.experiment.jobs import Job
from parsuite.experiment.options import OptionReader, Options, check_options, options_of, weighters_in
from parsuite.experiment.section import Section, suggestion

COMMANDS: dict[str, Callable[..., Any]] = {
    "train": train,
    "adapt": teaching.adapt,
    "self-train": teaching.self_train,
    "co-train": teaching.co_train,
    "tri-train": teaching.tri_train,
    "stack": teaching.stack,
}

_OWN_KEYS = ("seeds", "sources", "targets")


@dataclass(frozen=True)
class Training:
    """A command with its options."""

    section: Section
    command: str
    options: Options

    @property
    def needs_target(self) -> bool:
        if self.command != "train":
            return self.options.get("method") != "supervised"
        weights = self.options.get("weights")
        weighs = isinstance(weights, str) and bool(weighters_in(weights) - {"random", "none"})
        return weighs or (self.options.get("em", "none") != "none" and "text" not in self.options)

    @property
    def reads_target(self) -> bool:
        """One that does not is trained once for all targets."""
        return self.needs_target or "text" in self.options


@dataclass(frozen=True)
class Vote:
    """Each voter is a method's name, with a seed or None for the vote's own."""

    section: Section
    voters: list[tuple[str, int | None]]


Method = Training | Vote


def read_methods(top: Section, reader: OptionReader) -> dict[str, Method]:
    """A default is for those commands that have the option."""
    defaults = top.child("defaults")
    defaults.allow({name: None for command in COMMANDS.values() for name in options_of(command)})
    for name, section in top.children("clusters").items():
        reader.made["clusters", name] = _clusters(name, section, reader)
    for name, section in top.children("models").items():
        reader.made["models", name] = _model(name, section, defaults, reader)
    sections = top.children("methods")
    trained = [name for name, section in sections.items() if "vote" not in section.values]
    return {
        name: _training(section, defaults, reader) if name in trained else _vote(section, trained)
        for name, section in sections.items()
    }


def _training(section: Section, defaults: Section, reader: OptionReader) -> Training:
    if (command := section.get("command", str, "train")) not in COMMANDS:
        section.fault(f"there is no command {command!r}. {suggestion(command, list(COMMANDS))}", "command")
        return Training(section, "train", {})
    kinds = options_of(COMMANDS[command])
    section.allow(["command", "vote", *_OWN_KEYS, *kinds])
    method = Training(section, command, reader.read(defaults, kinds) | reader.read(section, kinds))
    with section.noting_faults():
        check_options(COMMANDS[command], method.options, target=method.reads_target)
    return method


def _vote(section: Section, trained: list[str]) -> Vote:
    section.allow(["vote", *_OWN_KEYS])
    voters: list[tuple[str, int | None]] = []
    for text in (named := section.listed("vote", str) or []):
        name, _, seed = text.rpartition("/")
        if text in trained or (name in trained and seed.isdecimal()):
            voters.append((text, None) if text in trained else (name, int(seed)))
        else:
            section.fault(f"{text!r} is no method that trains. {suggestion(text, trained)}", "vote")
    if len(named) == 1:
        section.fault("a vote needs two methods or more.", "vote")
    return Vote(section, voters)


def _clusters(name: str, section: Section, reader: OptionReader) -> Job:
    section.allow(kinds := options_of(clusters) | {"seed": int})
    section.require("text")
    options = reader.read(section, kinds)
    with section.noting_faults():
        check_options(clusters, {key: value for key, value in options.items() if key != "text"}, target=None)
    return Job("clusters", f"clusters {name}", options)


def _model(name: str, section: Section, defaults: Section, reader: OptionReader) -> Job:
    section.allow(["source", *(kinds := options_of(train) | {"seed": int})])
    section.require("source")
    options, source = (
        reader.read(defaults, kinds) | reader.read(section, kinds),
        reader.shelf.treebank(section, "source"),
    )
    with section.noting_faults():
        check_options(train, options, target=False)
    return Job("train", f"train {name}", {"command": "train", "source": source and source.inputs, "seed": 0, **options})
