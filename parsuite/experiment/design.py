"""From a study's file to its jobs. The whole file is checked first."""

import tomllib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from parsuite.base.messages import excerpt, suggestion
from parsuite.corpus.decoding import text_blocks
from parsuite.errors import InputError
from parsuite.experiment.curves import curve_jobs
from parsuite.experiment.data import Data
from parsuite.experiment.folder import Contents, StoredProblem
from parsuite.experiment.jobs import Job, in_order
from parsuite.experiment.methods import Method, SavedModel, Training, Vote, read_curves, read_methods
from parsuite.experiment.published import checked_published
from parsuite.experiment.ready_outputs import ReadyOutputs
from parsuite.experiment.schemas import CurveSchema, StudySchema, TargetSchema
from parsuite.experiment.study_files import StudyFiles
from parsuite.experiment.validation import Place

_NO_SOURCE = ""  # for a study that trains nothing


class Design(NamedTuple):
    """The report needs the `goals`, and those need the other jobs."""

    contents: Contents
    goals: list[Job]

    @property
    def jobs(self) -> list[Job]:
        return in_order(self.goals)


class _Target(NamedTuple):
    place: Place
    test: Data | None
    unlabelled: Data | None
    names_unlabelled: bool  # even if it is faulty
    sources: list[str]
    pool: Data | None
    names_pool: bool


class _Reach(NamedTuple):
    """Where a method is tried."""

    sources: list[str]
    targets: list[str]
    seeds: list[int]


def read_design(file: Path) -> Design:
    top, files = Place(file), StudyFiles()
    try:
        study = top.checked(StudySchema, tomllib.loads("".join(text_blocks(file))))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{file} is not valid TOML: {error}. Mend that line.") from None
    sources = {name: files.treebank(top / "sources" / name, value) for name, value in study.sources.items()}
    targets = {name: _target(top / "targets" / name, table, files, sources) for name, table in study.targets.items()}
    methods = read_methods(top, study, files)
    reaches = {
        name: _Reach(
            _chosen(top / "methods" / name / "sources", each.reach.sources, sources) or [_NO_SOURCE],
            _targets_of(top / "methods" / name, each, targets),
            each.reach.seeds or study.seeds,
        )
        for name, each in methods.items()
    }
    curves = read_curves(top, methods)
    grid = _Grid(sources, targets, methods, reaches, curves, study.from_text)
    grid.check_texts()
    for name, method in methods.items():
        if study.from_text and isinstance(method, Vote):
            (top / "methods" / name).fault("a vote needs the same words from all. Leave out the vote, or `from_text`.")
    baseline = study.baseline or next(iter(methods), "")
    if methods and baseline not in methods:
        (top / "baseline").fault(f"there is no method {excerpt(baseline)}. {suggestion(baseline, methods)}")
    top.raise_faults()
    problems, goals = zip(*(grid.problem(source, target) for source, target in grid.pairs()), strict=True)
    places = [*targets, *(domain for problem in problems for domain, _ in problem.domains)]
    published = checked_published(top / "published", study.published, methods, dict.fromkeys(places))
    top.raise_faults()  # also of outputs that do not fit their test data
    scoring = {"no_punct": study.no_punct, "full_labels": study.full_labels}
    sizes = {name: each.sentences for name, each in curves.items()}
    contents = Contents(
        study.title or file.stem,
        baseline,
        study.metric,
        scoring,
        list(problems),
        metrics=study.metrics,
        curves=sizes,
        published=published,
    )
    return Design(contents, [job for each in goals for job in each])


@dataclass(frozen=True)
class _Grid:
    sources: Mapping[str, Data | None]
    targets: Mapping[str, _Target]
    methods: Mapping[str, Method]
    reaches: Mapping[str, _Reach]
    curves: Mapping[str, CurveSchema]
    from_text: bool

    def pairs(self) -> Iterator[tuple[str, str]]:
        return ((source, name) for name, target in self.targets.items() for source in target.sources)

    def check_texts(self) -> None:
        """Check that each method gets the text that it needs."""
        for source, name in self.pairs():
            target = self.targets[name]
            for curve in () if target.names_pool else self.curves.keys() & self._tried(source, name):
                target.place.fault(
                    f"the curve of {excerpt(curve)} needs a treebank to draw sentences from. Add `pool`."
                )
            text = target.unlabelled
            for method_name, method in self._trained(source, name).items():
                if method.needs_target and not target.names_unlabelled:
                    target.place.fault(f"the method {excerpt(method_name)} needs text to adapt to. Add `unlabelled`.")
                if text and method.options.get("input_format", text.format_of_inputs) != text.format_of_inputs:
                    (target.place / "unlabelled").fault(
                        f"it and the `text` of {excerpt(method_name)} must have one input_format."
                    )

    def problem(self, source: str, target: str) -> tuple[StoredProblem, list[Job]]:
        """Also return the jobs that its report needs."""
        treebank, test = self.sources.get(source), self.targets[target].test
        assert test
        runs = {name: self._runs(source, target, name, test) for name in self._tried(source, target)}
        for name in [each for each in runs if each in self.curves]:
            runs |= self._curve_runs(source, target, name)
        goals, shift = [test.copy, *(job for each in runs.values() for job in each.values())], None
        if treebank:
            arguments = {"source": treebank.inputs, "test": test.copy, "domains": test.domains}
            goals.append(Job("shift", f"shift from {source} to {target}", arguments))
            shift = goals[-1].key
        keys = {name: _distinct_keys(each) for name, each in runs.items()}
        return StoredProblem(source, target, test.copy.key, test.domains, test.domains_from, shift, keys), goals

    def _runs(self, source: str, target: str, name: str, test: Data) -> dict[int, Job]:
        if isinstance(method := self.methods[name], ReadyOutputs):
            return method.jobs(target, test)
        return {seed: self._output(source, target, name, seed) for seed in self.reaches[name].seeds}

    def _curve_runs(self, source: str, target: str, name: str) -> dict[str, dict[int, Job]]:
        """A seed that the curve alone has starts from the model of the method's first seed."""
        curve, own_seeds = self.curves[name], self.reaches[name].seeds
        test, pool = self.targets[target].test, self.targets[target].pool
        assert test and pool
        runs: dict[str, dict[int, Job]] = {}
        for seed in curve.seeds or own_seeds:
            start = self._output(source, target, name, seed if seed in own_seeds else own_seeds[0]).arguments["model"]
            for point, model in curve_jobs(name, start, pool.copy, curve.sentences, seed).items():
                title = f"parse {target} with {point}, seed {seed}"
                runs.setdefault(point, {})[seed] = self._parse(title, model, test)
        return runs

    def _tried(self, source: str, target: str) -> list[str]:
        return [name for name, each in self.reaches.items() if source in each.sources and target in each.targets]

    def _trained(self, source: str, target: str) -> dict[str, Training]:
        names = self._tried(source, target)
        votes = [method for name in names if isinstance(method := self.methods[name], Vote)]
        names += [voter for each in votes for voter, _ in each.voters]
        return {name: method for name in names if isinstance(method := self.methods[name], Training)}

    def _output(self, source: str, target: str, name: str, seed: int) -> Job:
        """Return the job that gives the method's parse of the test data."""
        method, title = self.methods[name], f"{name}, seed {seed}" + (f", from {source}" if source else "")
        if isinstance(method, Vote):
            outputs = [
                self._output(source, target, voter, seed if own is None else own) for voter, own in method.voters
            ]
            return Job("vote", f"vote {title} on {target}", {"outputs": outputs})
        treebank, test, text = self.sources.get(source), self.targets[target].test, self.targets[target].unlabelled
        assert test
        if isinstance(method, SavedModel):
            return self._parse(f"parse {target} with {name}", method.model, test)
        assert treebank and isinstance(method, Training)
        arguments = {**method.options, "command": method.command, "source": treebank.inputs, "seed": seed}
        if method.reads_target and text:
            arguments |= {"target": text.inputs, "input_format": text.format_of_inputs}
        model = Job("train", f"train {title}" + (f" for {target}" if "target" in arguments else ""), arguments)
        return self._parse(f"parse {target} with {title}", model, test)

    def _parse(self, title: str, model: object, test: Data) -> Job:
        """`from_text` is left out where it is false, so that stored jobs keep their keys."""
        return Job(
            "parse", title, {"model": model, "test": test.copy} | ({"from_text": True} if self.from_text else {})
        )


def _target(place: Place, table: Any, files: StudyFiles, sources: Collection[str]) -> _Target:
    checked = place.checked(TargetSchema, table)
    with (place / "test").noting_faults():
        if test := files.treebank(place / "test", checked.test):
            test.warn_of_doubtful_domains()
    text = files.data(place / "unlabelled", checked.unlabelled)
    chosen = _chosen(place / "sources", checked.sources, sources) or [_NO_SOURCE]
    pool = files.treebank(place / "pool", checked.pool)
    return _Target(place, test, text, checked.unlabelled is not None, chosen, pool, checked.pool is not None)


def _targets_of(place: Place, method: Method, targets: Collection[str]) -> list[str]:
    chosen = _chosen(place / "targets", method.reach.targets, targets)
    return [name for name in chosen if not isinstance(method, ReadyOutputs) or name in method.runs]


def _chosen(place: Place, names: list[str], known: Collection[str]) -> list[str]:
    """Return the known names that are listed or, if none is, all."""
    for name in names:
        if name not in known:
            place.fault(f"there is no {excerpt(name)}. {suggestion(name, known)}")
    return [name for name in known if name in names or not names]


def _distinct_keys(runs: Mapping[int, Job]) -> dict[str, str]:
    """A saved model, or a vote whose voters all name their seeds, is one run, however many seeds the study has."""
    firsts = {job.key: seed for seed, job in reversed(list(runs.items()))}
    return {str(seed): job.key for seed, job in runs.items() if firsts[job.key] == seed}
