"""A pool of threads that stop on Ctrl-C."""

import functools
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from itertools import chain, islice
from numbers import Real
from typing import ParamSpec, TypeVar

from parsuite.errors import UsageError

Item = TypeVar("Item")
Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")

_stop_signals: ContextVar[tuple[threading.Event, ...]] = ContextVar("stop_signals", default=())


def raise_if_stopped() -> None:
    """Long work calls this now and then, so that its thread ends when the pool is stopped."""
    if any(signal.is_set() for signal in _stop_signals.get()):
        raise CancelledError


def thread_count(jobs: int | None) -> int:
    """Return `jobs`, or by default the usable cores, up to 8."""
    if jobs is None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return min(cores or 1, 8)
    if not isinstance(jobs, Real) or jobs < 1 or jobs % 1:
        raise UsageError(f"jobs is {jobs!r}, but must be a whole number, at least 1.")
    return int(jobs)


def in_threads(work: Callable[[Item], Result], items: Iterable[Item], jobs: int | None) -> Iterator[Result]:
    """Map `work` over `items` in order, reading only a few items ahead."""
    threads = thread_count(jobs)
    items = iter(items)
    first = list(islice(items, 2 if threads > 1 else 0))
    items = chain(first, items)
    if len(first) < 2:  # starting a thread would take longer than parsing a sentence
        yield from map(work, items)
        return
    stop = threading.Event()

    def stoppable(item: Item) -> Result:
        _stop_signals.set((*_stop_signals.get(), stop))
        return work(item)

    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(copy_context().run, stoppable, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def one_thread(work: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Keep BLAS and OpenMP to one thread in `work`. With more, the last bits of a sum depend on the machine's cores."""

    @functools.wraps(work)
    def limited(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        from threadpoolctl import threadpool_limits

        with threadpool_limits(1):
            return work(*arguments, **options)

    return limited
