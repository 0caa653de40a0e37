"""A Dask cluster, for those who ask for one. Nothing else imports Dask."""

import logging
import warnings
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar

from parsuite.base.extras import from_extra
from parsuite.errors import InputError, UsageError
from parsuite.version import __version__

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")

_log = logging.getLogger(__name__)
_current: ContextVar["Cluster | None"] = ContextVar("cluster", default=None)
_PATIENCE_SECONDS = 10
_MOST_PAUSES = 3
_MORE_MEMORY = "Start them with a higher --memory-limit, or with fewer threads."
_LOST = "The Dask scheduler is gone. Start it, and run the command again."


class Cluster:
    """Dask gives the work of a worker that dies to another, so all work must be safe to do twice."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._executor = client.get_executor(pure=False)

    def submit(self, work: Callable[..., Result], *arguments: Any) -> "Future[Result]":
        return self._executor.submit(_on_same_version, __version__, work, *arguments)

    def map(
        self, work: Callable[[Shared, Item], Result], shared: Callable[[], Shared], items: Iterable[Item]
    ) -> Iterator[Result]:
        """Yield each item's result, in order. `shared` is sent once, and makes what all the items need."""
        with warnings.catch_warnings(action="ignore"):  # of its size; scattered data would die with its worker
            made = self._client.submit(_on_same_version, __version__, shared, pure=False)
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(self.submit(work, made, item))
            while len(pending) > 2 * max(1, self._threads()):  # workers come and go
                yield self._finished(pending.popleft())
        while pending:
            yield self._finished(pending.popleft())

    def wait(self, futures: Collection["Future[Result]"], *, is_brief: bool = False) -> set["Future[Result]"]:
        """Return those that are done, as soon as any is. A paused worker may yet finish work that is not brief."""
        deserted, pauses = False, 0
        while futures and not wait(futures, _PATIENCE_SECONDS, FIRST_COMPLETED).done:
            if not deserted and (deserted := not self._threads()):
                _log.warning("The cluster has no workers. Waiting for one to join.")
            pauses = pauses + 1 if self._is_paused() else 0
            if pauses == _MOST_PAUSES and is_brief:
                raise InputError(f"Dask has paused every worker, for lack of memory. {_MORE_MEMORY}")
            if pauses == 1:
                _log.warning("Dask has paused every worker, for lack of memory. Waiting for one to go on.")
        if any(future.cancelled() for future in futures):
            raise InputError(_LOST)
        return {future for future in futures if future.done()}

    def _threads(self) -> int:
        try:
            return sum(self._client.nthreads().values())
        except (OSError, RuntimeError) as error:
            raise InputError(_LOST) from error

    def _is_paused(self) -> bool:
        try:
            states = self._client.run(_state_of_worker, on_error="ignore")
        except (OSError, RuntimeError) as error:
            raise InputError(_LOST) from error
        return set(states.values()) == {"paused"}

    def _finished(self, future: "Future[Result]") -> Result:
        self.wait([future], is_brief=True)
        if isinstance(error := future.exception(), MemoryError) or type(error).__name__ == "KilledWorker":
            raise InputError(
                f"The workers died at this work, most likely for lack of memory. {_MORE_MEMORY}"
            ) from error
        return future.result()


def current_cluster() -> Cluster | None:
    return _current.get()


@contextmanager
def on_cluster(scheduler: str | None) -> Iterator[Cluster | None]:
    """Inside this block, models predict on the cluster. `scheduler` is an address, or Dask's scheduler file."""
    if scheduler is None:
        yield None
        return
    with _connected(str(scheduler)) as client:
        token = _current.set(cluster := Cluster(client))
        try:
            yield cluster
        finally:
            _current.reset(token)


def _connected(scheduler: str) -> Any:
    distributed = from_extra("distributed", "cluster", "--scheduler")
    is_file = Path(scheduler).is_file()
    if not is_file and not scheduler.rpartition(":")[2].isdecimal():
        raise UsageError(f"--scheduler {scheduler} is neither a scheduler file nor an address such as tcp://HOST:8786.")
    try:
        place = {"scheduler_file" if is_file else "address": scheduler}
        return distributed.Client(**place, timeout=_PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError, KeyError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler by {scheduler} ({error}). Start one with `dask scheduler`, "
            "or leave out --scheduler."
        ) from error


def _state_of_worker(dask_worker: Any) -> str:
    return dask_worker.status.name


def _on_same_version(version: str, work: Callable[..., Result], *arguments: Any) -> Result:
    if version != __version__:
        raise InputError(f"A worker has parsuite {__version__}, and this is {version}. Install the same on both.")
    return work(*arguments)
