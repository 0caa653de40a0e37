"""From the outputs in a study's folder to scores, tests and the report."""

import json
import re
from collections.abc import Collection
from dataclasses import replace
from itertools import product
from typing import Any

from parsuite.api.corpora import read
from parsuite.api.scoring import evaluate
from parsuite.base.files import make_folder, write_text
from parsuite.base.results import as_csv, as_latex
from parsuite.corpus.corpus import sentences_of
from parsuite.corpus.domains import Domains
from parsuite.errors import ParsuiteError
from parsuite.eval.compare.paper_table import PAPER_FORMATS
from parsuite.eval.compare.tallies import compare_tallies
from parsuite.eval.counts import METRICS, tally
from parsuite.eval.scores import Evaluation
from parsuite.eval.shift import Distance, Shift, with_scores
from parsuite.experiment.across import METHOD, Part, compare_across, parts_of
from parsuite.experiment.curves import curve_of
from parsuite.experiment.folder import Contents, Folder, StoredProblem
from parsuite.experiment.published import published_scores
from parsuite.experiment.results import TABLES, StudyProblem, StudyResult, paper_tables, tables_for_files
from parsuite.report.page import write_report

REPORT = "report.html"

_RESULTS = "results.json"
_USUAL_METRICS = ("las", "uas", "upos", "xpos")


def findings_in(folder: Folder) -> StudyResult:
    contents, notes = folder.read_contents(), list[str]()
    scored = [_scored(each, contents, folder, notes) for each in contents.problems if folder.is_done(each.test)]
    problems, across = [each for each, _ in scored], None
    metrics = [each.metric for each in problems if each.comparison]
    if len(metrics) > 1 and len(set(metrics)) == 1:
        parts = [part for _, each in scored for part in each]
        across = compare_across(parts, contents.baseline, metrics[0], contents.metrics)
    goals = {key for each in contents.problems for key in each.goals}
    jobs = [folder.job(key, title, key in goals, contents.failures.get(key)) for key, title in contents.titles.items()]
    curves = [curve for each in problems for pair in contents.curves.items() if (curve := curve_of(each, *pair))]
    published = published_scores(contents.published, problems, contents.baseline)
    return StudyResult(contents.title, contents.baseline, problems, across, jobs, notes, curves, published)


def write_findings(result: StudyResult, folder: Folder) -> None:
    tables = make_folder(folder.path / "tables")
    for name, table in tables_for_files(result).items():
        if table.rows:
            write_text(tables / f"{name}.csv", [as_csv(table)])
            write_text(tables / f"{name}.tex", [as_latex(table), "\n"])
    for (name, paper_table), suffix in product(paper_tables(result).items(), PAPER_FORMATS):
        paper_table.write(tables / f"{name}{suffix}")
    write_text(folder.path / _RESULTS, [result.render("json")])
    write_report(result, folder.path / REPORT, title=result.title)


def remove_findings(folder: Folder) -> None:
    """Those of an earlier run must not pass for the present study's."""
    for name in (REPORT, _RESULTS, *(f"tables/{table}.{kind}" for table in TABLES for kind in ("csv", "tex"))):
        (folder.path / name).unlink(missing_ok=True)
    for path in (folder.path / "tables").glob("paper*"):
        if re.fullmatch(r"paper(-\d+)?", path.stem) and path.suffix in PAPER_FORMATS:
            path.unlink()


def _scored(
    problem: StoredProblem, contents: Contents, folder: Folder, notes: list[str]
) -> tuple[StudyProblem, list[Part]]:
    """Also return what the problem adds to the comparison across all."""
    gold, baseline = read(folder.output(problem.test)), contents.baseline
    domains, parts = Domains.of_runs(problem.domains, problem.domains_from), []
    options: dict[str, Any] = {"domains": domains, **contents.scoring}
    outputs = {
        method: finished
        for method, runs in problem.runs.items()
        if (finished := {int(seed): read(folder.output(key)) for seed, key in runs.items() if folder.is_done(key)})
    }
    scores = {
        method: {seed: evaluate(gold, each, **options) for seed, each in runs.items()}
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
        shown = _scorable(contents.metrics, found, baseline, rivals, notes)
        tallies = {
            name: [tally(sentences_of(gold), sentences_of(each), **contents.scoring) for each in rivals[name]]
            for name in dict.fromkeys([baseline, *rivals])
        }
        try:
            found = replace(
                found, comparison=compare_tallies(sentences_of(gold), tallies, domains, METHOD, metric, shown)
            )
        except ParsuiteError as error:
            notes.append(f"{found.name}: {error}")
        else:
            parts = parts_of(found, sentences_of(gold), domains.groups(), tallies)
    return replace(found, shift=_shift(folder, problem, found, baseline if baseline in rivals else None)), parts


def _scorable(
    metrics: list[str], problem: StudyProblem, baseline: str, methods: Collection[str], notes: list[str]
) -> list[str]:
    """Return the metrics that the baseline and some other method have."""
    having = {metric: [name for name in methods if problem.mean(name, metric) is not None] for metric in metrics}
    shown = [metric for metric, names in having.items() if baseline in names and len(names) > 1]
    if lacking := [METRICS[metric] for metric in metrics if metric not in shown]:
        notes.append(f"{problem.name}: the table for a paper lacks {', '.join(lacking)}, as there is none to compare.")
    return shown


def _usual_metric(baseline: dict[int, Evaluation]) -> str:
    scored = (name for each in baseline.values() for name in _USUAL_METRICS if getattr(each.overall, name) is not None)
    return next(scored, "las")


def _shift(folder: Folder, planned: StoredProblem, problem: StudyProblem, baseline: str | None) -> Shift | None:
    if not planned.shift or not folder.is_done(planned.shift):
        return None
    stored = json.loads(folder.output(planned.shift).read_bytes())
    domains = {name: Distance(**each) for name, each in stored["domains"].items()}
    settings = stored["settings"] | {"domains_from": planned.domains_from}
    shift = Shift(Distance(**stored["overall"]), domains, {}, settings, stored["notes"])
    if baseline is None:
        return shift
    scores = {name: problem.mean(baseline, problem.metric, name) for name in domains}
    return with_scores(shift, scores, problem.mean(baseline, problem.metric), METRICS[problem.metric])
