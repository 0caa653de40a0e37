"""From the outputs in a study's folder to scores, tests and the report."""

import json
from dataclasses import replace
from typing import Any, TypeVar

from parsuite.api.comparing import compare, compare_scores
from parsuite.api.corpora import read
from parsuite.api.scoring import evaluate
from parsuite.errors import ParsuiteError
from parsuite.eval.comparison import Comparison
from parsuite.eval.counts import METRICS
from parsuite.eval.scores import Evaluation, describe_settings
from parsuite.eval.shift import Distance, Shift, with_scores
from parsuite.experiment.folder import Contents, Folder, Problem
from parsuite.experiment.results import TABLES, StudyJob, StudyProblem, StudyResult
from parsuite.experiment.steps import read_test
from parsuite.files import make_folder, write_text
from parsuite.report.page import write_report
from parsuite.tables import as_csv, as_latex

REPORT = "report.html"

Scored = TypeVar("Scored", Evaluation, Comparison, Shift)

_RESULTS = "results.json"
_USUAL_METRICS = ("las", "uas", "upos", "xpos")


def findings_in(folder: Folder) -> StudyResult:
    contents, notes = folder.read_contents(), list[str]()
    problems = [_scored(each, contents, folder, notes) for each in contents.problems if folder.is_done(each.test)]
    goals = {key for each in contents.problems for key in each.goals}
    jobs = [_job(key, contents, folder, key in goals) for key in contents.titles]
    return StudyResult(contents.title, contents.baseline, problems, _across(problems, contents.baseline), jobs, notes)


def write_findings(result: StudyResult, folder: Folder) -> None:
    tables = make_folder(folder.path / "tables")
    for name, table in result._files().items():
        if table.rows:
            write_text(tables / f"{name}.csv", [as_csv(table)])
            write_text(tables / f"{name}.tex", [as_latex(table), "\n"])
    write_text(folder.path / _RESULTS, [result.render("json")])
    write_report(result, folder.path / REPORT, title=result.title)


def remove_findings(folder: Folder) -> None:
    """Those of an earlier run must not pass for the present study's."""
    for name in (REPORT, _RESULTS, *(f"tables/{table}.{kind}" for table in TABLES for kind in ("csv", "tex"))):
        (folder.path / name).unlink(missing_ok=True)


def _job(key: str, contents: Contents, folder: Folder, is_needed: bool) -> StudyJob:
    title, record = contents.titles[key], folder.record(key)
    if key in contents.failures:
        return StudyJob(key, title, "failed", error=contents.failures[key])
    status = folder.status(key, is_needed)
    return StudyJob(key, title, status, record.get("seconds"), warnings=tuple(record.get("warnings", ())))


def _scored(problem: Problem, contents: Contents, folder: Folder, notes: list[str]) -> StudyProblem:
    gold, baseline = read_test(folder.output(problem.test), problem.domains), contents.baseline
    options: dict[str, Any] = {"domains": bool(problem.domains), **contents.scoring}
    outputs = {
        method: finished
        for method, runs in problem.runs.items()
        if (finished := {int(seed): read(folder.output(key)) for seed, key in runs.items() if folder.is_done(key)})
    }
    scores = {
        method: {seed: _credited(evaluate(gold, each, **options), problem) for seed, each in runs.items()}
        for method, runs in outputs.items()
    }
    metric = contents.metric or _usual_metric(scores.get(baseline, {}))
    found = StudyProblem(problem.source, problem.target, metric, scores, None, None)
    rivals = {name: list(runs.values()) for name, runs in outputs.items() if found.mean(name, metric) is not None}
    if lacking := [name for name in outputs if name not in rivals]:
        notes.append(f"{found.name}: there is no {METRICS[metric]} to compare for {', '.join(lacking)}.")
    if baseline not in rivals:
        notes.append(f"{found.name}: without the baseline, {baseline}, there are no tests.")
    elif len(rivals) > 1:
        try:
            comparison = _credited(
                compare(gold, {baseline: rivals[baseline]} | rivals, metric=metric, **options), problem
            )
            described = [describe_settings(comparison.settings), *comparison.notes[1:]]
            found = replace(found, comparison=replace(comparison, notes=described))
        except ParsuiteError as error:
            notes.append(f"{found.name}: {error}")
    shift = _shift(folder, problem.shift, found, baseline if baseline in rivals else None)
    return replace(found, shift=shift and _credited(shift, problem))


def _usual_metric(baseline: dict[int, Evaluation]) -> str:
    scored = (name for each in baseline.values() for name in _USUAL_METRICS if getattr(each.overall, name) is not None)
    return next(scored, "las")


def _credited(result: Scored, problem: Problem) -> Scored:
    """Say where the study found the domains, not where they were put for scoring."""
    return replace(result, settings=result.settings | {"domains_from": problem.domains_from})


def _shift(folder: Folder, key: str, problem: StudyProblem, baseline: str | None) -> Shift | None:
    if not folder.is_done(key):
        return None
    stored = json.loads(folder.output(key).read_bytes())
    domains = {name: Distance(**each) for name, each in stored["domains"].items()}
    shift = Shift(Distance(**stored["overall"]), domains, {}, stored["settings"], stored["notes"])
    if baseline is None:
        return shift
    scores = {name: problem.mean(baseline, problem.metric, name) for name in domains}
    return with_scores(shift, scores, problem.mean(baseline, problem.metric), METRICS[problem.metric])


def _across(problems: list[StudyProblem], baseline: str) -> Comparison | None:
    compared = [each for each in problems if each.comparison]
    if len(compared) < 2 or len({each.metric for each in compared}) > 1:
        return None
    scores: dict[str, dict[str, float | None]] = {}
    for each in compared:
        assert each.comparison
        for method in (baseline, *each.comparison.systems):
            scores.setdefault(method, {})[each.name] = each.mean(method, each.metric)
    return compare_scores(scores, baseline, metric=METRICS[compared[0].metric])
