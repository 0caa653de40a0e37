"""From a study's file to its jobs. The whole file is checked first."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from parsuite.corpus.reading import INPUT_FORMATS
from parsuite.errors import InputError, excerpt, require_choice
from parsuite.eval.counts import metric_named
from parsuite.experiment.data import Data, Shelf
from parsuite.experiment.folder import Contents, Problem
from parsuite.experiment.jobs import Job, in_order
from parsuite.experiment.methods import Method, all_options, read_clusters, read_method, read_model
from parsuite.experiment.section import Section, suggestion

_KEYS = ("title", "seeds", "baseline", "metric", "no_punct", "full_labels")
_TABLES = ("sources", "targets", "methods", "defaults", "clusters", "models")
_ANNOTATION = ("upos", "xpos", "head")


class Design(NamedTuple):
    """The report needs the `goals`, and those need the other jobs."""

    contents: Contents
    goals: list[Job]

    @property
    def jobs(self) -> list[Job]:
        return in_order(self.goals)


class _Target(NamedTuple):
    test: Data | None
    text: Data | None
    input_format: str | None
    sources: list[str]


def read_design(file: Path) -> Design:
    top, shelf = Section.read(file), Shelf()
    top.allow([*_KEYS, *_TABLES])
    for key in _TABLES[:3]:
        if not top.values.get(key):
            top.fault(f"a study needs [{key}]. Add at least one.")
    sources = {name: _treebank(top.child("sources"), name, shelf) for name in top.child("sources").values}
    targets = {name: _target(each, shelf, list(sources)) for name, each in top.children("targets").items()}
    learnt = {("clusters", name): read_clusters(name, each, shelf) for name, each in top.children("clusters").items()}
    (defaults := top.child("defaults")).allow(all_options())
    learnt |= {
        ("models", name): read_model(name, each, defaults, shelf, learnt)
        for name, each in top.children("models").items()
    }
    methods = {name: read_method(each, defaults, shelf, learnt) for name, each in top.children("methods").items()}
    grid = _Grid(methods, _seeds(top, [0]))
    baseline, metric = top.get("baseline", str, next(iter(methods), "")), top.get("metric", str)
    if methods and baseline not in methods:
        top.fault(f"there is no method {excerpt(baseline)}. {suggestion(baseline, list(methods))}", "baseline")
    with top.noting_faults("metric"):
        metric = metric and metric_named(metric)
    scoring = {key: top.get(key, bool, False) for key in ("no_punct", "full_labels")}
    title = top.get("title", str, file.stem)
    pairs = [(source, target) for target, each in targets.items() for source in each.sources]
    tried = {pair: grid.methods_for(*pair, sources, targets) for pair in pairs}
    top.raise_faults()
    problems, goals = [], []
    for (source, target), names in tried.items():
        treebank, aim = sources[source], targets[target]
        assert treebank and aim.test
        place = _Place(source, treebank, target, aim, aim.test.copy)
        runs = {name: {seed: grid.output(place, name, seed) for seed in grid.seeds_of(name)} for name in names}
        arguments = {"source": treebank.inputs, "test": place.test, "domains": aim.test.domains}
        shift = Job("shift", f"shift from {source} to {target}", arguments)
        keys = {name: {str(seed): job.key for seed, job in each.items()} for name, each in runs.items()}
        problems.append(Problem(source, target, place.test.key, aim.test.domains, shift.key, keys))
        goals += [place.test, *(job for each in runs.values() for job in each.values()), shift]
    return Design(Contents(title, baseline, metric, scoring, problems), goals)


class _Place(NamedTuple):
    source: str
    treebank: Data
    target: str
    aim: _Target
    test: Job


@dataclass(frozen=True)
class _Grid:
    methods: Mapping[str, Method]
    seeds: list[int]

    def seeds_of(self, name: str) -> list[int]:
        return _seeds(self.methods[name].section, self.seeds)

    def methods_for(
        self, source: str, target: str, sources: Mapping[str, Data | None], targets: Mapping[str, _Target]
    ) -> list[str]:
        """Return the methods to try from this source on this target, and check them."""
        chosen = [
            name
            for name, method in self.methods.items()
            if (source in method.section.names("sources", sources))
            & (target in method.section.names("targets", targets))
        ]
        for name in chosen:
            self.seeds_of(name)
            for each in self._trained_for(name):
                each.check(targets[target].text is not None)
        return chosen

    def output(self, place: _Place, name: str, seed: int) -> Job:
        """Return the job that gives the method's parse of the test data."""
        method, title = self.methods[name], f"{name}, seed {seed}, from {place.source}"
        if not method.command:
            outputs = [self.output(place, voter, seed if own is None else own) for voter, own in method.voters]
            return Job("vote", f"vote {title} on {place.target}", {"outputs": outputs})
        arguments, aimed = {"command": method.command, "source": place.treebank.inputs, "seed": seed}, ""
        if method.reads_target and place.aim.text:
            arguments["target"], aimed = place.aim.text.inputs, f" for {place.target}"
            arguments |= {"input_format": place.aim.input_format} if place.aim.input_format else {}
        model = Job("train", f"train {title}{aimed}", {**method.options, **arguments})
        return Job("parse", f"parse {place.target} with {title}", {"model": model, "test": place.test})

    def _trained_for(self, name: str) -> list[Method]:
        if "vote" not in (method := self.methods[name]).section.values:
            return [method]
        trained = [each for each, other in self.methods.items() if "vote" not in other.section.values]
        if len(method.voters) == 1:
            method.section.fault("a vote needs two methods or more.", "vote")
        for voter, _ in method.voters:
            if voter not in trained:
                method.section.fault(f"{excerpt(voter)} is no method that trains. {suggestion(voter, trained)}", "vote")
        return [self.methods[voter] for voter, _ in method.voters if voter in trained]


def _treebank(section: Section, key: str, shelf: Shelf) -> Data | None:
    with section.noting_faults(key):
        data = shelf.data(section, key)
        if data and not any(data.sentences.is_annotated(name).any() for name in _ANNOTATION):
            raise InputError(f"{data.sentences.name} has no tags and no heads. Give an annotated treebank.")
        return data
    return None


def _target(section: Section, shelf: Shelf, sources: list[str]) -> _Target:
    section.allow(["test", "text", "input_format", "sources"])
    if "test" not in section.values:
        section.fault("`test`, the treebank to score on, is missing. Add it.")
    test, input_format = _treebank(section, "test", shelf), section.get("input_format", str)
    with section.noting_faults("input_format"):
        require_choice("it", input_format or "auto", INPUT_FORMATS)
    with section.noting_faults("test"):
        if test:
            test.domains  # noqa: B018 (a pattern that finds none is a fault of the study)
    return _Target(test, shelf.data(section, "text"), input_format, section.names("sources", sources))


def _seeds(section: Section, usual: list[int]) -> list[int]:
    seeds = section.listed("seeds", int) or usual
    if "seeds" in section.values and (min(seeds) < 0 or len(set(seeds)) < len(seeds)):
        section.fault(f"they are {seeds}, but must all differ, and be 0 or more.", "seeds")
    return seeds
