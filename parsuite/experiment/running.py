"""Running jobs as soon as what they need is done."""

import logging
from concurrent.futures import BrokenExecutor, Future

from parsuite.errors import ParsuiteError
from parsuite.experiment.folder import Folder
from parsuite.experiment.jobs import File, Job, with_inputs_replaced
from parsuite.experiment.steps import WorkItem
from parsuite.experiment.workers import Workers

_log = logging.getLogger(__name__)
_SLOW_STEPS = ("clusters", "train", "learn")


def run_in_order(jobs: list[Job], folder: Folder, workers: Workers, cores: int) -> dict[str, str]:
    """Return why each failed job failed. `jobs` must be in order, and whatever else they need must be done."""
    waiting, unfinished = list(jobs), {job.key: job for job in jobs}
    running: dict[Future[None], Job] = {}
    failures: dict[str, str] = {}

    def close(job: Job, failure: str | None) -> None:
        del unfinished[job.key]
        place = f"[{len(jobs) - len(unfinished)}/{len(jobs)}] {job.title}"
        if failure:
            failures[job.key] = failure
            _log.warning("%s: %s", place, failure)
            return
        done = folder.job(job.key, job.title, is_needed=True)
        _log.info("%s: done in %.0f s.", place, done.seconds or 0)
        for warning in done.warnings:
            _log.warning("%s: %s", job.title, warning)

    while unfinished:
        # The slow go first, so that none is left to run alone at the end. The last few share the idle cores.
        for job in sorted(waiting, key=lambda job: job.step not in _SLOW_STEPS):
            if failed := next((need for need in job.needs if need.key in failures), None):
                waiting.remove(job)
                close(job, f"Not run, because this job failed: {failed.title}.")
            elif workers.has_room() and not any(need.key in unfinished for need in job.needs):
                threads = max(1, cores // max(1, sum(each.step in _SLOW_STEPS for each in unfinished.values())))
                waiting.remove(job)
                running[workers.submit(_work_item(job, folder, threads))] = job
        for future in workers.wait(running):
            close(running.pop(future), _failure(future))
    return failures


def _work_item(job: Job, folder: Folder, threads: int) -> WorkItem:
    arguments = with_inputs_replaced(
        job.arguments, lambda each: str(each.path if isinstance(each, File) else folder.output(each.key))
    )
    files = {each.path: each.key for each in job.inputs if isinstance(each, File)}
    return WorkItem(folder, job.key, job.step, job.title, arguments, files, [each.key for each in job.needs], threads)


def _failure(future: "Future[None]") -> str | None:
    error = future.exception()
    if error is None or isinstance(error, ParsuiteError):
        return None if error is None else str(error)
    if isinstance(error, BrokenExecutor | MemoryError) or type(error).__name__ == "KilledWorker":
        return "Its worker was killed, or ran out of memory. Run the study again, with fewer --jobs."
    return f"Unexpected {type(error).__name__}: {error}"
