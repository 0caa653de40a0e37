"""Local worker processes, for work that holds the GIL.

Each has a pipe of its own, and gets a job only when it is idle. So a worker's death is seen at once, and nothing
piles up behind a slow reader of the results.
"""

import multiprocessing
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import Context
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from parsuite.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

_NO_MORE: Any = object()
_DIED = "A worker process died, most likely for lack of memory. Nothing was written over. Try fewer --jobs."


def can_start_processes() -> bool:
    """A worker of another pool may not have children."""
    return not multiprocessing.current_process().daemon


def can_fork() -> bool:
    """A fork starts at once, with the model loaded. It is safe only if no other thread may hold a lock.

    The thread of the progress bars holds none that a worker needs.
    """
    others = (thread for thread in threading.enumerate() if thread is not threading.current_thread())
    return sys.platform == "linux" and all(type(thread).__module__.startswith("rich.") for thread in others)


def in_processes(
    make_work: Callable[[], Callable[[Item], Result]], items: Iterable[Item], count: int, *, fork: bool
) -> Iterator[Result]:
    """Yield the results in order. Each process calls `make_work` once; without `fork`, that is pickled."""
    items = iter(items)
    with _started(make_work, count, fork=fork) as idle:
        busy: dict[Connection, int] = {}  # with the number of its job
        finished: dict[int, tuple[Result, Exception | None]] = {}
        sent = given = 0
        upcoming = next(items, _NO_MORE)
        while upcoming is not _NO_MORE or given < sent:
            if idle and upcoming is not _NO_MORE and sent < given + 2 * count:
                with _explaining_death():
                    idle[-1].send(upcoming)
                busy[idle.pop()] = sent
                sent += 1
                upcoming = next(items, _NO_MORE)
            elif ready := wait(busy, timeout=0 if given in finished else None):
                worker: Any = ready[0]
                with _explaining_death():
                    finished[busy.pop(worker)] = worker.recv()
                idle.append(worker)
            else:
                result, error = finished.pop(given)
                if error:
                    raise error
                given += 1
                yield result


@contextmanager
def forked(make_work: Callable[[], Callable[[Item], Result]]) -> Iterator[Callable[[Item], Result]]:
    """Yield a function that has one process do the work. If that process dies, the caller's own takes over."""
    with _started(make_work, 1, fork=True) as (worker,):

        def call(item: Item) -> Result:
            try:
                worker.send(item)
                result, error = worker.recv()
            except (EOFError, OSError):
                return make_work()(item)
            if error:
                raise error
            return result

        yield call


@contextmanager
def _started(make_work: Callable[[], Any], count: int, *, fork: bool) -> Iterator[list[Connection]]:
    context: Any
    if fork:
        context = multiprocessing.get_context("fork")
    else:  # unlike Python's own, these do not run the user's script again
        from joblib.externals.loky.backend import get_context

        context = get_context("loky")
    ends: list[Connection] = []
    processes = []
    try:
        for _ in range(count):
            ours, theirs = context.Pipe()
            ends.append(ours)
            arguments = (theirs, make_work, ends) if fork else (theirs, None, [])
            process = context.Process(target=_serve, args=arguments, daemon=True)
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # of forking beside threads
                process.start()
            processes.append(process)
            theirs.close()
        if not fork:  # only now, so that they all start up at the same time
            with _explaining_death():
                for end in ends:
                    end.send(make_work)
        yield list(ends)
    finally:
        for end in ends:
            end.close()
        for process in processes:
            process.terminate()
            process.join()


def _serve(connection: Connection, make_work: Callable[[], Any] | None, inherited: list[Connection]) -> None:
    """Leave Ctrl-C to the parent, and end when its end of the pipe closes, as it does if the parent is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    for end in inherited:
        end.close()
    with suppress(EOFError, ConnectionError):
        make_work = make_work or connection.recv()
        work = None
        while True:
            item = connection.recv()
            try:
                work = work or make_work()
                outcome = Context().run(work, item), None  # a fork has the parent's progress bars
            except Exception as error:
                outcome = None, error  # type: ignore[assignment]
            connection.send(outcome)


@contextmanager
def _explaining_death() -> Iterator[None]:
    try:
        yield
    except (EOFError, OSError) as error:
        raise InputError(_DIED) from error
