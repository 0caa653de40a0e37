"""The library's functions for studies."""

import logging
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from parsuite.base.files import PathLike, make_folder
from parsuite.base.guard import refuse_foreign_folder
from parsuite.base.messages import counted
from parsuite.errors import InputError
from parsuite.experiment.design import Design, read_design
from parsuite.experiment.findings import REPORT, findings_in, remove_findings, write_findings
from parsuite.experiment.folder import Folder
from parsuite.experiment.jobs import Job, in_order
from parsuite.experiment.results import StudyJob, StudyPlan, StudyResult, outdated_note
from parsuite.experiment.running import run_in_order
from parsuite.experiment.workers import workers_for
from parsuite.runtime.threads import thread_count

_log = logging.getLogger(__name__)


def plan_study(file: PathLike, folder: PathLike | None = None, *, refresh: bool = False) -> StudyPlan:
    """Check a study's file, and list its jobs. Those that `folder` holds already are marked as done.

    Args:
        file: The study's TOML file.
        refresh: Whether jobs that other code computed count as still to run.
    """
    design = read_design(Path(file))
    if folder is None:
        return StudyPlan([StudyJob(job.key, job.title, "pending") for job in design.jobs])
    place = Folder(Path(folder))
    stale = {job.key for job in design.jobs if refresh and place.is_outdated(job.key)}
    left = {job.key for job in _left(design, place, stale)}
    jobs = [place.job(job.key, job.title, job.key in left) for job in design.jobs]
    return StudyPlan([StudyJob(each.key, each.title, "pending") if each.key in stale & left else each for each in jobs])


def run_study(
    file: PathLike, folder: PathLike, *, jobs: int | None = None, scheduler: str | None = None, refresh: bool = False
) -> StudyResult:
    """Run the jobs that `folder` lacks, and write the report and the tables there.

    They run in `jobs` local processes, or on the Dask cluster of a `scheduler`. One that fails is listed in the
    result's `failed`, and the rest go on. A job that other code computed is reused with a note or, with `refresh`,
    run again; its old result is then kept under `superseded`.

    Args:
        file: The study's TOML file.
    """
    design, cores, place = read_design(Path(file)), thread_count(jobs), Folder(Path(folder).absolute())
    refuse_foreign_folder(Path(folder), is_own=place.is_own, holding="study")
    if place.exists:
        place.read_contents()  # a newer release's folder, or a stranger's file, must not be written over
    contents = replace(design.contents, titles={job.key: job.title for job in design.jobs})
    outdated = list(filter(place.is_outdated, contents.titles))
    with workers_for(cores, scheduler) as workers:
        make_folder(folder)
        for key in outdated if refresh else ():
            place.supersede(key)
        if outdated and not refresh:
            _log.warning("%s", outdated_note(len(outdated)))
        left = _left(design, place)
        if place.exists:
            remove_findings(place)
        place.write_contents(contents)
        _log.info(
            "Running %d of %s. Each is kept, so the same command resumes.",
            len(left),
            counted(len(contents.titles), "job"),
        )
        failures = run_in_order(left, place, workers, cores)
    place.write_contents(replace(contents, failures=failures))
    result = findings_in(place)
    write_findings(result, place)
    _log.info("Wrote %s, and the tables beside it.", Path(folder, REPORT))
    return result


def train_method(
    design: Design, folder: PathLike, method: str, jobs: int | None = None, target: str | None = None
) -> list[Path]:
    """Run only the jobs that the first run of one method needs. Return its model's file, or those of its voters."""
    place = Folder(Path(folder).absolute())
    problems = (problem for problem in design.contents.problems if target in (None, problem.target))
    key = next(key for problem in problems for key in problem.runs.get(method, {}).values())
    run = next(job for job in design.goals if job.key == key)
    models = [parse.arguments["model"] for parse in run.arguments.get("outputs", [run])]
    refuse_foreign_folder(Path(folder), is_own=place.is_own, holding="study")
    make_folder(folder)
    place.write_contents(replace(design.contents, titles={job.key: job.title for job in design.jobs}))
    left = in_order([model for model in models if isinstance(model, Job)], lambda job: place.is_done(job.key))
    with workers_for(cores := thread_count(jobs), None) as workers:
        if failures := run_in_order(left, place, workers, cores):
            raise InputError(next(iter(failures.values())))
    return [place.output(model.key) if isinstance(model, Job) else model.path for model in models]


def load_study(folder: PathLike) -> StudyResult:
    """Score what a study's folder holds. It needs neither the study's file nor its corpora.

    Args:
        folder: The study's folder.
    """
    return findings_in(Folder(Path(folder)))


def _left(design: Design, folder: Folder, stale: Collection[str] = ()) -> list[Job]:
    return in_order(design.goals, lambda job: folder.is_done(job.key) and job.key not in stale)
