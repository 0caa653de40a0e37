"""Threads that stop on Ctrl-C, and the progress bars that they move."""

import functools
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import TYPE_CHECKING, ParamSpec, TypeVar

from parsuite.errors import UsageError

if TYPE_CHECKING:
    from rich.progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")

_bars: ContextVar["Progress | None"] = ContextVar("bars", default=None)
_stop_signals: ContextVar[tuple[threading.Event, ...]] = ContextVar("stop_signals", default=())


@contextmanager
def progress_bars(wanted: bool = True) -> Iterator[None]:
    """Show the tasks begun inside this block on standard error, if that is a terminal or a notebook."""
    if not wanted or _bars.get() or not (sys.stderr.isatty() or "IPython" in sys.modules):
        yield
        return
    from rich import progress as rich
    from rich.console import Console

    console = Console(stderr=True)
    bars = rich.Progress(
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.TaskProgressColumn(text_format_no_percentage="{task.completed:,.0f}"),
        rich.TimeElapsedColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
    )
    if not (console.is_terminal or console.is_jupyter):
        yield
        return
    token = _bars.set(bars)
    try:
        with bars:
            yield
    finally:
        _bars.reset(token)


@contextmanager
def task(name: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Yield a function that reports finished units. In a thread that must stop, that function raises."""
    bars = _bars.get()
    bar = bars.add_task(name, total=total) if bars else None

    def advance(units: int) -> None:
        if any(signal.is_set() for signal in _stop_signals.get()):
            raise CancelledError
        if bars and bar is not None:
            bars.advance(bar, units)

    try:
        yield advance
    finally:
        if bars and bar is not None:
            bars.remove_task(bar)


def thread_count(jobs: int | None) -> int:
    """Return `jobs`, or by default the usable cores, up to 8."""
    if jobs is None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return min(cores or 1, 8)
    if jobs < 1:
        raise UsageError(f"jobs is {jobs}, but must be at least 1.")
    return jobs


def in_threads(work: Callable[[Item], Result], items: Iterable[Item], jobs: int | None) -> Iterator[Result]:
    """Map `work` over `items` in order, reading only a few items ahead."""
    threads = thread_count(jobs)
    if threads == 1:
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
