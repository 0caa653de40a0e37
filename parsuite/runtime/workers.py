"""The one way to run jobs: in threads, in local processes, or on the Dask cluster that is in use."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Generic, TypeVar

from parsuite.runtime.dask_cluster import current_cluster
from parsuite.runtime.processes import can_fork, can_start_processes, in_processes
from parsuite.runtime.threads import in_threads, thread_count

Value = TypeVar("Value")
Job = TypeVar("Job")
Result = TypeVar("Result")

# The words from which processes repay their start. A new interpreter must import parsuite and load the model.
_WORDS_FOR_FORKS = 100_000
_WORDS_FOR_NEW_PROCESSES = 2_000_000


@dataclass(frozen=True)
class Shared(Generic[Value]):
    """What all jobs need, such as a model. `recipe` returns a function that can be pickled, and that makes it anew."""

    value: Value
    recipe: Callable[[], Callable[[], Value]]


def run_jobs(
    work: Callable[[Value, Job], Result],
    shared: Shared[Value],
    jobs: Iterable[Job],
    workers: int | None,
    words_in: Callable[[Job], int] | None = None,
) -> Iterator[Result]:
    """Yield the result of each job in order, reading only a few jobs ahead. `work` and the jobs can be pickled.

    With `words_in`, which gives a job's rough size, a large input goes to processes. Otherwise threads do the work.
    """
    if cluster := current_cluster():
        yield from cluster.map(work, shared.recipe(), jobs)
        return
    count = thread_count(workers)
    jobs = iter(jobs)
    if count > 1 and words_in and can_start_processes():
        fork = can_fork()
        first, is_large = _read_ahead(jobs, words_in, _WORDS_FOR_FORKS if fork else _WORDS_FOR_NEW_PROCESSES)
        jobs = chain(first, jobs)
        if is_large:
            make_value = (lambda: shared.value) if fork else shared.recipe()
            yield from in_processes(partial(_bound, work, make_value), jobs, count, fork=fork)
            return
    yield from in_threads(partial(work, shared.value), jobs, count)


def _read_ahead(jobs: Iterator[Job], words_in: Callable[[Job], int], limit: int) -> tuple[list[Job], bool]:
    """Return the first jobs, and whether they have more words than the `limit`."""
    first = []
    words = 0
    for job in jobs:
        first.append(job)
        words += words_in(job)
        if words > limit and len(first) > 1:
            return first, True
    return first, False


def _bound(work: Callable[[Value, Job], Result], make_value: Callable[[], Value]) -> Callable[[Job], Result]:
    return partial(work, make_value())
