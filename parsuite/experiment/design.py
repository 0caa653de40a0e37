"""From a study's file to its jobs. The whole file is checked first."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from parsuite.errors import excerpt
from parsuite.eval.counts import metric_named
from parsuite.experiment.data import Data, Shelf
from parsuite.experiment.folder import Contents, Problem
from parsuite.experiment.jobs import Job, in_order
from parsuite.experiment.methods import Method, Training, Vote, read_methods
from parsuite.experiment.options import OptionReader
from parsuite.experiment.section import Section, suggestion

_KEYS = ("title", "seeds", "baseline", "metric", "no_punct", "full_labels", "defaults", "clusters", "models")
_GRID = ("sources", "targets", "methods")


class Design(NamedTuple):
    """The report needs the `goals`, and those need the other jobs."""

    contents: Contents
    goals: list[Job]

    @property
    def jobs(self) -> list[Job]:
        return in_order(self.goals)


class _Target(NamedTuple):
    section: Section
    test: Data | None
    unlabelled: Data | None
    sources: list[str]


class _Reach(NamedTuple):
    """Where a method is tried."""

    sources: list[str]
    targets: list[str]
    seeds: list[int]


def read_design(file: Path) -> Design:
    top, shelf = Section.read(file), Shelf()
    top.allow([*_KEYS, *_GRID])
    for key in _GRID:
        top.require(key)
    sources = {name: shelf.treebank(top.child("sources"), name) for name in top.child("sources").values}
    targets = {name: _target(each, shelf, list(sources)) for name, each in top.children("targets").items()}
    methods, seeds = read_methods(top, OptionReader(shelf)), _seeds(top, [0])
    reaches = {
        name: _Reach(
            each.section.names("sources", sources), each.section.names("targets", targets), _seeds(each.section, seeds)
        )
        for name, each in methods.items()
    }
    grid = _Grid(sources, targets, methods, reaches)
    grid.check_texts()
    baseline, metric = top.get("baseline", str, next(iter(methods), "")), top.get("metric", str)
    if methods and baseline not in methods:
        top.fault(f"there is no method {excerpt(baseline)}. {suggestion(baseline, list(methods))}", "baseline")
    with top.noting_faults("metric"):
        metric = metric and metric_named(metric)
    title, scoring = (
        top.get("title", str, file.stem),
        {key: top.get(key, bool, False) for key in ("no_punct", "full_labels")},
    )
    top.raise_faults()
    problems, goals = zip(*(grid.problem(source, target) for source, target in grid.pairs()), strict=True)
    return Design(Contents(title, baseline, metric, scoring, list(problems)), [job for each in goals for job in each])


@dataclass(frozen=True)
class _Grid:
    sources: Mapping[str, Data | None]
    targets: Mapping[str, _Target]
    methods: Mapping[str, Method]
    reaches: Mapping[str, _Reach]

    def pairs(self) -> Iterator[tuple[str, str]]:
        return ((source, name) for name, target in self.targets.items() for source in target.sources)

    def check_texts(self) -> None:
        """Check that each method gets the unlabelled text that it needs."""
        for source, name in self.pairs():
            section, _, text, _ = self.targets[name]
            for method_name, method in self._trained(source, name).items():
                if method.needs_target and "unlabelled" not in section.values:
                    section.fault(f"the method {excerpt(method_name)} needs text to adapt to. Add `unlabelled`.")
                if text and method.options.get("input_format", text.format_of_inputs) != text.format_of_inputs:
                    section.fault(
                        f"it and the `text` of {excerpt(method_name)} must have one input_format.", "unlabelled"
                    )

    def problem(self, source: str, target: str) -> tuple[Problem, list[Job]]:
        """Also return the jobs that its report needs."""
        treebank, test = self.sources[source], self.targets[target].test
        assert treebank and test
        runs = {
            name: {seed: self._output(source, target, name, seed) for seed in self.reaches[name].seeds}
            for name in self._tried(source, target)
        }
        arguments = {"source": treebank.inputs, "test": test.copy, "domains": test.domains}
        shift = Job("shift", f"shift from {source} to {target}", arguments)
        keys = {name: _distinct_keys(each) for name, each in runs.items()}
        problem = Problem(source, target, test.copy.key, test.domains, test.domains_from, shift.key, keys)
        return problem, [test.copy, *(job for each in runs.values() for job in each.values()), shift]

    def _tried(self, source: str, target: str) -> list[str]:
        return [name for name, each in self.reaches.items() if source in each.sources and target in each.targets]

    def _trained(self, source: str, target: str) -> dict[str, Training]:
        names = self._tried(source, target)
        votes = [method for name in names if isinstance(method := self.methods[name], Vote)]
        names += [voter for each in votes for voter, _ in each.voters]
        return {name: method for name in names if isinstance(method := self.methods[name], Training)}

    def _output(self, source: str, target: str, name: str, seed: int) -> Job:
        """Return the job that gives the method's parse of the test data."""
        method, title = self.methods[name], f"{name}, seed {seed}, from {source}"
        if isinstance(method, Vote):
            outputs = [
                self._output(source, target, voter, seed if own is None else own) for voter, own in method.voters
            ]
            return Job("vote", f"vote {title} on {target}", {"outputs": outputs})
        treebank, (_, test, text, _) = self.sources[source], self.targets[target]
        assert treebank and test
        arguments = {**method.options, "command": method.command, "source": treebank.inputs, "seed": seed}
        if method.reads_target and text:
            arguments |= {"target": text.inputs, "input_format": text.format_of_inputs}
        model = Job("train", f"train {title}" + f" for {target}" * ("target" in arguments), arguments)
        return Job("parse", f"parse {target} with {title}", {"model": model, "test": test.copy})


def _target(section: Section, shelf: Shelf, sources: list[str]) -> _Target:
    section.allow(["test", "unlabelled", "sources"])
    section.require("test")
    with section.noting_faults("test"):
        if test := shelf.treebank(section, "test"):
            test.check_domains()
    return _Target(section, test, shelf.data(section, "unlabelled"), section.names("sources", sources))


def _seeds(section: Section, usual: list[int]) -> list[int]:
    seeds = section.listed("seeds", int) or usual
    if "seeds" in section.values and (min(seeds) < 0 or len(set(seeds)) < len(seeds)):
        section.fault(f"they are {seeds}, but must all differ, and be 0 or more.", "seeds")
    return seeds


def _distinct_keys(runs: Mapping[int, Job]) -> dict[str, str]:
    """A vote whose voters all name their seeds is one run, however many seeds the study has."""
    firsts = {job.key: seed for seed, job in reversed(list(runs.items()))}
    return {str(seed): job.key for seed, job in runs.items() if firsts[job.key] == seed}
